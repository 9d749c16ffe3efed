// Package synthetic generates logs whose true machine is known, for tests and measurements of the learners.
package synthetic

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// NewLabels returns the labels l0, l1, and so on.
func NewLabels(labelCount int) []lrm.Label {
	labels := make([]lrm.Label, labelCount)
	for l := range labels {
		labels[l] = lrm.NewLabel(fmt.Sprint("l", l))
	}
	return labels
}

// SampleMachine returns a strongly connected machine whose targets are uniform and whose rewards are 0 or 1.
func SampleMachine(rng *rand.Rand, stateCount int, labels []lrm.Label) *lrm.Machine {
	for {
		var transitions []lrm.Transition
		for u := range stateCount {
			for _, label := range labels {
				transitions = append(transitions, lrm.Transition{From: u, Label: label, To: rng.IntN(stateCount), Reward: float64(rng.IntN(2))})
			}
		}
		if machine, err := lrm.NewMachine(stateCount, transitions...); err == nil && isStronglyConnected(machine) {
			return machine
		}
	}
}

func isStronglyConnected(machine *lrm.Machine) bool {
	edges := machine.Edges()
	for source := range machine.States() {
		reached := []int{source}
		for i := 0; i < len(reached); i++ {
			for _, edge := range edges {
				if edge.From == reached[i] && !slices.Contains(reached, edge.To) {
					reached = append(reached, edge.To)
				}
			}
		}
		if len(reached) < machine.States() {
			return false
		}
	}
	return true
}

// SampleTraces returns traces of uniformly random labels, with the rewards that machine gives.
func SampleTraces(rng *rand.Rand, machine *lrm.Machine, labels []lrm.Label, traceCount, traceLength int) *lrm.Traces {
	traces := new(lrm.Traces)
	for range traceCount {
		steps, u := make([]lrm.Step, traceLength), 0
		for t := range steps {
			steps[t] = lrm.Step{Label: labels[rng.IntN(len(labels))], Action: lrm.NoAction}
			if t == 0 {
				u = lrm.StartState(machine, steps[t].Label)
			} else {
				u, steps[t].Reward, _ = machine.Step(u, steps[t].Label)
			}
		}
		traces.List = append(traces.List, lrm.Trace{Steps: steps})
	}
	return traces
}

// A RecoveryTask is a random machine of 2 to 8 states on 4 labels, with a log of
// 20,000 steps to learn from and 10,000 fresh steps, in traces of 100.
type RecoveryTask struct {
	Machine         *lrm.Machine
	Training, Fresh *lrm.Traces
}

// NewRecoveryTask returns the task of a seed.
func NewRecoveryTask(seed uint64) RecoveryTask {
	rng, labels := rand.New(rand.NewPCG(seed, 0)), NewLabels(4)
	machine := SampleMachine(rng, 2+rng.IntN(7), labels)
	return RecoveryTask{machine, SampleTraces(rng, machine, labels, 200, 100), SampleTraces(rng, machine, labels, 100, 100)}
}

// IsRecovered reports whether learned gives every reward of the fresh steps, with at most one state more than the task's machine.
func (task RecoveryTask) IsRecovered(learned *lrm.Machine) bool {
	return learned.States() <= task.Machine.States()+1 && lrm.CountWrongRewards(learned, task.Fresh) == 0
}

// SampleMarkovChain returns traces that need no memory. The next label has a random, skewed distribution
// that depends on the current one, and each label gives a reward of 1 with a probability of its own.
func SampleMarkovChain(rng *rand.Rand, labelCount, traceCount, traceLength int) *lrm.Traces {
	labels, successors, rewardRates := NewLabels(labelCount), make([][]int, labelCount), make([]float64, labelCount)
	for l := range labels {
		successors[l], rewardRates[l] = rng.Perm(labelCount), rng.Float64()
	}
	traces := new(lrm.Traces)
	for range traceCount {
		steps, l := make([]lrm.Step, traceLength), rng.IntN(labelCount)
		for t := range steps {
			steps[t] = lrm.Step{Label: labels[l], Action: lrm.NoAction}
			if t > 0 && rng.Float64() < rewardRates[l] {
				steps[t].Reward = 1
			}
			l = successors[l][int(2*rng.ExpFloat64())%labelCount]
		}
		traces.List = append(traces.List, lrm.Trace{Steps: steps})
	}
	return traces
}
