package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/runs"
)

func TestRuns_ListNameExportImportDelete(t *testing.T) {
	bundle, err := filepath.Abs("../../runs/testdata/format-1.lrmruns")
	if err != nil {
		t.Fatal(err)
	}
	s := newShell(t)
	store, err := runs.Open("source")
	if err == nil {
		_, err = store.Import(t.Context(), bundle)
	}
	if err != nil {
		t.Fatal(err)
	}
	s.mustRun("runs -store source name gravity baseline")
	s.mustRun("runs -store source export bundle.lrmruns")

	t.Setenv("LRM_STORE", "destination")
	s.mustRun("runs import bundle.lrmruns")
	if list := s.mustRun("runs list"); !strings.Contains(list, "baseline") || !strings.Contains(list, "10000 of 10000 steps") {
		t.Errorf("the list is:\n%s", list)
	}
	if _, stderr, status := s.run("runs delete baseline absent"); status != exitFailure || !strings.Contains(stderr, `"absent"`) {
		t.Errorf("deleting an absent entry gave %d: %s", status, stderr)
	}
	entries := s.runJSON[[]runs.Entry]("runs list -json")
	if len(entries) != 1 || entries[0].Format != 1 {
		t.Fatalf("a failed delete left %v", entries)
	}
	s.mustRun("runs delete " + entries[0].ID[:4])
	if remaining := s.runJSON[[]runs.Entry]("runs list -json"); len(remaining) > 0 {
		t.Errorf("deleting left %v", remaining)
	}
}
