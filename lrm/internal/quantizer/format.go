package quantizer

import (
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// Stored is a [Quantizer] in users' files. Gob matches fields by name, so a field may be added, but never renamed or retyped.
type Stored struct {
	Rows             storedCentroids
	Visits           []int
	Tolerance, Tried float32
}

type storedCentroids struct {
	Observations []lrm.Observation
	Free         []int
}

// Encode returns the stored form, which shares memory with q.
func (q *Quantizer) Encode() Stored {
	return Stored{
		Rows:   storedCentroids{Observations: q.centroids.Observations, Free: q.centroids.FreeIDs},
		Visits: q.visitCounts, Tolerance: q.radius, Tried: q.maxRadiusTried,
	}
}

// Decode is the inverse of [Quantizer.Encode].
func (s Stored) Decode() Quantizer {
	return Quantizer{
		centroids:   qlearning.ObservationIndex{Observations: s.Rows.Observations, FreeIDs: s.Rows.Free},
		visitCounts: s.Visits, radius: s.Tolerance, maxRadiusTried: s.Tried,
	}
}
