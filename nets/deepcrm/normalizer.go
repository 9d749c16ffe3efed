package deepcrm

import (
	"math"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A normalizer standardises each entry of an observation, so that the network's inputs do not depend on their units.
type normalizer struct {
	count              float64
	means, squaredSums []float64 // by entry; squaredSums are those of the deviations from the mean
	offsets, factors   []float32 // the transform, as of the last call of updateTransform
}

const (
	inputDeviation = 0.7 // the standard deviation of an input
	maxInput       = 5 * inputDeviation
)

func newNormalizer(featureCount int) normalizer {
	return normalizer{
		means: make([]float64, featureCount), squaredSums: make([]float64, featureCount),
		offsets: make([]float32, featureCount), factors: make([]float32, featureCount),
	}
}

// addObservation updates the statistics by Welford's algorithm.
func (n *normalizer) addObservation(o lrm.Observation) {
	n.count++
	for i, x := range o {
		difference := float64(x) - n.means[i]
		n.means[i] += difference / n.count
		n.squaredSums[i] += difference * (float64(x) - n.means[i])
	}
}

// updateTransform makes normalize use the current statistics. An entry that has never varied becomes 0.
func (n *normalizer) updateTransform() {
	for i, sum := range n.squaredSums {
		if sum > 0 {
			n.offsets[i], n.factors[i] = float32(n.means[i]), float32(min(inputDeviation*math.Sqrt(n.count/sum), math.MaxFloat32))
		}
	}
}

// normalize writes the transformed entries of o to inputs, clipped to ±maxInput.
func (n *normalizer) normalize(inputs []float32, o lrm.Observation) {
	for i, x := range o {
		inputs[i] = max(-maxInput, min((x-n.offsets[i])*n.factors[i], maxInput))
	}
}
