package sweep

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Quartiles are interpolated linearly between the sorted values.
type Quartiles struct{ Min, Lower, Median, Upper float64 }

// An Interval is a confidence interval.
type Interval struct{ Low, High float64 }

func computeQuartiles(values []float64) Quartiles {
	sorted := slices.Sorted(slices.Values(values))
	return Quartiles{quantile(sorted, 0), quantile(sorted, 0.25), quantile(sorted, 0.5), quantile(sorted, 0.75)}
}

// quantile interpolates as spreadsheets and NumPy do. Gonum's median of two values is the lower one.
func quantile(sorted []float64, p float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	whole, fraction := math.Modf(p * float64(len(sorted)-1))
	i := int(whole)
	if fraction == 0 || sorted[i] == sorted[i+1] { // the difference of two infinities would be NaN
		return sorted[i]
	}
	return sorted[i] + fraction*(sorted[i+1]-sorted[i])
}

// bootstrapMedian returns the 95% percentile interval of the median, or NaN for fewer than two values.
func bootstrapMedian(values []float64) Interval {
	if len(values) < 2 {
		return Interval{math.NaN(), math.NaN()}
	}
	const resampleCount = 2000
	rng, sorted := rand.New(rand.NewPCG(0, 0)), slices.Sorted(slices.Values(values))
	medians, resample := make([]float64, resampleCount), make([]float64, len(values))
	for i := range medians {
		for j := range resample {
			resample[j] = sorted[rng.IntN(len(sorted))]
		}
		slices.Sort(resample)
		medians[i] = quantile(resample, 0.5)
	}
	slices.Sort(medians)
	return Interval{quantile(medians, 0.025), quantile(medians, 0.975)}
}

// clopperPearsonInterval returns the exact 95% interval of a binomial proportion.
func clopperPearsonInterval(successes, trials int) Interval {
	interval := Interval{0, 1}
	if successes > 0 {
		interval.Low = distuv.Beta{Alpha: float64(successes), Beta: float64(trials - successes + 1)}.Quantile(0.025)
	}
	if successes < trials {
		interval.High = distuv.Beta{Alpha: float64(successes + 1), Beta: float64(trials - successes)}.Quantile(0.975)
	}
	return interval
}
