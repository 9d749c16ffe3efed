package quantizer

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// quantizeSamples adds n sampled observations to a quantizer with at most limit cells.
func quantizeSamples(limit, n int, sample func() lrm.Observation) *Quantizer {
	q := new(Quantizer)
	for range n {
		if q.centroids.Len() >= limit {
			q.compactClusters(limit / 2)
		}
		q.add(sample())
	}
	return q
}

func TestQuantizer_ClustersNoisyObservations(t *testing.T) {
	for _, sigma := range []float64{0.001, 0.03, 0.1} {
		rng := rand.New(rand.NewPCG(1, 1))
		q := quantizeSamples(512, 10_000, func() lrm.Observation {
			o := make(lrm.Observation, 40)
			o[rng.IntN(len(o))] = 1
			for i := range o {
				o[i] += float32(sigma * rng.NormFloat64())
			}
			return o
		})
		sources := map[int]bool{}
		for _, id := range q.sortByVisits()[:min(40, q.centroids.Len())] {
			centroid := q.centroids.Observations[id]
			if math.Abs(float64(slices.Max(centroid))-1) < sigma {
				sources[qlearning.Argmax(centroid)] = true
			}
		}
		if len(sources) != 40 || q.centroids.Len() > 42 {
			t.Errorf("σ = %v: %d cells, which find %d of 40 sources", sigma, q.centroids.Len(), len(sources))
		}
	}
}

func TestQuantizer_TilesContinuousSpace(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	q := quantizeSamples(4096, 20_000, func() lrm.Observation { return lrm.Observation{100 * rng.Float32(), 100 * rng.Float32()} })
	if n := q.centroids.Len(); n < 200 || n > 2048 || q.radius > 5 {
		t.Errorf("%d cells with a radius of %v", n, q.radius)
	}
}

func TestQuantizer_EvictsButNeverMergesBinaryObservations(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	common := make(lrm.Observation, 12)
	q := quantizeSamples(64, 5000, func() lrm.Observation {
		o := slices.Clone(common)
		for i := range len(o) * rng.IntN(2) {
			o[i] = float32(rng.IntN(2))
		}
		return o
	})
	if cell, found := q.Find(common); !found || q.visitCounts[cell.ID] < 2400 || q.radius != 0 || len(q.centroids.Observations) > 64 {
		t.Errorf("%d cells, radius %v, the common one found: %v", len(q.centroids.Observations), q.radius, found)
	}
}
