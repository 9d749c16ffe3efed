package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/diagram"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/plots"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// readDetectorMachine returns the machine of a file, which must have detectors and more than one state.
func (s shell) readDetectorMachine(path string) *lrm.Machine {
	s.Helper()
	m := testkit.Must(formats.ReadMachine(path)).(*lrm.Machine)
	if m.States() == 1 || lrm.NeedsLabels(m) {
		s.Fatalf("%s holds %v, with the detectors %v", path, m, m.LabelFilter().Detectors())
	}
	return m
}

func TestLearn_ObservationsWithoutLabels(t *testing.T) {
	s := newShell(t)
	s.mustRun("collect -env tmaze-1 -no-labels -steps 3000 log.csv")
	s.mustRun("convert log.csv log.jsonl")
	output := s.mustRun("learn -moves 2000 -o machine.json log.jsonl")
	m := s.readDetectorMachine("machine.json")
	definition := m.LabelFilter().Detectors()[0].String()
	if !strings.HasPrefix(definition, "go-") || !strings.Contains(output, definition) || !slices.Contains(diagram.GraphOf(m).Notes, definition) {
		t.Errorf("the detector %q must read the sign, and be in the diagram and in\n%s", definition, output)
	}
	if score := s.runJSON[scoreJSON]("score -json machine.json log.csv"); score.OneStateCost == 0 {
		t.Errorf("the score is that of empty labels: %+v", score)
	}
	traces := testkit.Must(formats.ReadTraces("log.csv"))
	if title := plots.Timeline("", traces.List[0], m).Title.Text; !strings.Contains(title, "No states") {
		t.Errorf("the timeline of a trace without detections has the title %q", title)
	}
	if result := testkit.Must(search.Learn(t.Context(), traces)); result.Machine.States() == 1 || result.Diagnosis == nil {
		t.Errorf("search.Learn found %v", result)
	}

	s.mustRun("collect -env tmaze-1 -steps 100 labels.csv")
	s.expectError("score machine.json labels.csv", "in observations, and there are none")
	s.expectError("train -env tiger -machine machine.json", "the entries are 0 to 1")
	s.expectError("convert machine.json machine.dot", "only JSON and Python")
	s.expectError("convert machine.json machine.rm", "only JSON and Python")
	s.mustRun("convert -drop-filter machine.json machine.dot")
	s.expectError("learn -method tabu log.csv", "has no labels")
	s.mustRun("collect -env tmaze-1 -no-labels -noise 0.1 -steps 100 noisy.csv")
	s.expectError("learn noisy.csv", "round the observations")
	s.writeFile("empty.json", `{"transitions": [], "label_filter": {"detectors": [{"proposition": "a", "entry": 0, "min": 2, "max": 1}]}}`)
	s.expectError("score empty.json log.csv", "min ≤ max")
}

func TestLearn_ObservationsWithLabels(t *testing.T) {
	s := newShell(t)
	s.mustRun("collect -env tmaze-1 -observations -steps 3000 log.csv")
	s.mustRun("learn -moves 2000 -o machine.json log.csv")
	if m := testkit.Must(formats.ReadMachine("machine.json")).(*lrm.Machine); m.Rules() == nil || !lrm.NeedsLabels(m) {
		t.Errorf("got %v, expected guards on the labels", m)
	}
}

func TestTrain_WithoutLabels(t *testing.T) {
	s := newShell(t)
	s.mustRun("train -env repeat-first -no-labels -agent qrm -steps 20000 -resume run.checkpoint -save first.agent -save-machine machine.json")
	s.readDetectorMachine("machine.json")
	s.expectError("train -env repeat-first -agent qrm -steps 20000 -resume run.checkpoint", "-no-labels")
	s.mustRun("train -env repeat-first -no-labels -agent qrm -steps 20000 -machine machine.json -save second.agent")
	if result := s.runJSON[runResultJSON]("evaluate -json -epsilon 0 -steps 1020 second.agent"); result.RecentEpisodes.Return < 0.9 {
		t.Errorf("the given machine's agent has the mean return %v, expected about 1", result.RecentEpisodes.Return)
	}

	policy, _, err := loadAgent(t.Context(), console{os.Stdin, t.Output(), t.Output()}, "first.agent", "")
	if err != nil {
		t.Fatal(err)
	}
	states := map[int]bool{}
	for _, o := range []lrm.Observation{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}} {
		testkit.Must(policy.Start(o))
		states[policy.State()] = true
	}
	if len(states) != 4 {
		t.Errorf("Start leads to the states %v, expected one for each suit", states)
	}
	s.expectError("train -env cookie -no-labels -machine perfect", "-no-labels withholds")
	s.expectError("train -env cookie -no-labels -glitches 0.1", "leaves no labels")
}

func TestCollect_NoLabelsRemovesLabelEntries(t *testing.T) {
	s := newShell(t)
	for _, name := range []string{"cookie", "symbol", "keys", "gravity", "office-3"} {
		s.mustRun("collect -env " + name + " -observations -scale 1 -steps 50 full.jsonl")
		s.mustRun("collect -env " + name + " -no-labels -steps 50 bare.jsonl")
		full, bare := testkit.Must(formats.ReadTraces("full.jsonl")), testkit.Must(formats.ReadTraces("bare.jsonl"))
		expected := testkit.Must(envs.Named(name))().(lrm.PropositionLister).Propositions()
		if name == "office-3" { // it shows only the position
			expected = nil
		}
		removed := slices.Sorted(slices.Values(full.EntryNames[bare.EntryCount():]))
		if !slices.Equal(removed, expected) || len(bare.Propositions()) > 0 || !slices.Equal(bare.Observations[0], full.Observations[0][:bare.EntryCount()]) {
			t.Errorf("%s: the removed entries are %q, expected %q, and the propositions %q", name, removed, expected, bare.Propositions())
		}
	}
}
