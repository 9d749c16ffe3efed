package train

import (
	"bytes"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
)

// saveSession trains a session to its end, and returns its checkpoint.
func saveSession(t *testing.T, s *Session) *bytes.Buffer {
	file := new(bytes.Buffer)
	must(0, s.Continue(t.Context(), nil))
	return must(file, s.Save(file))
}

// saveEarlierDefault returns a checkpoint of a hypothetical earlier release, whose Default
// had another objective, learner, WarmUp and Gamma, and which had no Optimism.
func saveEarlierDefault(t *testing.T) *bytes.Buffer {
	config := Default()
	config.Objective, config.Learner = lrm.PaperObjective{}, search.Tabu{}
	config.WarmUp, config.Agent.Gamma, config.Agent.Optimism = 1234, 0.5, 0
	earlierDefault := config.Settings
	config.Steps = 10
	s := must(Start(envs.Cookie, tabular.QRM, config))
	s.metadata.presets[1], s.metadata.objective.isDefault, s.metadata.learner.isDefault = earlierDefault, true, true
	return saveSession(t, s)
}

func TestResume_EarlierDefault(t *testing.T) {
	config, file := Default(), saveEarlierDefault(t)
	for _, config.Steps = range []int{20, 30} { // the second time, this release has written the checkpoint
		s := must(Resume(file, envs.Cookie, tabular.QRM, config))
		expected := config.Settings
		expected.WarmUp, expected.Agent.Gamma = 1234, 0.5
		if s.run.Settings != expected || s.config.Settings != expected || s.run.Task.Settings != expected.Agent ||
			s.config.Objective != config.Objective || s.config.Learner != config.Learner || s.run.Steps != config.Steps-10 {
			t.Fatalf("resumed at step %d with %+v", s.run.Steps, s.config)
		}
		file = saveSession(t, s)
	}
}

func TestResume_EarlierDefaultWithEditedConfig(t *testing.T) {
	for expected, edit := range map[string]func(*Config){
		"": func(c *Config) { c.Agent.Optimism = 7 }, // any value of a new setting is accepted
		"Settings.WarmUp is 99, but the checkpoint has 1234":       func(c *Config) { c.WarmUp = 99 },
		"Learner is search.Exact, but the checkpoint has search.T": func(c *Config) { c.Learner = search.Exact{} },
	} {
		config := Default()
		edit(&config)
		_, err := Resume(saveEarlierDefault(t), envs.Cookie, tabular.QRM, config)
		if (err == nil) != (expected == "") || err != nil && !strings.Contains(err.Error(), expected) {
			t.Errorf("got the error %v, expected %q", err, expected)
		}
	}
}

func TestCheckAgainst_IgnoresAddedAndDeletedFields(t *testing.T) {
	current := describeComponent("Learner", search.Local{Moves: 5}, nil)
	earlier := component{properties: []property{{"Learner", "search.Local"}, {"Learner.Deleted", "1"}}}
	if err := current.checkAgainst(earlier); err != nil {
		t.Error(err)
	}
}
