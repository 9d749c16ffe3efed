package lrm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

func TestListDetectors_NamesAndDuplicates(t *testing.T) {
	traces := &lrm.Traces{EntryNames: []string{"constant", "door open", "copy", "room", "", "door open"}}
	for i := range 16 {
		traces.Observations = append(traces.Observations, lrm.Observation{7, float32(i % 2), float32(i % 2), float32(i % 3), float32(i) / 2, float32(i / 15)})
	}
	expected := []lrm.Detector{
		{"door_open", 1, 1, 1},
		{"room=0", 3, 0, 0}, {"room=1", 3, 1, 1}, {"room=2", 3, 2, 2},
		{"x4>=2", 4, 2, math.MaxFloat32}, {"x4>=4", 4, 4, math.MaxFloat32}, {"x4>=6", 4, 6, math.MaxFloat32},
		{"door_open#5", 5, 1, 1},
	}
	if actual := lrm.ListDetectors(traces); !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}
