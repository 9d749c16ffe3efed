package lrm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestListDetectors_ByHand(t *testing.T) {
	// The entries are binary, constant, discrete, real, and a copy of the first.
	traces := &lrm.Traces{EntryNames: []string{"door open"}, Observations: []lrm.Observation{nil}}
	for i := range 16 {
		traces.Observations = append(traces.Observations, lrm.Observation{float32(i % 2), 7, float32(i%3 - 1), float32(i) / 2, float32(i % 2)})
	}
	expected := []lrm.Detector{
		{"door_open", 0, 1, 1},
		{"x2=-1", 2, -1, -1},
		{"x2=0", 2, 0, 0},
		{"x2=1", 2, 1, 1},
		{"x3>=2", 3, 2, math.MaxFloat32},
		{"x3>=4", 3, 4, math.MaxFloat32},
		{"x3>=6", 3, 6, math.MaxFloat32},
	}
	if actual := lrm.ListDetectors(traces); !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}

// A machine is stored with its formulas as text, so every detector's name must parse as one proposition.
func TestListDetectors_NamesSurviveStorage(t *testing.T) {
	for _, name := range []string{"", "a&b", "!x", "left|right", "(x, y)", "{x}", "True", "cart's \"speed\"", "l'été"} {
		for _, value := range []float32{1, -2.5e-7, 3e20} {
			detectors := lrm.ListDetectors(&lrm.Traces{EntryNames: []string{name}, Observations: []lrm.Observation{{0}, {value}}})
			d := detectors[len(detectors)-1]
			original := testkit.Must(lrm.NewGuardedMachine(2, nil, lrm.Rule{Formula: lrm.Formula{{{Proposition: d.Proposition}}}, To: 1}))
			original = original.WithLabelFilter(new(lrm.LabelFilter).WithDetectors(d))
			var m lrm.Machine
			if err := m.GobDecode(testkit.Must(original.GobEncode())); err != nil {
				t.Errorf("the proposition %q cannot be read back: %v", d.Proposition, err)
				continue
			}
			for _, o := range []lrm.Observation{{0}, {value}} {
				if u, _, _ := m.Step(0, m.LabelFilter().Apply(o, lrm.Label{})); (u == 1) != d.Holds(o) {
					t.Errorf("with the proposition %q, %v leads to state %d", d.Proposition, o, u)
				}
			}
		}
	}
}
