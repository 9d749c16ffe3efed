package sweep

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A Summary holds statistics of a variant's runs. Their final reward is the mean
// per 10,000 steps over the last 100,000, or over the second half of a shorter run.
//
// A failed run counts as unsolved, and the rest of its curve is filled with the
// minimum of all curves in its group. Unfinished runs are in no statistic.
type Summary struct {
	Group, Name              string
	Steps                    int
	Runs, Failed, Unfinished int

	// Reward describes the final rewards. It is NaN if every run is unfinished.
	Reward Quartiles
	// Interval is the 95% bootstrap interval of the median final reward.
	Interval Interval

	// Solved is the number of runs whose final reward reaches the goal, or -1 if there is no goal.
	Solved int
	// SolvedInterval is the exact (Clopper-Pearson) 95% interval of the solved
	// fraction. A bootstrap interval would have zero width whenever all seeds agree.
	SolvedInterval Interval
	// StepsTo90 is the median of the first step at which a curve is within 10% of
	// optimal. It is +Inf for never, and NaN if the optimal reward is unknown.
	StepsTo90 float64
	// Seconds is the median duration of the runs that are done.
	Seconds float64
}

// Summaries returns a summary of each variant.
func (r *Results) Summaries() (summaries []Summary) {
	for _, v := range r.Variants {
		summaries = append(summaries, v.summarize(r.padCurves(v)))
	}
	return summaries
}

// padCurves returns a full-length curve for each run of v that is done or has failed.
func (r *Results) padCurves(v Outcome) (curves [][]float64) {
	padding := sync.OnceValue(func() float64 { return r.minReward(v.Group) })
	for _, run := range v.Runs {
		if run.Done {
			curves = append(curves, run.Curve)
		} else if run.Failure != "" {
			curves = append(curves, slices.Concat(run.Curve, slices.Repeat([]float64{padding()}, v.pointCount()-len(run.Curve))))
		}
	}
	return curves
}

// minReward returns the minimum of all curves in a group, or 0 if they are empty.
func (r *Results) minReward(group string) float64 {
	minimum := math.Inf(1)
	for _, v := range r.Variants {
		for _, run := range v.Runs {
			if v.Group == group && len(run.Curve) > 0 {
				minimum = min(minimum, slices.Min(run.Curve))
			}
		}
	}
	if math.IsInf(minimum, 1) {
		return 0
	}
	return minimum
}

// Final returns a run's final reward, as [Summary] defines it, or NaN if the run is not done.
func (v *Outcome) Final(run Run) float64 {
	if !run.Done {
		return math.NaN()
	}
	return computeFinalReward(run.Curve)
}

func computeFinalReward(curve []float64) float64 {
	return stat.Mean(curve[len(curve)-max(1, min(10, len(curve)/2)):], nil)
}

// summarize takes the curves that [Results.padCurves] returns for v.
func (v *Outcome) summarize(curves [][]float64) Summary {
	var finalRewards, stepsTo90, durations []float64
	for _, curve := range curves {
		finalRewards = append(finalRewards, computeFinalReward(curve))
		if v.Optimal != 0 {
			stepsTo90 = append(stepsTo90, findThresholdStep(curve, subtractFraction(v.Optimal, 0.1)))
		}
	}
	solvedCount := 0
	for _, run := range v.Runs {
		if run.Done {
			durations = append(durations, run.Seconds)
			if v.Goal != nil && v.Final(run) >= *v.Goal {
				solvedCount++
			}
		}
	}
	s := Summary{
		Group: v.Group, Name: v.Name, Steps: v.Steps,
		Runs: len(v.Runs), Failed: v.failureCount(), Unfinished: len(v.Runs) - len(curves),
		Reward: computeQuartiles(finalRewards), Interval: bootstrapMedian(finalRewards),
		Solved: -1, SolvedInterval: Interval{math.NaN(), math.NaN()},
		StepsTo90: computeQuartiles(stepsTo90).Median, Seconds: computeQuartiles(durations).Median,
	}
	if v.Goal != nil {
		s.Solved, s.SolvedInterval = solvedCount, clopperPearsonInterval(solvedCount, len(curves))
	}
	return s
}

// subtractFraction lowers reward, which may be negative, by a fraction of its magnitude.
func subtractFraction(reward, fraction float64) float64 { return reward - fraction*math.Abs(reward) }

// findThresholdStep returns the first step at which curve reaches threshold, or +Inf.
func findThresholdStep(curve []float64, threshold float64) float64 {
	if i := slices.IndexFunc(curve, func(reward float64) bool { return reward >= threshold }); i >= 0 {
		return float64((i + 1) * lrm.RewardWindow)
	}
	return math.Inf(1)
}
