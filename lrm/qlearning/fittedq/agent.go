// Package fittedq is the Default preset's Q-learning algorithm: value iteration
// on a model that is counted from experience, and a function fitted to the result.
//
// The agent quantizes observations into cells and counts the outcomes of each action
// in each cell (model.go). Those counts define Bellman backups (backups.go), which it
// solves twice (value_iteration.go): with optimism, to act during training, and
// without, for its greedy policy. The function (fit.go) extends that policy to observations
// that the model lacks. The agent keeps its steps when the machine changes, and counts them again.
package fittedq

import (
	"math"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/quantizer"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

type agent struct {
	*qlearning.Policy
	agentState
	model

	planner planner
	greedy  *greedyPlan        // nil if the model has changed since it was computed
	batch   []qlearning.Target // reused between updates
}

// agentState is what a saved agent holds besides its policy.
type agentState struct {
	cells         quantizer.Quantizer
	rawLabels     qlearning.LabelIndex
	steps         []step
	episodeActive bool    // the episode of the last step has not ended
	maxReward     float32 // the largest absolute reward; values are in units of it

	optimisticValues []float32 // by node
	nextPlanStep     int       // when they are next solved
	// nextFitStep is the step of the next fit. The interval doubles, up to 8 times,
	// with each consecutive fit whose errors are all within Tolerance.
	nextFitStep, convergedFitCount int
	// usesModel is false only in an agent that was saved with no plan, whose values are its function's.
	usesModel bool
}

// New returns an ε-greedy agent that trains the functions that newFunction makes.
func New(task lrm.Task, sharing qlearning.Sharing, newFunction qlearning.FunctionFactory) (lrm.Agent, error) {
	policy, err := qlearning.NewPolicy(task, sharing, newFunction)
	if err == nil {
		err = task.Settings.FittedQSettings.Validate()
	}
	if err != nil {
		return nil, err
	}
	return &agent{Policy: policy}, nil
}

// Adopt ignores the traces. The agent has stored all their steps and more, and estimates N and δr from those.
func (a *agent) Adopt(m lrm.Automaton, _ *lrm.Traces) error {
	if err := a.Reset(m, new(lrm.Traces)); err != nil {
		return err
	}
	for id, o := range a.cells.Cells() {
		if o != nil {
			a.Notice(a.cells.At(id))
		}
	}
	a.episodeActive, a.optimisticValues, a.usesModel = false, nil, true
	a.nextFitStep, a.convergedFitCount = 0, 0
	a.rebuildModel()
	a.planOptimistically()
	return nil
}

func (a *agent) Act(o lrm.Observation, u int) (int, error) {
	cell := int(a.currentCell(o))
	if a.ShouldExplore() {
		return a.SampleAction(), nil
	}
	return a.backUpNode(cell*a.Machine.States + u), nil
}

func (a *agent) Learn(e lrm.Experience) error {
	a.currentCell(e.Observation)
	a.steps[len(a.steps)-1].Label = a.rawLabels.Intern(e.Label) // only the first step of an episode lacks it
	to := step{a.visitCell(e.NextObservation), a.rawLabels.Intern(e.NextLabel), int32(e.Action), float32(e.Reward), a.Machine.IsEnvTerminal(e)}
	from := a.steps[len(a.steps)-1]
	a.steps, a.episodeActive = append(a.steps, to), e.Status == lrm.Running
	a.maxReward, a.greedy, a.usesModel = max(a.maxReward, float32(math.Abs(e.Reward))), nil, true
	if a.Machine != nil {
		a.countStep(from, to)
	}
	if !a.episodeActive && len(a.steps) > a.Task.Settings.Buffer {
		a.evictEpisodes()
	}
	if a.Machine == nil {
		return nil
	}
	if a.StepCount++; a.StepCount < a.Task.Settings.RandomSteps {
		return nil
	}
	if a.StepCount >= a.nextPlanStep {
		a.planOptimistically()
	}
	if a.StepCount >= a.nextFitStep {
		return a.fitFunction()
	}
	return nil
}

// currentCell returns the cell of the last step. If no episode is active, it starts one at o.
func (a *agent) currentCell(o lrm.Observation) int32 {
	if !a.episodeActive {
		a.episodeActive = true
		cell := a.visitCell(o)
		a.steps = append(a.steps, step{Cell: cell, Action: lrm.NoAction})
	}
	return a.steps[len(a.steps)-1].Cell
}

// visitCell returns the cell of an observation, and counts the steps again if cells have merged.
func (a *agent) visitCell(o lrm.Observation) int32 {
	cell, created, newIDs := a.cells.Visit(o, a.Task.Settings.Cells)
	if newIDs != nil {
		for i := range a.steps {
			if id := &a.steps[i].Cell; *id != quantizer.Evicted {
				*id = newIDs[*id]
			}
		}
		a.optimisticValues, a.nextPlanStep = nil, 0
		a.rebuildModel()
	}
	if created && a.Machine != nil {
		a.Notice(cell)
	}
	return int32(cell.ID)
}

// Values returns the planned values where the model has them, and otherwise the function's.
func (a *agent) Values(o lrm.Observation, u int) ([]float64, error) {
	if err := a.CheckQuery(o, u); err != nil {
		return nil, err
	}
	if cell, found := a.cells.Find(o); found && a.usesModel {
		if values := a.planGreedily().lookupValues(cell.ID*a.Machine.States + u); values != nil {
			return qlearning.Scale(values, a.rewardScale()), nil
		}
	}
	values, err := a.ActionValues(o, u, a.cells.Find)
	if err != nil {
		return nil, err
	}
	a.transform().decode(values)
	return qlearning.Scale(values, a.rewardScale()), nil
}

func (a *agent) rewardScale() float32 {
	if a.maxReward == 0 {
		return 1
	}
	return a.maxReward
}
