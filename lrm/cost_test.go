package lrm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

// With one state, the hall is followed three times by one of three labels. A
// machine that remembers the switch knows when the door will be open.
func ExampleCost() {
	traces := lrm.NewTraces(lrm.NewTrace("hall", "door", "hall", "switch", "hall", "door open"))
	machine, _ := lrm.NewMachine(2, lrm.Transition{From: 0, Label: lrm.NewLabel("switch"), To: 1})
	fmt.Printf("%.4f = %.4f\n", lrm.Cost(lrm.OneState(), traces), 3*math.Log(3))
	fmt.Printf("%.4f = %.4f\n", lrm.Cost(machine, traces), 2*math.Log(2))
	fmt.Println(lrm.Predict(machine, traces).Set(1, lrm.NewLabel("hall")))
	// Output:
	// 3.2958 = 3.2958
	// 1.3863 = 1.3863
	// [{door, open}]
}

func TestCost_MatchesDefinition(t *testing.T) {
	type transition struct{ state, label, next string }
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var edges, texts []string
		nextState := map[string]string{}
		for _, from := range []string{"0a", "0b", "0c", "1a", "1b", "1c", "2a", "2b", "2c"} {
			nextState[from] = fmt.Sprint(rng.IntN(3))
			edges = append(edges, from+nextState[from])
		}
		var transitions []transition
		for range rng.IntN(4) {
			labels, u := make([]string, rng.IntN(12)), "0"
			for i := range labels {
				if labels[i] = string(rune('a' + rng.IntN(3))); i > 0 {
					transitions, u = append(transitions, transition{u, labels[i-1], labels[i]}), nextState[u+labels[i]]
				}
			}
			texts = append(texts, strings.Join(labels, " "))
		}
		expected := 0.0
		for _, current := range transitions {
			predictionSet := map[string]bool{}
			for _, other := range transitions {
				if other.state == current.state && other.label == current.label {
					predictionSet[other.next] = true
				}
			}
			expected += math.Log(float64(len(predictionSet)))
		}
		if actual := lrm.Cost(parseMachine(3, edges...), parseTraces(texts...)); math.Abs(actual-expected) > 1e-9 {
			t.Fatalf("%v on %q costs %v, expected %v", edges, texts, actual, expected)
		}
	}
}

func TestCompressible_ByHand(t *testing.T) {
	for edges, expected := range map[string]bool{"0b1 1a0": true, "0a1": false, "0b1 1b0": false} {
		if actual := lrm.Compressible(parseMachine(2, strings.Fields(edges)...), parseTraces("a b a b")); actual != expected {
			t.Errorf("%s: got %v", edges, actual)
		}
	}
}
