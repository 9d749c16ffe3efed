package cell

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/search"
)

func TestOpenLog_MatchesCurrentFile(t *testing.T) {
	t.Setenv("LRM_STORE", t.TempDir())
	path := filepath.Join(t.TempDir(), "log.csv")
	for seed := range uint64(2) {
		Check(formats.WriteTraces(path, lrm.Collect(envs.Keys, 3*minBlockSteps, seed)))
		expected := Must(formats.ReadTraces(path))
		for range 2 { // parsed, and then read from the store
			log := OpenLog(path, formats.Reader{})
			if log.Len() != len(expected.List) || len(log.encoded.Blocks) < 3 || !reflect.DeepEqual(log.Traces(), expected) {
				t.Fatalf("the log has %d traces in %d blocks, and they differ from the file's", log.Len(), len(log.encoded.Blocks))
			}
			for i, trace := range expected.List {
				if !reflect.DeepEqual(log.Trace(i), trace) {
					t.Errorf("trace %d differs", i)
				}
			}
			learner := search.Tabu{Steps: 3}
			direct := Must(learner.Learn(t.Context(), lrm.Problem{Traces: expected, States: 3}))
			if actual := log.Learn(learner, lrm.Problem{States: 3}); actual.Cost != direct.Cost {
				t.Errorf("the cost is %v, expected %v", actual.Cost, direct.Cost)
			}
		}
	}
}

func TestOpenLog_KeepsObservations(t *testing.T) {
	t.Setenv("LRM_STORE", t.TempDir())
	path, written := filepath.Join(t.TempDir(), "log.jsonl"), lrm.NewTraces(lrm.NewTrace("a", "b", "a"))
	written.List[0].ObservationIDs, written.Observations = []int32{0, 1, 0}, []lrm.Observation{{0, 1}, {2, 3}}
	Check(formats.WriteTraces(path, written))
	if actual := Traces(path, formats.Reader{}); !reflect.DeepEqual(actual.Observations, written.Observations) {
		t.Errorf("the observations are %v, expected %v", actual.Observations, written.Observations)
	}
}
