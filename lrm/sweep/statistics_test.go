package sweep

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestClopperPearsonInterval_PublishedValues(t *testing.T) {
	for successes, expected := range map[int]Interval{0: {0, 0.3085}, 5: {0.1871, 0.8129}, 9: {0.5550, 0.9975}, 10: {0.6915, 1}} {
		if got := clopperPearsonInterval(successes, 10); math.Abs(got.Low-expected.Low)+math.Abs(got.High-expected.High) > 2e-4 {
			t.Errorf("%d of 10 gives %v, expected %v", successes, got, expected)
		}
	}
}

func TestBootstrapMedian_Coverage(t *testing.T) {
	rng, coveredCount := rand.New(rand.NewPCG(1, 1)), 0
	for range 200 {
		sample := make([]float64, 15)
		for i := range sample {
			sample[i] = rng.ExpFloat64()
		}
		if interval := bootstrapMedian(sample); interval.Low <= math.Ln2 && math.Ln2 <= interval.High {
			coveredCount++
		}
	}
	if coveredCount < 178 || coveredCount > 197 {
		t.Errorf("%d of 200 intervals cover the true median", coveredCount)
	}
}
