package qnet

import (
	"bytes"
	"encoding/gob"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// referenceNetwork is the update as the paper states it: separate dense networks on all
// inputs, a sum over the targets one by one, and Adam. It takes its gradients
// by central differences, which are exact for a piecewise quadratic loss.
type referenceNetwork struct {
	layout
	parameters, firstMoments, secondMoments [][]float64
	steps                                   float64
}

func newReferenceNetwork(n *network) *referenceNetwork {
	b := &referenceNetwork{layout: n.layout, parameters: plainParameters(n)}
	for _, p := range b.parameters {
		b.firstMoments, b.secondMoments = append(b.firstMoments, make([]float64, len(p))), append(b.secondMoments, make([]float64, len(p)))
	}
	return b
}

func plainParameters(n *network) (all [][]float64) {
	for i, p := range n.parameters {
		floats := tensorutil.Floats(p)
		if i == 0 {
			floats = n.plainFirstLayer()
		}
		all = append(all, nil)
		for _, x := range floats {
			all[i] = append(all[i], float64(x))
		}
	}
	return all
}

func (b *referenceNetwork) q(query qlearning.Query) []float64 {
	x, head := make([]float64, b.features+b.oneHot), query.State
	for i, entry := range query.Observation {
		x[i] = float64(entry)
	}
	if b.oneHot > 0 {
		x[b.features+query.State], head = 1, 0
	}
	layers, biases := b.parameters[:len(b.parameters)-1], b.parameters[len(b.parameters)-1]
	biases = biases[head*len(biases)/b.heads:]
	for i, w := range layers {
		units := len(w) / b.heads / len(x)
		y := slices.Clone(biases[:units])
		biases = biases[units:]
		for j := range y {
			for k := range x {
				y[j] += x[k] * w[(head*len(x)+k)*units+j]
			}
			if i+1 < len(layers) {
				y[j] = max(0, y[j])
			}
		}
		x = y
	}
	return x
}

func (b *referenceNetwork) loss(targets []qlearning.Target) (sum float64) {
	for _, t := range targets {
		valueError := b.q(t.Query)[t.Action] - float64(t.Value)
		sum += valueError * valueError / 2
	}
	return sum
}

func (b *referenceNetwork) fit(targets []qlearning.Target, rate float64) {
	const h = 1e-6
	for i, p := range b.parameters {
		for j, w := range p {
			p[j] = w + h
			above := b.loss(targets)
			p[j] = w - h
			gradient := (above - b.loss(targets)) / (2 * h)
			p[j] = w
			b.firstMoments[i][j] = 0.9*b.firstMoments[i][j] + 0.1*gradient
			b.secondMoments[i][j] = 0.999*b.secondMoments[i][j] + 0.001*gradient*gradient
		}
	}
	b.steps++
	for i, p := range b.parameters {
		for j := range p {
			mean, square := b.firstMoments[i][j]/(1-math.Pow(0.9, b.steps)), b.secondMoments[i][j]/(1-math.Pow(0.999, b.steps))
			p[j] -= rate * mean / (math.Sqrt(square) + 1e-8)
		}
	}
}

// Each observation distinguishes inputs that are equal or 0 in all earlier ones.
var refiningObservations = []lrm.Observation{
	{1, 1, 1, 1, 1, 0, 0, 0, 0, 0},
	{0, 0, 0, 0, 0, 1, 1, 1, 0, 0},
	{1, 1, 0, 0, 0, 1, 1, 1, 0, 0},
	{1, 0.5, 1, 1, 0, 0, 0, -2, 0, 0},
	{0, 0, 1, 1, 0, 1, 0, 0, 1, 0},
}

func TestFit_MatchesReference(t *testing.T) {
	settings := lrm.NetworkSettings{Layers: 4, Width: 6, Rate: 1e-3}
	for name, shape := range map[string]layout{
		"DQRM": {heads: 3, features: 10, actions: 2},
		"DDQN": {heads: 1, oneHot: 3, features: 10, actions: 2},
	} {
		t.Run(name, func(t *testing.T) {
			n := testkit.Must(newNetwork(nil, shape, settings, 1))
			reference, start, rng := newReferenceNetwork(n), plainParameters(n), rand.New(rand.NewPCG(1, 1))
			frozen := testkit.Must(n.Freeze())
			untrained := newReferenceNetwork(n)
			var queries []qlearning.Query
			for id, o := range refiningObservations {
				indexed := qlearning.IndexedObservation{ID: id, Observation: o}
				n.Notice(indexed)
				frozen.Notice(indexed)
				for u := range 3 {
					queries = append(queries, qlearning.Query{State: u, IndexedObservation: indexed})
				}
				for update := range 6 {
					targets := make([]qlearning.Target, 12) // some will repeat
					for i := range targets {
						targets[i] = qlearning.Target{Query: queries[rng.IntN(len(queries))], Action: rng.IntN(2), Value: 1 + rng.Float32()}
					}
					// Prefetch gets the targets, a subset, a superset, or is not called.
					if announced := [][]qlearning.Target{targets, targets[5:], append(newTargets(queries), targets...), nil}[update%4]; announced != nil {
						testkit.Must(0, n.Prefetch(announced, queries))
					}
					assertSameValues(t, frozen, untrained, queries)
					assertSameValues(t, n, reference, queries)
					testkit.Must(0, n.Fit(targets))
					reference.fit(targets, settings.Rate)
				}
				// Saving and loading must not change the result.
				var file bytes.Buffer
				testkit.Must(0, n.Save(gob.NewEncoder(&file)))
				n = testkit.Must(newNetwork(nil, shape, settings, 2))
				testkit.Must(0, n.Load(gob.NewDecoder(&file)))
			}

			maxChange := 0.0
			for i, p := range plainParameters(n) {
				for j, w := range p {
					if maxChange = max(maxChange, math.Abs(w-start[i][j])); math.Abs(w-reference.parameters[i][j]) > 2e-6 {
						t.Fatalf("parameter %d[%d] is %v, but %v in the reference", i, j, w, reference.parameters[i][j])
					}
				}
			}
			if maxChange < 0.02 {
				t.Errorf("no weight changed by more than %v, so the comparison shows little", maxChange)
			}
			assertSameValues(t, n, reference, queries)
			assertSameValues(t, frozen, untrained, queries)
		})
	}
}

func newTargets(queries []qlearning.Query) (targets []qlearning.Target) {
	for _, query := range queries {
		targets = append(targets, qlearning.Target{Query: query, Value: 1})
	}
	return targets
}

func TestNotice_ReusedIDInvalidatesOutput(t *testing.T) {
	n := testkit.Must(newNetwork(nil, layout{heads: 1, features: 10, actions: 2}, lrm.NetworkSettings{Layers: 1, Width: 6, Rate: 1e-3}, 1))
	reference := newReferenceNetwork(n)
	for _, o := range slices.Repeat(refiningObservations, 2) { // the second pass needs no new groups
		queries := []qlearning.Query{{Observation: o}}
		targets := newTargets(queries)
		n.Notice(queries[0].IndexedObservation)
		assertSameValues(t, n, reference, queries)
		testkit.Must(0, n.Fit(targets))
		reference.fit(targets, 1e-3)
		assertSameValues(t, n, reference, queries)
		testkit.Must(0, n.Prefetch(targets, nil)) // its result must not be used for the next observation
	}
}

func assertSameValues(t *testing.T, q qlearning.Values, reference *referenceNetwork, queries []qlearning.Query) {
	t.Helper()
	queries = slices.Repeat(queries, 2)
	values := testkit.Must(q.Values(queries))
	for i, query := range queries {
		for a, expected := range reference.q(query) {
			if got := float64(values[2*i+a]); math.Abs(got-expected) > 1e-5 {
				t.Errorf("q_%d(%v, %d) is %v, but %v in the reference", query.State, query.Observation, a, got, expected)
			}
		}
	}
}
