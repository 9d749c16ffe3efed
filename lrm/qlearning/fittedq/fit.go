package fittedq

import (
	"slices"

	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// A regression holds the planned values as targets for the function.
type regression struct {
	queries     []qlearning.Query // ordered by cell
	cellOffsets []int             // where the queries of each cell start, and then their end
	targets     []float32         // by query and action
}

// fitFunction takes up to Updates gradient steps toward the greedy plan.
func (a *agent) fitFunction() error {
	settings, r := &a.Task.Settings, a.buildRegression()
	values, err := qlearning.Evaluate(a.Q, r.queries)
	if err != nil {
		return err
	}
	priorities, inaccurateCount := a.computePriorities(r, values)
	if a.convergedFitCount++; inaccurateCount > 0 {
		a.convergedFitCount = 0
	}
	// The plan settles, so the interval grows with the policy's age. It also bounds the cost per step.
	a.nextFitStep = a.StepCount + max(settings.SyncEvery<<min(a.convergedFitCount, 3), a.StepCount/2, len(r.queries))
	for range min(settings.Updates, 2*inaccurateCount) {
		if err := a.Fit(a.sampleBatch(r, priorities)); err != nil {
			return err
		}
	}
	return nil
}

func (a *agent) buildRegression() *regression {
	plan := a.planGreedily()
	r := &regression{targets: slices.Clone(plan.values)}
	for i, node := range plan.nodes {
		cell := int(node) / a.Machine.States
		if i == 0 || r.queries[i-1].ID != cell {
			r.cellOffsets = append(r.cellOffsets, i)
		}
		r.queries = append(r.queries, qlearning.Query{State: int(node) % a.Machine.States, IndexedObservation: a.cells.At(cell)})
	}
	r.cellOffsets = append(r.cellOffsets, len(r.queries))
	for q := range slices.Chunk(r.targets, a.Task.Actions) {
		a.transform().encode(q)
	}
	return r
}

// computePriorities compares the function's values with the targets. It returns
// the cumulative sum of the cells' priorities, and the number of cells where the
// greedy action or its value is not within Tolerance.
func (a *agent) computePriorities(r *regression, values []float32) (priorities []float32, inaccurateCount int) {
	const minPriority = 0.01 // so that every cell can be sampled
	actions, tolerance := a.Task.Actions, float32(a.Task.Settings.Tolerance)
	sum := float32(0)
	for cell, end := range r.cellOffsets[1:] {
		maxError, accurate := float32(0), true
		for i := r.cellOffsets[cell]; i < end; i++ {
			q, targets := values[i*actions:][:actions], r.targets[i*actions:][:actions]
			for action, target := range targets {
				maxError = max(maxError, q[action]-target, target-q[action])
			}
			greedy, best := qlearning.Argmax(q), targets[qlearning.Argmax(targets)]
			accurate = accurate && best-targets[greedy] < tolerance && max(q[greedy]-best, best-q[greedy]) < 2*tolerance
		}
		if !accurate {
			inaccurateCount++
		}
		sum += maxError + minPriority
		priorities = append(priorities, sum)
	}
	return priorities, inaccurateCount
}

// sampleBatch samples cells in proportion to their priority, and returns the targets of all their states and actions.
func (a *agent) sampleBatch(r *regression, priorities []float32) []qlearning.Target {
	actions := a.Task.Actions
	a.batch = a.batch[:0]
	for range a.Task.Settings.Batch {
		cell, _ := slices.BinarySearch(priorities, a.RNG.Float32()*priorities[len(priorities)-1])
		for i := r.cellOffsets[cell]; i < r.cellOffsets[cell+1]; i++ {
			for action, target := range r.targets[i*actions:][:actions] {
				a.batch = append(a.batch, qlearning.Target{Query: r.queries[i], Action: action, Value: target})
			}
		}
	}
	return a.batch
}
