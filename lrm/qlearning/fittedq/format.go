package fittedq

import (
	"encoding/gob"
	"io"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/quantizer"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// A saved agent is what [qlearning.Policy.Encode] writes around a storedState.
// Gob matches fields by name, so a field may be added, but never renamed or retyped.

type storedState struct {
	Cells     quantizer.Stored
	Labels    storedLabels
	Steps     []step
	Open      bool
	Scale     float32
	Due, Calm int

	// These are absent from the agents of the first release.
	Values       []float32
	NextPlanStep int
	UsesModel    bool
}

type storedLabels struct{ List []lrm.Label }

// storedStep also defines [step], since converting a million steps would slow loading down.
type storedStep struct {
	Cell, Label, Action int32
	Reward              float32
	Terminal            bool
}

func (a *agent) Save(w io.Writer) error {
	stored := storedState{
		Cells: a.cells.Encode(), Labels: storedLabels{List: a.rawLabels.Labels}, Steps: a.steps,
		Open: a.episodeActive, Scale: a.maxReward, Due: a.nextFitStep, Calm: a.convergedFitCount,
		Values: a.optimisticValues, NextPlanStep: a.nextPlanStep, UsesModel: a.usesModel,
	}
	return a.Encode(gob.NewEncoder(w), &stored)
}

func (a *agent) Load(r io.Reader, m lrm.Automaton) error {
	var stored storedState
	if err := a.Decode(gob.NewDecoder(r), &stored, m); err != nil {
		return err
	}
	a.agentState = agentState{
		cells: stored.Cells.Decode(), rawLabels: qlearning.LabelIndex{Labels: stored.Labels.List}, steps: stored.Steps,
		episodeActive: stored.Open, maxReward: stored.Scale, nextFitStep: stored.Due, convergedFitCount: stored.Calm,
		optimisticValues: stored.Values, nextPlanStep: stored.NextPlanStep, usesModel: stored.UsesModel,
	}
	a.rebuildModel()
	return nil
}
