package train

import (
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/explorer"
	"github.com/lrm-go/rewardmachines/lrm/internal/quantizer"
)

// An exploration numbers the observations of a run, and decides when the explorer acts instead of the agent.
//
// After the warm-up the explorer takes turns of explorerTurnLength steps, and the agent continues
// from where it stops. It takes one whenever the agent stalls. It also takes one after a positive reward or
// an episode, in up to half of all steps, until it has seen a reward and taken [Settings.Exploration] more steps.
type exploration struct {
	cells          quantizer.Quantizer
	observationIDs []int32 // of the current episode
	explorer       *explorer.Explorer

	turnSteps int // that remain of the explorer's turn
	stepCount int // that the explorer has taken since startStep
	startStep int // the end of the warm-up or the first positive reward, whichever is later

	visited          map[cellState]bool // by the agent, in its current turn
	repeatCount      int                // its consecutive steps that were already in visited
	hasGain, hasLoss bool               // a positive and a negative reward have been seen
}

const explorerTurnLength = 100

type cellState struct{ cell, state int32 }

// maxObservationCount is the number of distinct observations beyond which similar ones share an ID.
const maxObservationCount = 4096

func newExploration(actionCount int) *exploration {
	return &exploration{explorer: explorer.New(actionCount), visited: map[cellState]bool{}}
}

// currentCell returns the ID of the episode's latest observation, and records it if that has not been done.
func (s *Session) currentCell() int32 {
	x := s.exploration
	if len(x.observationIDs) < len(s.episode.steps) {
		cell, _, newIDs := x.cells.Visit(s.episode.observation, maxObservationCount)
		if newIDs != nil {
			renumberObservations(x.observationIDs, newIDs)
			for _, trace := range s.run.Traces.List {
				renumberObservations(trace.ObservationIDs, newIDs)
			}
			x.explorer.Clear()
			s.publishObservations()
		}
		for len(x.observationIDs) < s.episode.stepCount() { // a checkpoint may lack them
			x.observationIDs = append(x.observationIDs, lrm.NoObservation)
		}
		x.observationIDs = append(x.observationIDs, int32(cell.ID))
	}
	return x.observationIDs[s.episode.stepCount()]
}

func renumberObservations(ids, newIDs []int32) {
	for i, id := range ids {
		if id != lrm.NoObservation {
			ids[i] = newIDs[id]
		}
	}
}

// publishObservations gives the traces the observations that their IDs refer to.
func (s *Session) publishObservations() {
	if s.run.Traces.Observations = nil; s.exploration.cells.IsExact() {
		s.run.Traces.Observations = s.exploration.cells.Cells()
	}
}

// isExploring reports whether the explorer selects the next action. After the warm-up it
// does so only for an agent that has action values, which can learn from another policy's steps.
func (s *Session) isExploring() bool {
	if s.config.Exploration == 0 || s.exploration == nil {
		return false
	}
	_, isOffPolicy := s.run.Agent.(lrm.ActionValuer)
	return s.isWarmingUp() || isOffPolicy && s.exploration.turnSteps > 0
}

// observeStep records the observation of the step just taken, and decides who takes the next.
func (s *Session) observeStep(e lrm.Experience) {
	x, nextCell := s.exploration, s.currentCell()
	if s.config.Exploration == 0 {
		return
	}
	if cell := x.observationIDs[s.episode.stepCount()-1]; cell != lrm.NoObservation {
		e.NextLabel = s.episode.filteredLabel
		x.explorer.Observe(cell, nextCell, e)
	}
	if s.isWarmingUp() || e.Reward > 0 && !x.hasGain {
		x.startStep, x.stepCount = s.run.Steps, 0
	}
	x.hasGain, x.hasLoss = x.hasGain || e.Reward > 0, x.hasLoss || e.Reward < 0
	hasBudget := x.stepCount < s.config.Exploration || !x.hasGain && !x.hasLoss
	isBehind := hasBudget && x.stepCount < (s.run.Steps-x.startStep)/2
	switch {
	case s.isWarmingUp():
	case x.turnSteps > 0:
		if x.turnSteps, x.stepCount = x.turnSteps-1, x.stepCount+1; e.Status != lrm.Running {
			x.startTurn(isBehind)
		}
	case e.Reward > 0 || e.Status != lrm.Running:
		x.startTurn(isBehind)
	case x.detectStall(cellState{nextCell, int32(e.NextState)}, s.config.Agent.DeadEnd):
		// If there have been only penalties, staying in one place may be optimal, so exploration is limited.
		x.startTurn(isBehind || x.hasGain || !x.hasLoss || x.stepCount < s.run.Steps/4)
		if s.config.isScheduled() {
			s.pendingCause = Stall
		}
	}
}

// detectStall records a step of the agent, and reports whether it is the last of limit repeats.
func (x *exploration) detectStall(visit cellState, limit int) bool {
	if !x.visited[visit] {
		x.visited[visit], x.repeatCount = true, 0
		return false
	}
	x.repeatCount++
	return x.repeatCount == limit
}

func (x *exploration) startTurn(isExplorer bool) {
	clear(x.visited)
	if x.turnSteps, x.repeatCount = 0, 0; isExplorer {
		x.turnSteps = explorerTurnLength
	}
}
