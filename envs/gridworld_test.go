package envs_test

import (
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
)

func TestStep_TimeLimitIsCutOff(t *testing.T) {
	env := envs.Cookie()
	env.Reset(1)
	for step := 1; step <= 5000; step++ {
		expected := lrm.Running
		if step == 5000 {
			expected = lrm.CutOff
		}
		if _, _, status := env.Step(envs.Left); status != expected {
			t.Fatalf("step %d has status %d, expected %d", step, status, expected)
		}
	}
}

func TestMatrices_OnlyCurrentRoom(t *testing.T) {
	matrices := envs.Cookie().(lrm.Layered).Matrices()
	if len(matrices) != 4 || len(matrices[0].Set) != 11 || !slices.Equal(matrices[1].Set, []lrm.Position{{X: 2, Y: 8}}) || matrices[2].Set != nil {
		t.Errorf("got %v, expected the hallway's 11 cells, the agent at (2, 8) and no button", matrices)
	}
}
