package dqn

import "github.com/lrm-go/rewardmachines/lrm/qlearning"

// A targetNetwork is q⁻. It is constant between two syncs, so each of its values is computed at most once.
type targetNetwork struct {
	q               qlearning.Values
	states, actions int

	cache    []float32 // by observation ID, state and action
	isCached []bool    // by observation ID and state
	// precomputed is empty, or has every value of cache. A new observation empties it: that can
	// change how the function rounds, and a value must be the one that it gives when first needed.
	precomputed []float32
	misses      []qlearning.Query // reused between calls
}

func (t *targetNetwork) reset(q qlearning.Values) {
	clear(t.isCached)
	t.q, t.precomputed = q, t.precomputed[:0]
}

func (t *targetNetwork) addObservation(o qlearning.IndexedObservation) {
	t.q.Notice(o)
	t.isCached = qlearning.Extend(t.isCached, (o.ID+1)*t.states)
	t.cache = qlearning.Extend(t.cache, len(t.isCached)*t.actions)
	clear(t.isCached[o.ID*t.states:][:t.states])
	t.precomputed = t.precomputed[:0]
}

func (t *targetNetwork) index(q qlearning.Query) int { return q.ID*t.states + q.State }

// cachedValue returns a value of a query that cacheValues has seen.
func (t *targetNetwork) cachedValue(q qlearning.Query, action int) float32 {
	return t.cache[t.index(q)*t.actions+action]
}

func (t *targetNetwork) cacheValues(queries []qlearning.Query) error {
	t.misses = t.misses[:0]
	for _, query := range queries {
		i := t.index(query)
		switch {
		case t.isCached[i]:
		case len(t.precomputed) > 0:
			copy(t.cache[i*t.actions:], t.precomputed[i*t.actions:][:t.actions])
		default:
			t.misses = append(t.misses, query)
		}
		t.isCached[i] = true
	}
	return t.evaluateMisses(t.cache)
}

func (t *targetNetwork) precomputeValues(observations *qlearning.ObservationIndex) error {
	t.misses = t.misses[:0]
	for i := range t.isCached {
		if o := observations.At(i / t.states); o.Observation != nil {
			t.misses = append(t.misses, qlearning.Query{State: i % t.states, IndexedObservation: o})
		}
	}
	t.precomputed = qlearning.Extend(t.precomputed, len(t.cache))
	return t.evaluateMisses(t.precomputed)
}

// evaluateMisses writes the values of misses into an array by observation ID, state and action.
func (t *targetNetwork) evaluateMisses(into []float32) error {
	values, err := qlearning.Evaluate(t.q, t.misses)
	if err != nil {
		return err
	}
	for i, query := range t.misses {
		copy(into[t.index(query)*t.actions:], values[i*t.actions:][:t.actions])
	}
	return nil
}
