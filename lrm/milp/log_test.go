package milp

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

// sampleLog has the layout of HiGHS 1.15, with the three formats of a node count.
const sampleLog = `
        Nodes      |    B&B Tree     |            Objective Bounds              |  Dynamic Constraints |       Work
Src  Proc. InQueue |  Leaves   Expl. | BestBound       BestSol              Gap |   Cuts   InLp Confl. | LpIters     Time

         0       0         0   0.00%   -inf            inf                  inf        0      0      0         0     0.0s
 L      12       3         4  25.00%   1.5             6                 75.00%      747     43     54      5117     3.0s
    977564   72169    386777  27.23%   1.5             6                 75.00%       27      7     13     2372k    91.3s
 T   1036k   76004    411859  28.09%   2               5                 60.00%       37      7     11     2513k    96.3s
     1000m   1200k   400000k  90.00%   2               5                 60.00%       18      7     14     2666m 96000.0s

Solving report
  Status            Time limit reached
  Primal bound      5
  Dual bound        2.25
  Gap               55% (tolerance: 0%)
  Nodes             1000000123
`

func parseLog(text string) *solverLog {
	log := new(solverLog)
	for line := range strings.Lines(text) {
		log.parseLine(line)
	}
	return log
}

func TestParseLine_FinalReport(t *testing.T) {
	if log := parseLog(sampleLog); log.status != statusTimeLimit || log.lowerBound != 2.25 || log.nodeCount != 1_000_000_123 {
		t.Errorf("got status %q, lowerBound %v and nodeCount %d", log.status, log.lowerBound, log.nodeCount)
	}
}

func TestParseLine_ProgressRows(t *testing.T) {
	expected := []lrm.Iteration{
		{Step: 12, Score: 6, Best: 6, Bound: 1.5},
		{Step: 977_564, Score: 6, Best: 6, Bound: 1.5},
		{Step: 1_036_000, Score: 5, Best: 5, Bound: 2},
		{Step: 1_000_000_000, Score: 5, Best: 5, Bound: 2},
	}
	if history := parseLog(sampleLog).history; !slices.Equal(history, expected) {
		t.Errorf("got %+v, expected %+v", history, expected)
	}
}

func FuzzParseLine(f *testing.F) {
	f.Add(sampleLog)
	f.Fuzz(func(t *testing.T, text string) {
		if log := parseLog(text); !(log.lowerBound >= 0) || math.IsInf(log.lowerBound, 0) || log.nodeCount < 0 {
			t.Errorf("got lowerBound %v and nodeCount %d, expected finite non-negative values", log.lowerBound, log.nodeCount)
		}
	})
}
