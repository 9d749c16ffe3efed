//go:build !cuda

package main

import (
	"reflect"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/sweep"
)

func TestBackendFlag_Errors(t *testing.T) {
	s := newShell(t)
	s.expectError("train -env cookie -backend cuda", "TAGS=cuda")
	s.expectError("sweep -store store -env cookie -backend tpu", "unknown backend")
	s.expectError("sweep -store store -env cookie -backend cuda -slurm", "-slurm")
	s.expectError("sweep -store store -env cookie -group -1", "-group")
}

func TestSweep_GroupMatchesSingleRuns(t *testing.T) {
	s := newShell(t)
	const command = "sweep -env tmaze -preset paper -machine perfect -agent dqrm,q -seeds 2 -steps 10000 -set Agent.RandomSteps=9900 -json"
	grouped, alone := s.runJSON[sweep.Results](command+" -store grouped -group 2"), s.runJSON[sweep.Results](command+" -store alone")
	for v, variant := range grouped.Variants {
		for i, run := range variant.Runs {
			if expected := alone.Variants[v].Runs[i]; !run.Done || run.ID != expected.ID || !reflect.DeepEqual(run.Curve, expected.Curve) {
				t.Errorf("%s in a group gave %+v, and alone %+v", variant.Name, run, expected)
			}
		}
	}
}
