package qlearning

import (
	"encoding/gob"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A saved agent is a stream of gob messages, in this order: a storedPolicy, the
// algorithm's state and, once there is a machine, the storedStats and the function.
// Gob matches fields by name, so a field may be added, but never renamed or retyped.

type storedPolicy struct {
	Random *rand.PCG
	Age    int
}

type storedStats struct {
	State    int
	Label    lrm.Label
	Next     map[lrm.Label]int
	Readings int
	Reward   float64
}

// Encode writes the policy, and the stored form of an algorithm's state.
func (p *Policy) Encode(to *gob.Encoder, state any) error {
	err := errors.Join(to.Encode(storedPolicy{Random: p.Source, Age: p.StepCount}), to.Encode(state))
	if err != nil || p.Machine == nil {
		return err
	}
	return errors.Join(to.Encode(encodeStats(p.Machine.predictions.Stats())), p.Q.Save(to))
}

// Decode is the inverse of [Policy.Encode]. The machine is nil for an agent that was saved during the warm-up.
func (p *Policy) Decode(from *gob.Decoder, state any, m lrm.Automaton) error {
	stored := storedPolicy{Random: p.Source} // decoded in place, so RNG stays valid
	err := errors.Join(from.Decode(&stored), from.Decode(state))
	p.StepCount, p.snapshot = stored.Age, nil
	if err != nil || m == nil {
		return err
	}
	var stats []storedStats
	if err := from.Decode(&stats); err != nil {
		return err
	}
	p.Machine = newMachineCache(lrm.NewPredictions(m, decodeStats(stats)...), p.Task.MachinePays)
	if p.Q, err = p.newFunction(p.Task, m.States(), 0); err != nil {
		return err
	}
	return p.Q.Load(from)
}

// encodeStats writes one entry for each next label, which [lrm.NewPredictions] merges
// again. Gob writes a map in any order, and the same run must give the same file.
func encodeStats(stats []lrm.TransitionStats) (stored []storedStats) {
	for _, s := range stats {
		entry := storedStats{State: s.State, Label: s.Label, Readings: s.VisitCount, Reward: s.Reward}
		if len(s.Next) == 0 {
			stored = append(stored, entry)
		}
		for _, l := range slices.SortedFunc(maps.Keys(s.Next), lrm.Label.Compare) {
			entry.Next = map[lrm.Label]int{l: s.Next[l]}
			stored = append(stored, entry)
		}
	}
	return stored
}

func decodeStats(stored []storedStats) (stats []lrm.TransitionStats) {
	for _, s := range stored {
		stats = append(stats, lrm.TransitionStats{State: s.State, Label: s.Label, Next: s.Next, VisitCount: s.Readings, Reward: s.Reward})
	}
	return stats
}
