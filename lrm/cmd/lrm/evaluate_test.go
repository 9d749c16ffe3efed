package main

import (
	"image/gif"
	"os"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestEvaluate_EditedOrMovedMap(t *testing.T) {
	s := newShell(t)
	s.writeFile("map.txt", postOfficeMap)
	s.writeFile("task.rm", postOfficeTask)
	s.mustRun("train -env map.txt -machine task.rm -agent qrm -steps 3000 -save post.agent")
	const commandLine = "evaluate post.agent -epsilon 0 -steps 60 "
	expected := s.mustRun(commandLine)

	testkit.Must(0, os.Rename("map.txt", "moved.txt"))
	s.expectError(commandLine, "trained on the map map.txt, which was moved")
	s.writeFile("map.txt", strings.Replace(postOfficeMap, "m.@.o", "o.@.m", 1))
	s.expectError(commandLine, "the map map.txt has changed")

	if got := s.mustRun(commandLine + "-env moved.txt"); got != expected {
		t.Errorf("on the original map: got %q, expected %q", got, expected)
	}
	if got := s.mustRun(commandLine + "-env map.txt"); got == expected {
		t.Errorf("the edited map gives the same result: %q", got)
	}
}

func TestEvaluate_GIFOfGridWorld(t *testing.T) {
	s := newShell(t)
	s.writeFile("map.txt", postOfficeMap)
	s.writeFile("task.rm", postOfficeTask)
	s.mustRun("train -env map.txt -machine task.rm -agent qrm -steps 5000 -save agent")
	animation := testkit.Must(gif.DecodeAll(strings.NewReader(s.mustRun("evaluate agent -epsilon 0 -steps 100 -gif -"))))
	if len(animation.Image) != 7 {
		t.Errorf("%d frames, expected the reset and 6 steps", len(animation.Image))
	}
}
