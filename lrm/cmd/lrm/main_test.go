package main

import (
	"context"
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestHelp_ExamplesParse(t *testing.T) {
	s := newShell(t)
	for _, cmd := range commands {
		if !strings.Contains(s.mustRun("help"), cmd.name) || !strings.Contains(s.mustRun("help "+cmd.name), cmd.examples[0]) {
			t.Errorf("the help omits %s", cmd.name)
		}
		for _, example := range cmd.examples {
			for call := range strings.SplitSeq(example, " | ") {
				if args := strings.Fields(call); args[0] == "lrm" && args[1] == cmd.name {
					flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
					cmd.defineFlags(flags)
					end := slices.Index(append(args, ">"), ">")
					if operands, err := parseArgs(flags, args[2:end]); err != nil || cmd.checkOperands(operands) != nil {
						t.Errorf("%s: %v, operands %q", call, err, operands)
					}
				}
			}
		}
	}
}

func TestRun_ErrorMessages(t *testing.T) {
	s := newShell(t)
	s.writeFile("bad.csv", "label,reward\na,0\nb,lots\n")
	for commandLine, expected := range map[string]string{
		"teach":                                     `unknown command "teach"`,
		"score post.rm":                             "TRACES is missing",
		"score post.rm greenhouse.csv more":         `unexpected argument "more"`,
		"score post.rm bad.csv":                     `bad.csv: line 3: column "reward": not a number: "lots"`,
		"score greenhouse.csv post.rm":              "greenhouse.csv: line 1: not a machine",
		"convert greenhouse.csv out.xlsx":           `unknown format "xlsx"`,
		"draw post.rm post.bmp":                     `"bmp"`,
		"plot path greenhouse.csv p.png":            "no positions",
		"plot timeline -trace 9 greenhouse.csv -":   `no trace "9"`,
		"collect -env keys -steps 0":                "-steps",
		"collect -env three-keys -policy scripted":  "three-keys has no scripted policy",
		"train -env three-keys -machine perfect":    "three-keys has no perfect machine",
		"train":                                     "-env is missing",
		"train -env biscuit":                        `unknown domain "biscuit"`,
		"train -env post.rm":                        "post.rm: line ",
		"train -env keys -agent sac":                `unknown agent "sac"`,
		"train -env keys -preset fast":              `unknown preset "fast"`,
		"train -env keys -states -1":                "States",
		"train -env keys -rate -1":                  "Rate",
		"train -env keys -steps many":               `-steps: "many"`,
		"train -env keys -set Agent.Depth=2":        "Agent.Depth",
		"train -env keys -machine perfekt":          "-machine is learned, perfect or a file",
		"train -env keys -save nowhere/keys.agent":  "-save: writing nowhere/keys.agent",
		"train -env keys -save-machine machine.txt": "ends in .json",
		"train -env keys -resume greenhouse.csv":    "not a checkpoint",
		"evaluate post.rm":                          "post.rm: this is not a saved policy",
	} {
		s.expectError(commandLine, expected)
	}
}

func TestRun_Interrupt(t *testing.T) {
	s := newShell(t)
	ctx, cancel := context.WithCancel(s.ctx)
	blockedStdin, pipeWriter := io.Pipe()
	defer pipeWriter.Close()
	s.ctx, s.stdin = ctx, blockedStdin
	cancel()
	if _, _, status := s.run("draw - out.svg"); status != exitInterrupted {
		t.Errorf("status %d", status)
	}
	stdout, _, status := s.run("train -env keys -agent q -resume run -json")
	if _, err := os.Stat("run"); status != exitInterrupted || err != nil || !strings.HasPrefix(stdout, `{"curve":[]`) {
		t.Errorf("status %d, %v, %s", status, err, stdout)
	}
}

func TestConvert_RoundTrip(t *testing.T) {
	s := newShell(t)
	expected := s.mustRun("collect -env symbol -steps 3000 -seed 4")
	s.withStdin(expected).mustRun("convert - a.jsonl.gz")
	s.mustRun("convert a.jsonl.gz b.tsv")
	if s.mustRun("convert -to csv b.tsv -") != expected {
		t.Error("the traces changed")
	}
	s.mustRun("convert post.rm a.dot")
	s.mustRun("convert a.dot b.json")
	if got := s.mustRun("convert -to json b.json -"); got != s.mustRun("convert -to json post.rm -") || !strings.Contains(got, `"formula": "!d|u"`) {
		t.Errorf("the machine became\n%s", got)
	}
}
