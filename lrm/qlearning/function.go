package qlearning

import (
	"encoding/gob"
	"errors"
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// An IndexedObservation is a distinct observation with its ID. IDs count from 0,
// and the ID of a removed observation is reused.
type IndexedObservation struct {
	ID          int
	Observation lrm.Observation
	Frames      FrameStack // replaces Observation in the queries of a frame-stacking agent
}

// A Query asks for the values of all actions at an observation, in a machine state.
type Query struct {
	State int
	IndexedObservation
}

// A Target is the regression target for the value of one action.
type Target struct {
	Query
	Action int
	Value  float32
}

// Values evaluates q_u(o, ·).
type Values interface {
	// Notice must be called for each new observation, before any query about it.
	Notice(o IndexedObservation)
	// Values returns one value for each action of each query, valid until the next call.
	Values(queries []Query) ([]float32, error)
	// Save writes the state, and Load restores it in place.
	Save(to *gob.Encoder) error
	Load(from *gob.Decoder) error
}

// A Function is a trainable Q-function.
type Function interface {
	Values
	// Fit takes one gradient step on the loss ½ Σ (q − target)².
	Fit(targets []Target) error
	// Freeze returns a copy that later steps do not change.
	Freeze() (Values, error)
}

// A Prefetcher is a [Function] that is faster if it is told the next calls in advance.
type Prefetcher interface {
	// Prefetch announces that Values will probably get these queries, and Fit
	// then targets at these observations. It changes no result.
	Prefetch(targets []Target, queries []Query) error
}

// A TargetOwner is a [Function] that holds its target network itself, such as on a GPU.
type TargetOwner interface {
	// SyncTarget copies the function to its target network, and returns that. It is called
	// directly after Fit, or before the first query. The target network answers only
	// queries that the function has just answered.
	SyncTarget() Values
}

// A FunctionFactory makes an untrained function for a machine with the given number of states.
type FunctionFactory func(task lrm.Task, states int, seed uint64) (Function, error)

// Evaluate calls [Values.Values], and returns an error if a value is not finite.
func Evaluate(q Values, queries []Query) ([]float32, error) {
	values, err := q.Values(queries)
	if slices.ContainsFunc(values, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }) {
		return nil, errors.New("a Q-value is NaN or infinite: learning has diverged, so lower Rate, or scale the observations or rewards down")
	}
	return values, err
}

// Argmax returns the index of the first maximum.
func Argmax(values []float32) int {
	best := 0
	for a, v := range values {
		if v > values[best] {
			best = a
		}
	}
	return best
}

// Scale returns the values times factor, in the form that [lrm.ActionValuer] returns.
func Scale(values []float32, factor float32) (scaled []float64) {
	for _, value := range values {
		scaled = append(scaled, float64(value*factor))
	}
	return scaled
}
