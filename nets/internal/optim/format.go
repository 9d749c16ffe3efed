package optim

import "github.com/lrm-go/rewardmachines/nets/internal/tensorutil"

// StoredState is a [State] in a saved agent. Gob matches fields by name, so a
// field may be added, but never renamed or retyped.
type StoredState struct {
	Steps   int64
	Moments []tensorutil.Stored
}

// Encode returns the stored form of the state.
func (s State) Encode() StoredState {
	return StoredState{Steps: s.StepCount, Moments: tensorutil.Encode(s.Moments)}
}

// Decode is the inverse of [State.Encode].
func (s StoredState) Decode() State {
	return State{StepCount: s.Steps, Moments: tensorutil.Decode(s.Moments)}
}
