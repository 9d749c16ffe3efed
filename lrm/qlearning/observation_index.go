package qlearning

import (
	"bytes"
	"hash/maphash"
	"slices"
	"unsafe"

	"github.com/lrm-go/rewardmachines/lrm"
)

// An ObservationIndex assigns an ID to each distinct observation. The zero value is empty.
type ObservationIndex struct {
	Observations []lrm.Observation // by ID; nil for a free ID
	FreeIDs      []int
	idsByHash    map[uint64][]int // built by the first Find
}

var hashSeed = maphash.MakeSeed() // it determines no order, so runs do not depend on it

func hashObservation(o lrm.Observation) uint64 { return maphash.Bytes(hashSeed, viewBytes(o)) }

// viewBytes returns the memory of o, which is faster to hash and compare than its entries.
func viewBytes(o lrm.Observation) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&o[0])), 4*len(o))
}

// At returns the observation with an ID.
func (x *ObservationIndex) At(id int) IndexedObservation {
	return IndexedObservation{ID: id, Observation: x.Observations[id]}
}

// Len returns the number of observations.
func (x *ObservationIndex) Len() int { return len(x.Observations) - len(x.FreeIDs) }

// Find looks an observation up. If it is not found, the result has an unused ID.
func (x *ObservationIndex) Find(o lrm.Observation) (indexed IndexedObservation, found bool) {
	if x.idsByHash == nil {
		x.idsByHash = map[uint64][]int{}
		for id, known := range x.Observations {
			if known != nil {
				x.addHash(id)
			}
		}
	}
	for _, id := range x.idsByHash[hashObservation(o)] {
		if bytes.Equal(viewBytes(o), viewBytes(x.Observations[id])) {
			return x.At(id), true
		}
	}
	return IndexedObservation{ID: len(x.Observations), Observation: o}, false
}

func (x *ObservationIndex) addHash(id int) {
	hash := hashObservation(x.Observations[id])
	x.idsByHash[hash] = append(x.idsByHash[hash], id)
}

// Add stores a copy of an observation under a new or reused ID.
func (x *ObservationIndex) Add(o lrm.Observation) IndexedObservation {
	id := len(x.Observations)
	if n := len(x.FreeIDs); n > 0 {
		id, x.FreeIDs = x.FreeIDs[n-1], x.FreeIDs[:n-1]
	} else {
		x.Observations = append(x.Observations, nil)
	}
	x.Observations[id] = slices.Clone(o)
	if x.idsByHash != nil {
		x.addHash(id)
	}
	return x.At(id)
}

// Remove frees an ID.
func (x *ObservationIndex) Remove(id int) {
	hash := hashObservation(x.Observations[id])
	if others := slices.DeleteFunc(x.idsByHash[hash], func(other int) bool { return other == id }); len(others) > 0 {
		x.idsByHash[hash] = others
	} else {
		delete(x.idsByHash, hash)
	}
	x.Observations[id], x.FreeIDs = nil, append(x.FreeIDs, id)
}

// InvalidateHashes must be called before a stored observation is modified.
func (x *ObservationIndex) InvalidateHashes() { x.idsByHash = nil }

// Extend returns s with zeros appended up to length n. Arrays by ID grow with it.
func Extend[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	oldLength := len(s)
	s = slices.Grow(s, n-oldLength)[:n]
	clear(s[oldLength:])
	return s
}
