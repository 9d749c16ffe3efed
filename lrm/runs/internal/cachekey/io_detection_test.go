package cachekey

import (
	"strings"
	"testing"
)

// ioTemplate is a program whose function compute has the body BODY.
const ioTemplate = `package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"encoding/gob"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/notebooks/cell"
)

type input struct {
	Log     runs.File
	Logs    []runs.File
	Path    string
	Reader  formats.Reader
	Agent   lrm.Agent
	Open    bool
	Load    func(string)
	ReadAny formats.Function
}

type loader interface{ Load(string) }

type table struct{}

func (table) LoadRow(int) {}

func parsePath(path string) { os.ReadFile(path) }

func parseFile(ctx context.Context, file runs.File) { os.ReadFile(string(file)) }

func compute(ctx context.Context, in input, file runs.File, r io.Reader) { BODY }
`

func TestCheckIO_AllowsInputFilesAndStreams(t *testing.T) {
	for _, body := range []string{
		`os.ReadFile(string(file))`,
		`formats.ReadTraces(string(in.Log))`,
		`in.Reader.ReadFile(ctx, string(in.Log))`,
		`formats.Reader{DropBad: true}.ReadFile(ctx, string(file))`,
		`for _, log := range in.Logs { os.ReadFile(string(log)) }; os.ReadFile(string(in.Logs[0]))`,
		`path := string(file); os.ReadFile(path)`,
		`parsePath(string(file)); parsePath(string(in.Log)); parseFile(ctx, in.Log)`,
		`f, err := os.Open(string(file)); defer f.Close(); csv.NewReader(f).ReadAll(); io.ReadAll(f)`,
		`var f *os.File; f, _ = os.Open(string(file)); lines := bufio.NewReader(f); lines.ReadString('\n')`,
		`if file == "" { return }`,
		`in.Agent.Load(r, nil); gob.NewDecoder(r).Decode(&in); r.Read(nil)`,
		`var buffer bytes.Buffer; in.Agent.Load(&buffer, nil); in.Agent.Load(strings.NewReader(in.Path), nil)`,
		`var _ io.ReadCloser; table{}.LoadRow(1); fmt.Println(in.Open, input{Open: true}, filepath.Base(in.Path))`,
	} {
		if _, err := hashMainSource(t, strings.Replace(ioTemplate, "BODY", body, 1), "compute", true); err != nil {
			t.Errorf("%s: %v", body, err)
		}
	}
}

// Every body also has an input file and an io.Reader in scope, neither of which may hide the I/O.
func TestCheckIO_DetectsOtherReads(t *testing.T) {
	for body, expected := range map[string]string{
		`os.ReadFile(string(file)); os.ReadFile("other.csv")`:              "compute uses os.ReadFile",
		`os.ReadFile(string(file)); os.Getenv("HOME")`:                     "os.Getenv",
		`os.ReadFile(string(file)); http.Get(in.Path)`:                     "http.Get",
		`os.ReadFile(in.Path)`:                                             "os.ReadFile",
		`os.ReadFile(string(file) + ".bak")`:                               "os.ReadFile",
		`os.ReadFile(string(file + ".bak"))`:                               `file + ".bak"`,
		`os.ReadFile(string(runs.File(in.Path)))`:                          "os.ReadFile",
		`path := string(file); path += ".bak"; os.ReadFile(path)`:          "os.ReadFile",
		`path := string(file); path = in.Path; os.ReadFile(path)`:          "os.ReadFile",
		`path := string(file); fmt.Sscan("x", &path); os.ReadFile(path)`:   "os.ReadFile",
		`os.ReadFile(in.Path); in.Path = string(file)`:                     "os.ReadFile",
		`name, _ := os.ReadFile(string(file)); os.ReadFile(string(name))`:  "os.ReadFile",
		`parsePath(string(file)); parsePath("other.csv")`:                  "parsePath uses os.ReadFile",
		`parsePath(string(file)); parse := parsePath; parse("other.csv")`:  "parsePath uses os.ReadFile",
		`parseFile(ctx, "other.csv")`:                                      "parseFile uses os.ReadFile",
		`other := input{Log: "other.csv"}; os.ReadFile(string(other.Log))`: `"other.csv"`,
		`formats.LoadBoth(string(file), "other.csv")`:                      "formats.LoadBoth",
		`in.Agent.Load(r, nil); formats.ReadTraces("other.csv")`:           "formats.ReadTraces",
		`name, _ := io.ReadAll(r); formats.ReadTraces(string(name))`:       "formats.ReadTraces",
		`in.Reader.ReadFile(ctx, in.Path)`:                                 "in.Reader.ReadFile",
		`formats.Reader{}.ReadFile(ctx, in.Path)`:                          ".ReadFile",
		`read := formats.ReadTraces; read(in.Path)`:                        "formats.ReadTraces",
		`f, _ := os.Open(in.Path); in.Agent.Load(f, nil)`:                  "os.Open",
		`in.Agent.Load(os.Stdin, nil)`:                                     "in.Agent.Load",
		`in.Load(in.Path)`:                                                 "in.Load",
		`in.ReadAny(in.Path)`:                                              "in.ReadAny",
		`var l loader; l.Load(in.Path)`:                                    "l.Load",
		`var files fs.FS; fs.Glob(files, "*")`:                             "fs.FS",
		`filepath.Glob(in.Path)`:                                           "filepath.Glob",
		`cell.Traces(in.Path, in.Reader)`:                                  "cell.Traces",
	} {
		_, err := hashMainSource(t, strings.Replace(ioTemplate, "BODY", body, 1), "compute", true)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected an error with %q", body, err, expected)
		}
	}
}

func TestCheckIO_FileMustBeInTheInput(t *testing.T) {
	if _, err := hashMainSource(t, strings.Replace(ioTemplate, "BODY", `os.ReadFile(string(file))`, 1), "compute", false); err == nil {
		t.Error("a runs.File that the input does not hold may be read")
	}
}

func TestCheckIO_RenamedImports(t *testing.T) {
	for _, source := range []string{
		`package main; import system "os"; func compute() { system.Getenv("HOME") }`,
		`package main; import . "os"; func compute() { Getenv("HOME") }`,
		`package main; import . "` + modulePath + `/lrm/formats"; func compute() { ReadTraces("log.csv") }`,
	} {
		if _, err := hashMainSource(t, source, "compute", true); err == nil {
			t.Errorf("no I/O was detected in %s", source)
		}
	}
}
