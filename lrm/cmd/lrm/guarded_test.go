package main

import (
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// guardedTable ignores rain, and has never seen wind.
const guardedTable = `{"inputs": ["hall", "key", "door"], "label_filter": {"ignored": ["rain"], "voted": ["key"]},
  "rules": [{"from": 0, "formula": "key", "to": 1}],
  "transitions": [{"from": 1, "label": "door", "to": 1, "reward": 1, "terminal": true}]}`

func TestCommands_GuardedTable(t *testing.T) {
	s := newShell(t)
	s.writeFile("guarded.json", guardedTable)
	s.writeFile("log.csv", "trace,label,reward\n0,hall,0\n0,key wind,0\n0,door rain,1\n1,hall rain,0\n1,door,0\n")
	if score := s.runJSON[scoreJSON]("score -json guarded.json log.csv"); score.WrongRewardCount != 0 || score.OneStateCost == 0 {
		t.Errorf("got %+v, expected no wrong reward, and two labels after hall", score)
	}
	if svg, _, _ := s.run("draw guarded.json -"); !strings.Contains(svg, ">door  / +1<") || !strings.Contains(svg, ">end<") {
		t.Errorf("the picture lacks the terminal edge: %s", svg)
	}
	for arguments, expected := range map[string]string{
		"-to dot":                          "-drop-filter",
		"-to dot -drop-filter":             `s0 -> s1 [label="key/0", priority=2]`,
		"-to rm -drop-filter":              "(1,2,'d&!h&!k',ConstantRewardFunction(1))",
		"-to dot -drop-filter -drop-rules": `s1 -> s1 [terminal=true, label="door/1"]`,
	} {
		if stdout, stderr, _ := s.run("convert " + arguments + " guarded.json -"); !strings.Contains(stdout+stderr, expected) {
			t.Errorf("%s: got %s%s, expected %s", arguments, stdout, stderr, expected)
		}
	}
}

func TestHashMachine_CoversRulesAndFilter(t *testing.T) {
	m := testkit.Must(formats.ParseMachine(guardedTable)).(*lrm.Machine)
	for _, other := range []*lrm.Machine{testkit.Must(m.WithRules()), m.WithLabelFilter(nil), m.WithIgnored("wind")} {
		if hashMachine(other) == hashMachine(m) {
			t.Errorf("%v has the hash of %v", other, m)
		}
	}
}

func TestSaveMachine_WritesJSONIfFormatFails(t *testing.T) {
	s := newShell(t)
	run := &train.Run{Machine: testkit.Must(formats.ParseMachine(guardedTable))}
	if err := saveMachine("learned.dot", run); err == nil || !strings.Contains(err.Error(), "saved in learned.dot.json") {
		t.Fatalf("got the error %v", err)
	}
	if saved := testkit.Must(formats.ReadMachine("learned.dot.json")); hashMachine(saved) != hashMachine(run.Machine) {
		t.Errorf("saved %v, expected %v", saved, run.Machine)
	}
	s.writeFile("learned.dot.json", "the user's file")
	if err := saveMachine("learned.dot", run); err == nil || s.readFile("learned.dot.json") != "the user's file" {
		t.Errorf("got the error %v, and expected the existing file to be kept", err)
	}
}
