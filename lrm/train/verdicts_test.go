package train_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

func TestVerdicts_KnownTasks(t *testing.T) {
	for name, c := range map[string]struct {
		newEnv        lrm.EnvFactory
		states, steps int
		expected      []lrm.Verdict
	}{
		"clean cookie": {envs.Cookie, 0, 20_000, nil},
		"few states":   {envs.Cookie, 2, 20_000, []lrm.Verdict{lrm.StateLimitReached}},
		"few steps":    {envs.Symbol, 0, 100, []lrm.Verdict{lrm.TooLittleData}},
		"noisy labels": {envs.NoisyLabels(envs.Cookie, 0.02), 0, 20_000, []lrm.Verdict{lrm.LabelsNoisy}},
		"no memory":    {testkit.Must(envs.ParseMap("@..g\n####\n\ng = goal g")), 0, 5000, []lrm.Verdict{lrm.NoMemoryNeeded}},
		"no reward":    {newErrandEnv, 0, 5000, []lrm.Verdict{lrm.NoRewardSeen}},
		"gravity":      {envs.Gravity, 0, 20_000, nil}, // only observations show its memory
	} {
		config := train.Default()
		config.Steps, config.States, config.Learner = c.steps, c.states, search.Local{Moves: 2000}
		config.WarmUp = min(config.WarmUp, c.steps-1)
		run := testkit.Must(train.Train(t.Context(), c.newEnv, tabular.QRM, config))
		verdicts, diagnosis := run.Verdicts(), run.Diagnosis()
		if strings.Count(diagnosis, "verdict: ") != len(verdicts) {
			t.Errorf("%s: the diagnosis does not list %q:\n%s", name, verdicts, diagnosis)
		}
		if c.steps == 20_000 { // whether a short run on a grid has a sparse pair depends on its seed
			verdicts = slices.DeleteFunc(verdicts, func(v lrm.Verdict) bool { return v == lrm.TooLittleData })
		}
		if !slices.Equal(verdicts, c.expected) {
			t.Errorf("%s: got %q, expected %q\n%s", name, verdicts, c.expected, diagnosis)
		}
	}
}
