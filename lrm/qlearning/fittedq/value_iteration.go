package fittedq

import (
	"slices"

	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// optimisticPrior gives an action that has too few visits the largest reward, undiscounted.
func (a *agent) optimisticPrior() prior {
	if a.Task.Settings.Optimism == 0 {
		return prior{minVisits: 1}
	}
	return prior{float32(a.Task.Settings.Optimism), 1}
}

// plannedEpsilon is the ε of the policy whose values are planned.
func (a *agent) plannedEpsilon() float32 {
	if a.Task.Settings.Cautious {
		return float32(a.Task.Settings.Epsilon)
	}
	return 0
}

// extendModel makes room for the cells that are new.
func (a *agent) extendModel() {
	a.outcomes = qlearning.Extend(a.outcomes, len(a.cells.Cells())*a.Task.Actions)
	for len(a.optimisticValues) < len(a.cells.Cells())*a.Machine.States {
		a.optimisticValues = append(a.optimisticValues, a.optimisticPrior().value)
	}
}

// The interval between two plans grows with the policy's age, and with their cost, so that the cost per step is bounded.
const (
	backupsPerStep  = 500
	buildSweepCount = 10 // building the backups costs about as much as this many sweeps
)

// planOptimistically solves for the values with which the agent acts during training.
func (a *agent) planOptimistically() {
	a.extendModel()
	a.buildBackups(&a.planner, a.optimisticPrior())
	sweepCount := a.runValueIteration(&a.planner, a.optimisticValues, a.plannedEpsilon())
	a.nextPlanStep = a.StepCount + max(a.Task.Settings.SyncEvery, a.StepCount/16, len(a.planner.backups)*(buildSweepCount+sweepCount)/backupsPerStep)
}

// backUpNode updates the optimistic value of one node from the latest counts, and returns its best action.
// That is real-time dynamic programming: it keeps the agent from repeating an action until the next plan.
func (a *agent) backUpNode(node int) (action int) {
	a.extendModel()
	a.planner.clearBackups()
	a.selectSharedActions(&a.planner, node/a.Machine.States)
	a.appendNode(&a.planner, node, a.optimisticPrior())
	var buffer [16]float32
	q := a.planner.appendActionValues(buffer[:0], a.planner.backups, a.optimisticValues)
	a.optimisticValues[node] = stateValue(q, a.plannedEpsilon())
	return qlearning.Argmax(q)
}

// A greedyPlan holds the action values without optimism.
type greedyPlan struct {
	nodes  []int32   // ascending
	values []float32 // by index in nodes, and action
}

// greedyCaution scales the ε of the greedy plan. The rest breaks ties away from penalties, and lengthens few paths.
const greedyCaution = 0.1

// planGreedily returns the plan for the current model. An action that was never tried has the value of the largest penalty.
func (a *agent) planGreedily() *greedyPlan {
	if a.greedy == nil {
		var p planner
		a.buildBackups(&p, prior{minVisits: 1, value: -1})
		values := make([]float32, len(a.cells.Cells())*a.Machine.States)
		a.runValueIteration(&p, values, a.plannedEpsilon()*greedyCaution)
		a.greedy = &greedyPlan{p.nodes, p.appendActionValues(nil, p.backups, values)}
	}
	return a.greedy
}

// lookupValues returns the action values of a node, or nil if it has none.
func (g *greedyPlan) lookupValues(node int) []float32 {
	i, found := slices.BinarySearch(g.nodes, int32(node))
	if !found {
		return nil
	}
	actions := len(g.values) / len(g.nodes)
	return g.values[i*actions:][:actions]
}

// convergenceTolerance is the relative change below which a value has converged.
const convergenceTolerance = 5e-4

// runValueIteration updates the values of p's nodes in place, in alternating
// directions, until they converge or for Lookahead sweeps. It returns the number of sweeps.
func (a *agent) runValueIteration(p *planner, values []float32, epsilon float32) (sweepCount int) {
	actions, q := a.Task.Actions, []float32(nil)
	for hasChanged := true; hasChanged && sweepCount < a.Task.Settings.Lookahead; sweepCount++ {
		hasChanged = false
		for i := range p.nodes {
			if sweepCount%2 == 0 {
				i = len(p.nodes) - 1 - i
			}
			q = p.appendActionValues(q[:0], p.backups[i*actions:][:actions], values)
			previous, value := values[p.nodes[i]], stateValue(q, epsilon)
			values[p.nodes[i]] = value
			hasChanged = hasChanged || max(value-previous, previous-value) > convergenceTolerance*max(value, -value, 1e-6)
		}
	}
	return sweepCount
}

func (p *planner) appendActionValues(q []float32, backups []backup, values []float32) []float32 {
	for _, b := range backups {
		for _, s := range p.successors[b.start:b.end] {
			b.reward += s.weight * values[s.node]
		}
		q = append(q, b.reward)
	}
	return q
}

// stateValue is the expected value of an ε-greedy action on q.
func stateValue(q []float32, epsilon float32) float32 {
	best, sum := q[0], float32(0)
	for _, value := range q {
		if sum += value; value > best {
			best = value
		}
	}
	return (1-epsilon)*best + epsilon*sum/float32(len(q))
}
