package rmtabular

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// A saved agent is a storedAgent and then, once there is a machine, its model.
// Gob matches fields by name, so a field may be added, but never renamed or retyped.

type storedAgent struct {
	Algorithm    string
	Shaping      bool
	Random       *rand.PCG
	Observations [][]float32
	Rows         [][]float64
	Controller   storedController
}

// storedController is the part that only HRM has.
type storedController struct {
	Frequencies []float64
	Active      *storedOption
}

type storedOption struct {
	Index, StartObservationID int
	Reward, Discount          float64
}

var errCorrupt = errors.New("the saved tables do not fit the task and the machine")

func (l *learner) save(w io.Writer, controller storedController) error {
	to := gob.NewEncoder(w)
	err := to.Encode(storedAgent{string(l.algorithm), l.settings.Shaping, l.source, l.observations.Observations, l.rows, controller})
	if err != nil || l.machine == nil {
		return err
	}
	return l.model.Save(to)
}

// load restores the learner of agent. m is nil for an agent that was saved during a warm-up.
func (l *learner) load(r io.Reader, agent lrm.Agent, m lrm.Automaton) (storedController, error) {
	from, stored := gob.NewDecoder(r), storedAgent{Random: l.source} // decoded in place, so l.rng stays valid
	if err := from.Decode(&stored); err != nil {
		return storedController{}, err
	}
	if stored.Algorithm != string(l.algorithm) || stored.Shaping != l.settings.Shaping {
		return storedController{}, fmt.Errorf("the saved agent is %q with Shaping %t, but the factory makes %q with Shaping %t",
			stored.Algorithm, stored.Shaping, l.algorithm, l.settings.Shaping)
	}
	if m == nil {
		return storedController{}, nil
	}
	if err := agent.Adopt(m, nil); err != nil {
		return storedController{}, err
	}
	if len(stored.Rows) != len(stored.Observations) || !allHaveLength(stored.Rows, len(l.initialRow)) || !allHaveLength(stored.Observations, l.task.Features) {
		return storedController{}, errCorrupt
	}
	l.observations, l.rows = qlearning.ObservationIndex{Observations: stored.Observations}, stored.Rows
	return stored.Controller, l.model.Load(from)
}

func allHaveLength[T any](rows [][]T, length int) bool {
	return !slices.ContainsFunc(rows, func(row []T) bool { return len(row) != length })
}

func (a *qAgent) Save(w io.Writer) error { return a.save(w, storedController{}) }

func (a *qAgent) Load(r io.Reader, m lrm.Automaton) error {
	_, err := a.load(r, a, m)
	return err
}

func (a *hrmAgent) Save(w io.Writer) error {
	stored := storedController{Frequencies: a.frequencies}
	if o := a.active; o != nil {
		stored.Active = &storedOption{o.index, o.startObservationID, o.reward, o.discount}
	}
	return a.save(w, stored)
}

func (a *hrmAgent) Load(r io.Reader, m lrm.Automaton) error {
	stored, err := a.load(r, a, m)
	if err != nil {
		return err
	}
	if len(stored.Frequencies) != len(a.options) {
		return errCorrupt
	}
	a.frequencies = stored.Frequencies
	if o := stored.Active; o != nil {
		if min(o.Index, o.StartObservationID) < 0 || o.Index >= len(a.options) || o.StartObservationID >= len(a.rows) {
			return errCorrupt
		}
		a.active = &activeOption{o.Index, o.StartObservationID, o.Reward, o.Discount}
	}
	return nil
}
