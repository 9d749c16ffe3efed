package cachekey

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// writeFiles creates files, given as contents by relative path, in a new directory.
func writeFiles(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range files {
		testkit.Must(0, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o777))
		testkit.Must(0, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	return dir
}

// hashMainSource hashes what root depends on in a program of one file, without running go list.
func hashMainSource(t *testing.T, source, root string, hasFileInput bool) ([]byte, error) {
	t.Helper()
	p := &program{packages: map[string]*goPackage{}}
	for _, importPath := range []string{
		"bufio", "bytes", "context", "encoding/csv", "encoding/gob", "fmt", "io", "io/fs", "net/http", "os", "path/filepath", "strings",
		runsPath, modulePath + "/lrm", modulePath + "/lrm/formats", modulePath + "/notebooks/cell",
	} {
		p.packages[importPath] = &goPackage{Name: path.Base(importPath), Standard: !strings.HasPrefix(importPath, modulePath), hash: []byte(importPath)}
	}
	main := &goPackage{Dir: writeFiles(t, map[string]string{"main.go": source}), GoFiles: []string{"main.go"}}
	p.main = testkit.Must(parseMainPackage(main, p.packages))
	return p.hashCode([]string{root}, nil, hasFileInput)
}

const notebookSource = `package main

import (
	"os"

	"github.com/lrm-go/rewardmachines/lrm"
)

const (
	first = iota
	length
)

var (
	prize  = 1.0
	table  = map[int]int{1: 2}
	colour = "red"
)

type corridor struct{ position lrm.Position }

func (c *corridor) Step() float64 { return prize * distance(c.position.X) }

func distance(x int) float64 { return float64(length + table[x]) }

func draw() { os.Stdout.WriteString(colour) }

func main() { draw() }
`

func TestHashCode_EditsOfMain(t *testing.T) {
	original := testkit.Must(hashMainSource(t, notebookSource, "corridor", false))
	for _, c := range []struct{ before, after, expected string }{
		{`"red"`, `"blue"`, "same"},
		{"{ draw() }", "{ draw(); println(prize) }", "same"},
		{"{ return prize * distance(c.position.X) }", "{\n// a comment\n\nreturn prize*distance(\nc.position.X,\n)\n}", "same"},
		{"func distance", "// distance has a doc comment.\nfunc distance", "same"},
		{"1.0", "2.0", "different"},
		{"{1: 2}", "{1: 3}", "different"},
		{"length + table", "length - table", "different"},
		{"first = iota", "first = iota; second", "different"},
		{"func distance", "//go:noinline\nfunc distance", "different"},
		{"func main", "func (corridor) Position() {}\nfunc main", "different"},
		{"func main", "type alias = corridor\nfunc (alias) Position() {}\nfunc main", "different"},
		{"func main", "func init() { prize = 3 }\nfunc main", "different"},
		{"{ draw() }", "{ prize = 2 }", "unidentified"},
		{"{ draw() }", "{ for prize = range all {} }", "unidentified"},
		{"{ draw() }", "{ set(&prize) }", "unidentified"},
		{"{ draw() }", "{ clear(table) }", "unidentified"},
		{"{ draw() }", "{ lrm.Variable = 1 }", "unidentified"},
		{"length + table", "len(os.Args) + table", "unidentified"},
	} {
		hash, err := hashMainSource(t, strings.Replace(notebookSource, c.before, c.after, 1), "corridor", false)
		actual := map[bool]string{true: "same", false: "different"}[bytes.Equal(hash, original)]
		if err != nil {
			actual = "unidentified"
		}
		if actual != c.expected || !strings.Contains(notebookSource, c.before) {
			t.Errorf("with %q the code is %s (%v), expected %s", c.after, actual, err, c.expected)
		}
	}
}
