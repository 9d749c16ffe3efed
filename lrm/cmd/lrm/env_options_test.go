package main

import (
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestCollect_PropositionNoise(t *testing.T) {
	s := newShell(t)
	// With probability 1, every proposition is inverted, and the irrelevant ones alternate.
	s.writeFile("map.txt", "@..*\n\n* = goal\n")
	rows := strings.Split(s.mustRun("collect -env map.txt -steps 2 -misread 1 -irrelevant 2 -flips 1"), "\n")
	if !strings.Contains(rows[1], ",goal irrelevant-1 irrelevant-2,") || !strings.Contains(rows[2], ",goal,") {
		t.Errorf("got %q", rows)
	}
	for flags, expected := range map[string]string{"-misread 2": "-misread", "-irrelevant -1": "-irrelevant", "-flips 0.5": "-flips needs -irrelevant"} {
		if _, stderr, status := s.run("collect -env map.txt " + flags); status == 0 || !strings.Contains(stderr, expected) {
			t.Errorf("%s: got %q, expected an error with %q", flags, stderr, expected)
		}
	}
}

func TestTrain_StoresPropositionNoise(t *testing.T) {
	s := newShell(t)
	const command = "train -env cookie -agent qrm -machine perfect -steps 500 -resume run.checkpoint -misread 0.01"
	s.mustRun(command + " -irrelevant 2 -flips 0.2 -save run.agent")
	if _, stderr, _ := s.run(command); !strings.Contains(stderr, "it has -irrelevant 2, but this run has -irrelevant 0") {
		t.Errorf("resuming without -irrelevant printed %q", stderr)
	}
	s.mustRun(command + " -irrelevant 2 -flips 0.2")
	policy, metadata, err := loadAgent(t.Context(), console{}, "run.agent", "")
	testkit.Must(0, err)
	if ignored := lrm.FilterOf(policy.Machine).Ignored(); metadata.env.propositionNoise != (propositionNoise{0.01, 2, 0.2}) || len(ignored) != 2 {
		t.Errorf("the agent has the options %+v, and its machine ignores %v", metadata.env, ignored)
	}
}
