package qlearning

import "github.com/lrm-go/rewardmachines/lrm"

// Sparse holds the nonzero entries of an observation.
type Sparse []Entry

// An Entry is one element of an observation.
type Entry struct {
	Index int32
	Value float32
}

// NewSparse returns the nonzero entries of an observation.
func NewSparse(o lrm.Observation) (s Sparse) {
	for i, x := range o {
		if x != 0 {
			s = append(s, Entry{int32(i), x})
		}
	}
	return s
}

// Fill writes the entries into a zeroed observation.
func (s Sparse) Fill(o lrm.Observation) {
	for _, e := range s {
		o[e.Index] = e.Value
	}
}

// A FrameStack is a sequence of observations of equal length.
type FrameStack []Sparse

// Fill writes the concatenation of the frames into a zeroed observation.
func (s FrameStack) Fill(o lrm.Observation) {
	for i, frame := range s {
		frame.Fill(o[i*len(o)/len(s):])
	}
}
