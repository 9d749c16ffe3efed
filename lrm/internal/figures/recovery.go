//go:build unix

package main

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/synthetic"
	"github.com/lrm-go/rewardmachines/lrm/search"
)

// measureRecovery counts the random machines, of -sets, that are recovered from their logs.
func measureRecovery() {
	recoveredCount, cpuTimes := 0, []float64{}
	for i := range uint64(*setCount) {
		task := synthetic.NewRecoveryTask(*firstSeed + i)
		result, cpuSeconds := timeLearner(search.Local{}, lrm.Problem{Traces: task.Training, States: search.MaxStates})
		if cpuTimes = append(cpuTimes, cpuSeconds); task.IsRecovered(result.Machine) {
			recoveredCount++
		} else {
			log.Printf("seed %d: learned %v from %v", *firstSeed+i, result.Machine, task.Machine)
		}
	}
	printRow(fmt.Sprintf("%d of %d", recoveredCount, *setCount), formatMedianAndRange(cpuTimes, "%.2f"))
}

// measureMemorylessLogs counts the logs without memory, of -sets, that give one state. Each is a random Markov
// chain of 2 to 64 labels and 50 to 12,800 steps, with random rewards whose mean depends on the label.
func measureMemorylessLogs() {
	oneStateCount := 0
	for i := range uint64(*setCount) {
		traces := synthetic.SampleMarkovChain(rand.New(rand.NewPCG(*firstSeed+i, 0)), 2<<(i%6), 1<<(2*(i%5)), 50)
		if result, _ := timeLearner(search.Local{}, lrm.Problem{Traces: traces, States: search.MaxStates}); result.Machine.States() == 1 {
			oneStateCount++
		} else {
			log.Printf("seed %d: learned %v from %d steps", *firstSeed+i, result.Machine, traces.Len())
		}
	}
	printRow(fmt.Sprintf("%d of %d", oneStateCount, *setCount))
}

// measureLargeLogs learns from the logs of random machines: one with many labels, and one long trace.
func measureLargeLogs() {
	for _, size := range []struct{ stateCount, labelCount, traceCount, traceLength int }{{1, 3000, 200, 100}, {8, 4, 1, 3_000_000}} {
		rng, labels := rand.New(rand.NewPCG(*firstSeed, 0)), synthetic.NewLabels(size.labelCount)
		machine := synthetic.SampleMachine(rng, size.stateCount, labels)
		traces := synthetic.SampleTraces(rng, machine, labels, size.traceCount, size.traceLength)
		result, cpuSeconds := timeLearner(search.Local{}, lrm.Problem{Traces: traces, States: search.MaxStates})
		printRow(fmt.Sprintf("%+v", size), fmt.Sprint(result.Machine.States()), fmt.Sprintf("%.1f", cpuSeconds), formatPeakMemory())
	}
}
