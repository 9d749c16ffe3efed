//go:build unix

package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"regexp"
	"time"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/milp"
	"github.com/lrm-go/rewardmachines/lrm/search"
)

// measureStepScaling learns from 100,000, 1M and 10M steps. The peak memory includes the traces and their positions.
func measureStepScaling() {
	for stepCount := 100_000; stepCount <= 10_000_000; stepCount *= 10 {
		problem := lrm.Problem{Traces: lrm.Collect(envs.Keys, stepCount, *firstSeed), States: search.MaxStates}
		result, cpuSeconds := timeLearner(search.Local{}, problem)
		printRow(fmt.Sprint(stepCount), fmt.Sprint(result.Machine.States()), fmt.Sprintf("%.2f", cpuSeconds), formatPeakMemory())
	}
}

// measureManyLabels learns a task with 501 labels that needs 49 states. Each trace
// has one of 49 cues, two of 400 rooms, and then the answer that the cue determines.
func measureManyLabels() {
	rng := rand.New(rand.NewPCG(*firstSeed, 0))
	traces := new(lrm.Traces)
	sampleRoom := func() string { return fmt.Sprint("room", rng.IntN(400)) }
	for range 20_000 {
		cue := rng.IntN(49)
		traces.List = append(traces.List,
			lrm.NewTrace("start", fmt.Sprint("cue", cue), "hall", sampleRoom(), "hall", sampleRoom(), "ask", fmt.Sprint("answer", cue)))
	}
	result, cpuSeconds := timeLearner(search.Local{}, lrm.Problem{Traces: traces, States: search.MaxStates})
	predictedCount, predictions := 0, lrm.Predict(result.Machine, traces)
	for u := range result.Machine.States() {
		if len(predictions.Set(u, lrm.NewLabel("ask"))) == 1 {
			predictedCount++
		}
	}
	printRow(fmt.Sprint(len(traces.Labels()), " labels"), result.Machine.String(),
		fmt.Sprint(predictedCount, " answers predicted"), fmt.Sprintf("%.1f", cpuSeconds), formatPeakMemory())
}

// measureExactMethods solves longer and longer prefixes of the cookie traces, until a method fails to prove optimality within -limit.
func measureExactMethods() {
	traces := lrm.Collect(envs.Cookie, warmUpSteps, *firstSeed).Compress()
	rowFilter, timeout := must(regexp.Compile(*rowPattern)), time.Duration(*timeoutFactor*float64(*cpuLimit))
	for _, method := range []struct {
		name    string
		learner lrm.Learner
	}{{"exact search", search.Exact{}}, {"tight MILP", milp.HiGHS{}}, {"literal MILP", milp.HiGHS{Literal: true}}} {
		for maxStates := 2; maxStates <= 5; maxStates++ {
			if !rowFilter.MatchString(fmt.Sprint(method.name, " ", maxStates)) {
				continue
			}
			summary := "none"
			for _, stepCount := range []int{10, 20, 40, 80, 160, 320, 1000, 3000, traces.Len()} {
				problem := lrm.Problem{Traces: truncateTraces(traces, stepCount), States: maxStates, TimeLimit: timeout}
				result, cpuSeconds := timeLearner(method.learner, problem)
				log.Printf("%s, %d states, %d steps: %s after %.1f s", method.name, maxStates, stepCount, result.Stop, cpuSeconds)
				if result.Stop != lrm.Optimal || cpuSeconds > cpuLimit.Seconds() {
					summary += fmt.Sprintf("; at %d, a gap of %.0f%% after %.0f s", problem.Traces.Len(), 100*result.Gap(), cpuSeconds)
					break
				}
				summary = fmt.Sprintf("%d steps in %.1f s", problem.Traces.Len(), cpuSeconds)
			}
			printRow(method.name, fmt.Sprint(maxStates), summary)
		}
	}
}

// truncateTraces returns the first stepCount steps of traces.
func truncateTraces(traces *lrm.Traces, stepCount int) *lrm.Traces {
	truncated := new(lrm.Traces)
	for _, trace := range traces.List {
		if length := min(stepCount, len(trace.Steps)); length > 0 {
			truncated.List = append(truncated.List, lrm.Trace{Steps: trace.Steps[:length]})
			stepCount -= length
		}
	}
	return truncated
}
