package envs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestNamed_InvalidName(t *testing.T) {
	for name, expected := range map[string]string{
		"biscuit":            `unknown domain "biscuit"`,
		"cookie-2":           `unknown domain "cookie-2"`,
		"tmaze-long":         "tmaze[-LENGTH]",
		"office-5":           "the Office task must be from 1 to 4, not 5",
		"craft-0":            "the Craft task must be from 1 to 10, not 0",
		"memory-length-0":    "from 1 to 1000",
		"repeat-first-17":    "from 1 to 16",
		"repeat-previous-52": "from 1 to 51",
		"tmaze-0":            "length must be from 1 to 1000, not 0",
	} {
		if _, err := envs.Named(name); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %s", name, err, expected)
		}
	}
}

func TestNamed_SameSeedSameEpisode(t *testing.T) {
	for _, name := range envs.Names() {
		usedEnv := newNamedEnv(name)
		lrm.Record(usedEnv, 3000, 9, 1, nil)
		a, b := lrm.Record(usedEnv, 20_000, 5, 1, nil), lrm.Record(newNamedEnv(name), 20_000, 5, 1, nil)
		if !slices.EqualFunc(a.List, b.List, func(a, b lrm.Trace) bool { return slices.Equal(a.Steps, b.Steps) }) {
			t.Errorf("%s: a used environment and a new one differ on the same seed", name)
		}
	}
}

func TestNamed_PassesCheck(t *testing.T) {
	for _, name := range envs.Names() {
		if err := envs.Check(testkit.Must(envs.Named(name))).Err(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestPropositions_EqualObservedPropositions(t *testing.T) {
	newEnvs := map[string]lrm.EnvFactory{
		"hidden proposition": testkit.Must(envs.ParseMap("Ak@+D*\n\nA = room hall\nk = key\nD = door\n* = goal\nhide = has-key")),
	}
	for _, name := range envs.Names() {
		newEnvs[name] = testkit.Must(envs.Named(name))
	}
	newEnvs["office"] = testkit.Must(envs.Office(4)) // only the patrol visits the far corner
	for name, newEnv := range newEnvs {
		traces := lrm.Collect(newEnv, 200_000, 1)
		if _, ok := newEnv().(lrm.Scripted); ok {
			traces.List = append(traces.List, recordScripted(newEnv(), 5000, 0.5).List...)
		}
		var observed []string
		for _, label := range traces.Labels() {
			observed = append(observed, label.Text())
		}
		expected := lrm.NewLabel(observed...).Propositions()
		if actual := newEnv().(lrm.PropositionLister).Propositions(); !slices.Equal(actual, expected) {
			t.Errorf("%s: got %v, but the labels hold %v", name, actual, expected)
		}
	}
}
