package sweep

import (
	"path/filepath"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

type keyedEnv struct {
	lrm.Env
	key string
}

func (e keyedEnv) CacheKey() string { return e.key }

func TestWork_RefusesChangedEnvironment(t *testing.T) {
	key := "as submitted"
	s := Sweep{Seeds: Seeds(1), Variants: []Variant{newSpyVariant("a", func() error { return nil })}}
	s.Variants[0].Env = func() lrm.Env { return keyedEnv{envs.Cookie(), key} }
	directory := testkit.Must(newTaskPlan(t.TempDir(), 1, testkit.Must(s.listJobs())).createArrayDirectory())
	t.Setenv(planVariable, filepath.Join(directory, planFile))
	t.Setenv("SLURM_ARRAY_TASK_ID", "0")
	key = "edited"
	expectError(t, s.Work(t.Context()), "has changed since the sweep was submitted")
}
