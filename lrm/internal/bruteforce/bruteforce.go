// Package bruteforce generates tiny problems and solves them by enumerating
// every machine. Tests use it as an independent reference for the learners.
package bruteforce

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// GenerateProblem returns a random problem with at most three states and maxSteps steps. It is raw if seed is even.
func GenerateProblem(seed uint64, maxSteps int) lrm.Problem {
	rng := rand.New(rand.NewPCG(seed, 1))
	problem := lrm.Problem{States: []int{1, 2, 2, 2, 2, 3, 3, 3}[rng.IntN(8)], Raw: seed%2 == 0, Seed: seed, Objective: lrm.PaperObjective{}}
	labels := []string{"a", "b", "a b", ""}
	if problem.States == 3 {
		labels = labels[:3]
	}
	if problem.States == 3 && problem.Raw && seed%8 != 0 { // these have by far the most feasible machines
		labels = labels[:2]
	}
	problem.Traces = GenerateTraces(rng, labels, 1+rng.IntN(3), maxSteps)
	return problem
}

// GenerateTraces returns traceCount random traces, with between about maxSteps/2 and
// maxSteps steps in total. Most of them start with labels[0].
func GenerateTraces(rng *rand.Rand, labels []string, traceCount, maxSteps int) *lrm.Traces {
	traces := new(lrm.Traces)
	maxLength := max(1, maxSteps/traceCount)
	for range traceCount {
		trace := make([]string, maxLength-rng.IntN(maxLength/2+1))
		for t := range trace {
			trace[t] = labels[rng.IntN(len(labels))]
		}
		if rng.IntN(4) > 0 {
			trace[0] = labels[0]
		}
		traces.List = append(traces.List, lrm.NewTrace(trace...))
	}
	return traces
}

// FindMinCost returns the minimum of the paper's cost over every machine that problem allows.
func FindMinCost(problem lrm.Problem) float64 {
	traces := problem.PrepareTraces(problem.Traces)
	machine := &machineEnumerator{stateCount: problem.States, labels: traces.Labels()}
	machine.targets = make([]int, machine.stateCount*len(machine.labels))
	minCost := math.Inf(1)
	for hasNext := true; hasNext && minCost > 0; hasNext = machine.incrementTargets() {
		if problem.Raw || lrm.Compressible(machine, traces) {
			minCost = min(minCost, lrm.Cost(machine, traces))
		}
	}
	return minCost
}

// A machineEnumerator is an [lrm.Automaton] that iterates over every transition table.
type machineEnumerator struct {
	stateCount int
	labels     []lrm.Label
	targets    []int // by label and state
}

func (m *machineEnumerator) States() int  { return m.stateCount }
func (m *machineEnumerator) Initial() int { return 0 }

func (m *machineEnumerator) Step(u int, label lrm.Label) (next int, reward float64, terminated bool) {
	return m.targets[slices.Index(m.labels, label)*m.stateCount+u], 0, false
}

// incrementTargets adds 1 to targets, as a number in base stateCount. It returns false on overflow.
func (m *machineEnumerator) incrementTargets() bool {
	for i := range m.targets {
		if m.targets[i] = (m.targets[i] + 1) % m.stateCount; m.targets[i] > 0 {
			return true
		}
	}
	return false
}
