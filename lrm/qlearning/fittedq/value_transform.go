package fittedq

import (
	"math"

	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// A valueTransform maps the action values of one observation to regression
// targets whose order survives a network's approximation error. It applies asinh,
// and then enlarges the gap between the best action and each other.
type valueTransform struct {
	squash    bool
	advantage float32
}

func (a *agent) transform() valueTransform {
	return valueTransform{a.Task.Settings.Squash, float32(a.Task.Settings.Advantage)}
}

const (
	// maxActionGap is the most that is added to the gap between two actions.
	maxActionGap = 0.3
	// asinhScale is the value, in units of the largest reward, above which the transform is logarithmic.
	asinhScale = 0.01
	// maxEncodedValue clips the input of sinh, which would amplify a wrong prediction. No task has a larger value.
	maxEncodedValue = 2.5
)

// asinhNorm normalises the transform so that it maps 1 to 1.
var asinhNorm = math.Asinh(1 / asinhScale)

func (t valueTransform) encode(q []float32) {
	if t.squash {
		for a, value := range q {
			q[a] = float32(math.Asinh(float64(value)/asinhScale) / asinhNorm)
		}
	}
	best := q[qlearning.Argmax(q)]
	for a := range q {
		q[a] -= min((t.advantage-1)*(best-q[a]), maxActionGap)
	}
}

func (t valueTransform) decode(q []float32) {
	best := q[qlearning.Argmax(q)]
	for a := range q {
		q[a] += min((1-1/t.advantage)*(best-q[a]), maxActionGap)
	}
	if t.squash {
		for a, value := range q {
			q[a] = float32(asinhScale * math.Sinh(asinhNorm*min(max(float64(value), -maxEncodedValue), maxEncodedValue)))
		}
	}
}
