package fittedq_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

const (
	cellCount, actionCount, stateCount = 6, 3, 2
	gamma                              = 0.8
)

// The machine changes its state whenever cell 0 is entered.
var (
	toggleLabel   = lrm.NewLabel("toggle")
	toggleMachine = testkit.Must(lrm.NewMachine(stateCount, lrm.Transition{Label: toggleLabel, To: 1}, lrm.Transition{From: 1, Label: toggleLabel}))
)

func labelCell(cell int) lrm.Label { return map[int]lrm.Label{0: toggleLabel}[cell] }

// sampleExperiences returns episodes of a random decision process, whose rewards depend on the machine's state.
func sampleExperiences(rng *rand.Rand) (experiences []lrm.Experience) {
	var targets [cellCount][actionCount]int
	for cell := range targets {
		for action := range actionCount {
			targets[cell][action] = rng.IntN(cellCount)
		}
	}
	for range 200 {
		cell, u := 1+rng.IntN(cellCount-1), 0
		for status := lrm.Running; status == lrm.Running; {
			action := rng.IntN(actionCount)
			next := targets[cell][action]
			if rng.IntN(4) == 0 {
				next = rng.IntN(cellCount)
			}
			if rng.IntN(15) == 0 {
				status = []lrm.Status{lrm.Terminal, lrm.CutOff}[action%2]
			}
			nextState, _, _ := toggleMachine.Step(u, labelCell(next))
			experiences = append(experiences, lrm.Experience{
				Observation: lrm.Observation{float32(cell)}, Label: labelCell(cell), State: u, Action: action,
				NextObservation: lrm.Observation{float32(next)}, NextLabel: labelCell(next), NextState: nextState,
				Reward: 10*float64((next+u)%3) - 5*rng.Float64(), Status: status,
			})
			cell, u = next, nextState
		}
	}
	return experiences
}

// solveEmpiricalModel is textbook Q-iteration: each value is the mean of its one-step targets.
func solveEmpiricalModel(experiences []lrm.Experience) (q [cellCount][stateCount][actionCount]float64) {
	for range 100 {
		var means, counts [cellCount][stateCount][actionCount]float64
		for _, e := range experiences {
			target, cell := e.Reward, int(e.Observation[0])
			if e.Status != lrm.Terminal {
				target += gamma * slices.Max(q[int(e.NextObservation[0])][e.NextState][:])
			}
			mean, count := &means[cell][e.State][e.Action], &counts[cell][e.State][e.Action]
			*count++
			*mean += (target - *mean) / *count
		}
		q = means
	}
	return q
}

func TestValues_MatchExactValueIteration(t *testing.T) {
	settings := train.Default().Agent
	settings.Gamma, settings.Cautious = gamma, false
	for seed := range uint64(10) {
		experiences := sampleExperiences(rand.New(rand.NewPCG(seed, 0)))
		agent := testkit.Must(tabular.Q(lrm.Task{Features: 1, Actions: actionCount, Settings: settings}))
		// The first episodes are a warm-up, so the agent must count them again under the machine.
		warmUpEnd := 1000 + slices.IndexFunc(experiences[1000:], func(e lrm.Experience) bool { return e.Status != lrm.Running })
		for i, e := range experiences {
			if i <= warmUpEnd {
				e.State, e.NextState = 0, 0
			}
			if testkit.Must(0, agent.Learn(e)); i == warmUpEnd {
				testkit.Must(0, agent.Adopt(toggleMachine, nil))
			}
		}
		for cell, byState := range solveEmpiricalModel(experiences) {
			for u, expected := range byState {
				if actual := testkit.Must(agent.(lrm.ActionValuer).Values(lrm.Observation{float32(cell)}, u)); !floats.EqualApprox(actual, expected[:], 0.003) {
					t.Errorf("seed %d: the values of cell %d in state %d are %.3f, expected %.3f", seed, cell, u, actual, expected)
				}
			}
		}
	}
}
