package counterfactual

import (
	"encoding/gob"
	"maps"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// storedOutcomes is part of saved agents. Gob matches fields by name, so a field may be added, but never renamed or retyped.
type storedOutcomes struct {
	Label                                         lrm.Label
	State                                         int
	Reward                                        float64
	HasVaryingReward, HasTerminated, HasContinued bool
}

// Save writes what the model has recorded, but not its machine.
func (m *Model) Save(to *gob.Encoder) error {
	var stored []storedOutcomes
	for _, l := range slices.SortedFunc(maps.Keys(m.columns), lrm.Label.Compare) {
		for u, e := range m.columns[l] {
			if e.hasOccurred() {
				stored = append(stored, storedOutcomes{l, u, e.reward, e.hasVaryingReward, e.hasTerminated, e.hasContinued})
			}
		}
	}
	return to.Encode(stored)
}

// Load restores what Save wrote into a new model of the same machine.
func (m *Model) Load(from *gob.Decoder) error {
	var stored []storedOutcomes
	if err := from.Decode(&stored); err != nil {
		return err
	}
	for _, s := range stored {
		if err := validate.InRange("a saved machine state", s.State, 0, m.machine.States()-1); err != nil {
			return err
		}
		m.lookupColumn(s.Label)[s.State].outcomes = outcomes{s.Reward, s.HasVaryingReward, s.HasTerminated, s.HasContinued}
	}
	return nil
}
