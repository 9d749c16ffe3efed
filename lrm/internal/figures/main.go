//go:build unix

// Command figures runs one experiment of docs/learning.md, and prints its
// results as rows of a Markdown table. Without an argument it lists the experiments.
package main

import (
	"flag"
	"log"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
)

var (
	setCount      = flag.Int("sets", 30, "the number of trace sets for each domain")
	firstSeed     = flag.Uint64("seed", 1, "the seed of the first trace set")
	domainFilter  = flag.String("domain", "", "measure only the domains whose name contains this text")
	cpuLimit      = flag.Duration("limit", time.Minute, "exact: the CPU time within which optimality must be proved")
	timeoutFactor = flag.Float64("timeout-factor", 1, "exact: the wall-clock timeout as a multiple of -limit, for a busy computer")
	rowPattern    = flag.String("only", "", `exact: measure only the rows that match this regular expression, such as "MILP [45]"`)
)

var experiments = map[string]func(){
	"paper":      measureLocalPaperCost,
	"tabu":       measureTabuPaperCost,
	"generalise": measureRandomTraces,
	"large":      measureLargeTraces,
	"glitches":   measureNoisyTraces,
	"policy":     measurePolicyTraces,
	"scale":      measureStepScaling,
	"wide":       measureManyLabels,
	"exact":      measureExactMethods,
	"recovery":   measureRecovery,
	"memoryless": measureMemorylessLogs,
	"limits":     measureLargeLogs,
}

type domain struct {
	name   string
	newEnv lrm.EnvFactory
}

var domains = []domain{{"cookie", envs.Cookie}, {"symbol", envs.Symbol}, {"2-keys", envs.Keys}}

func (d domain) perfectMachine() *lrm.Machine { return d.newEnv().(lrm.Solved).PerfectMachine() }

func main() {
	log.SetFlags(0)
	flag.Parse()
	runtime.GOMAXPROCS(1)
	domains = slices.DeleteFunc(domains, func(d domain) bool { return !strings.Contains(d.name, *domainFilter) })
	runExperiment, ok := experiments[flag.Arg(0)]
	if !ok {
		log.Fatal("usage: figures [flags] ", strings.Join(slices.Sorted(maps.Keys(experiments)), "|"))
	}
	runExperiment()
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
