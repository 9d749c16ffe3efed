//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"log"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// warmUpSteps is the length of the paper's warm-up, and the default size of a trace set.
const warmUpSteps = 200_000

// A traceGenerator returns a domain's trace set for a seed.
type traceGenerator func(d domain, seed uint64) *lrm.Traces

func newRandomGenerator(stepCount int) traceGenerator {
	return func(d domain, seed uint64) *lrm.Traces { return lrm.Collect(d.newEnv, stepCount, seed) }
}

// generateProblems yields a problem for each of the -sets trace sets.
func (d domain) generateProblems(generate traceGenerator, objective lrm.Objective) iter.Seq[lrm.Problem] {
	return func(yield func(lrm.Problem) bool) {
		for i := range uint64(*setCount) {
			if !yield(lrm.Problem{Traces: generate(d, *firstSeed+i), States: lrm.PaperStates, Objective: objective}) {
				return
			}
		}
	}
}

// compareWithPerfectMachine prints, for each domain, how often the learner's cost is no higher than the
// perfect machine's, the median margin, and the CPU seconds. The search on set i has the seed i × seedStride.
func compareWithPerfectMachine(learner lrm.Learner, seedStride uint64) {
	for _, d := range domains {
		var margins, cpuTimes []float64
		for problem := range d.generateProblems(newRandomGenerator(warmUpSteps), lrm.PaperObjective{}) {
			problem.Seed = seedStride * uint64(len(margins))
			result, cpuSeconds := timeLearner(learner, problem)
			margins = append(margins, lrm.Cost(d.perfectMachine(), problem.Traces.Compress())-result.Cost)
			cpuTimes = append(cpuTimes, cpuSeconds)
		}
		printRow(d.name, formatPassCount(margins, -1e-6), fmt.Sprintf("%.0f", computeMedian(margins)), formatMedianAndRange(cpuTimes, "%.2f"))
	}
}

func measureLocalPaperCost() { compareWithPerfectMachine(search.Local{}, 0) }

// measureTabuPaperCost uses a different seed on each set, because the result depends strongly on the random start.
func measureTabuPaperCost() { compareWithPerfectMachine(search.Tabu{}, 1) }

// measureGeneralization learns from each set with each objective. It prints the relative saving on noise-free
// held-out traces: 4M random steps, where minPercent is the pass threshold, and a trained policy's steps.
// A nil objective stands for the settings of [search.Learn].
func measureGeneralization(generate traceGenerator, minPercent float64, objectives ...lrm.Objective) {
	type samples struct{ stateCounts, randomSavings, policySavings, cpuTimes []float64 }
	for _, d := range domains {
		scoreOnRandom := d.newSavingScorer(lrm.Collect(d.newEnv, 4_000_000, 0))
		scoreOnPolicy := d.newSavingScorer(collectPolicyTraces(d, 0))
		byObjective := make([]samples, len(objectives))
		for problem := range d.generateProblems(generate, nil) {
			for i, objective := range objectives {
				if problem.Objective, problem.States = objective, lrm.PaperStates; objective == nil {
					problem.States = search.MaxStates
				}
				result, cpuSeconds := timeLearner(search.Local{}, problem)
				s := &byObjective[i]
				s.stateCounts = append(s.stateCounts, float64(result.Machine.States()))
				s.randomSavings = append(s.randomSavings, scoreOnRandom(result.Machine))
				s.policySavings = append(s.policySavings, scoreOnPolicy(result.Machine))
				s.cpuTimes = append(s.cpuTimes, cpuSeconds)
			}
		}
		for i, s := range byObjective {
			printRow(d.name, fmt.Sprintf("%T", cmp.Or[lrm.Objective](objectives[i], lrm.CodeLengthObjective{})), formatMedianAndRange(s.stateCounts, "%g"),
				formatMedianAndRange(s.randomSavings, "%.0f"), formatPassCount(s.randomSavings, minPercent),
				formatMedianAndRange(s.policySavings, "%.0f"), fmt.Sprintf("%.2f", computeMedian(s.cpuTimes)))
		}
	}
}

// newSavingScorer returns a function that gives a machine's saving on traces as a percentage of the perfect machine's.
func (d domain) newSavingScorer(traces *lrm.Traces) func(*lrm.Machine) float64 {
	traces = traces.Compress()
	oneStateCost := lrm.Cost(lrm.OneState(), traces)
	perfectSaving := oneStateCost - lrm.Cost(d.perfectMachine(), traces)
	return func(machine *lrm.Machine) float64 {
		return 100 * (oneStateCost - lrm.Cost(machine, traces)) / perfectSaving
	}
}

func measureRandomTraces() {
	measureGeneralization(newRandomGenerator(warmUpSteps), 95, nil, lrm.DefaultObjective{}, lrm.PaperObjective{})
}

func measureLargeTraces() {
	measureGeneralization(newRandomGenerator(5_000_000), 95, nil)
}

func measureNoisyTraces() {
	measureGeneralization(func(d domain, seed uint64) *lrm.Traces {
		return lrm.Collect(envs.NoisyLabels(d.newEnv, 0.001), warmUpSteps, seed)
	}, 90, nil)
}

func measurePolicyTraces() {
	measureGeneralization(collectPolicyTraces, 95, nil, lrm.DefaultObjective{}, lrm.PaperObjective{})
}

// collectPolicyTraces trains a tabular agent on the perfect machine, and records it with ε = 0.1.
func collectPolicyTraces(d domain, seed uint64) *lrm.Traces {
	ctx := context.Background()
	config := must(train.Default().WithPerfectMachine(d.newEnv))
	config.Seed, config.Steps = seed, warmUpSteps
	run := must(train.Train(ctx, d.newEnv, tabular.QRM, config))
	run = must(train.Evaluate(ctx, d.newEnv, run, train.Evaluation{Steps: warmUpSteps, Epsilon: 0.1, Seed: seed}))
	if optimal, _ := train.Optimal(d.newEnv); run.Reward(warmUpSteps) < 0.9*optimal {
		log.Printf("%s, seed %d: the agent's reward is %.0f, under 90%% of the optimal %.0f", d.name, seed, run.Reward(warmUpSteps), optimal)
	}
	traces, _ := run.Trajectories()
	return traces
}
