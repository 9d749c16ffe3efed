package runs

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// The first release exported the bundles in testdata. They must never be regenerated.

func importAllKinds(t *testing.T) *Store {
	s := openTestStore(t)
	testkit.Must(s.Import(t.Context(), "testdata/format-1-all-kinds.lrmruns"))
	return s
}

// loadResult decodes an entry of [Store.Keep] by its name.
func loadResult[T any](s *Store, name string) (result T, err error) {
	_, err = s.readEntry(testkit.Must(s.Find(name)).ID, func(_ Entry, r io.Reader) error { return decodeResult(r, &result) })
	return result, err
}

func TestFormat1_Entries(t *testing.T) {
	entries := testkit.Must(importAllKinds(t).List())
	for i, e := range entries {
		if !isValidID(e.ID) || e.Saved.Year() != 2027 || e.Bytes == 0 || (e.Seconds > 0) != (e.Steps > 0) {
			t.Errorf("got %+v", e)
		}
		entries[i].ID, entries[i].Saved, entries[i].Bytes, entries[i].Seconds = "", time.Time{}, 0, 0
	}
	expected := []Entry{
		{Format: 1, Name: "finished", Kind: "*train.Run", Description: "tabular.Q on envs.ParseMap.func1, seed 0, 300 of 300 steps", Done: true, Steps: 300},
		{Format: 1, Name: "unfinished", Kind: "*train.Run", Description: "tabular.Q on envs.ParseMap.func1, seed 0, 10000 of 20000 steps", Steps: 10_000},
		{Format: 1, Name: "result", Kind: "*lrm.Result", Description: "runs.learnMachine", Done: true},
		{Format: 1, Name: "parts", Kind: "main.Parts", Description: "main.parts", Done: true},
		{Format: 1, Name: "numbers", Kind: "[]int", Description: "main.double", Done: true},
		{Format: 1, Name: "settings", Kind: "train.Settings", Description: "main.settings", Done: true},
	}
	if !slices.Equal(entries, expected) {
		t.Errorf("got %+v, expected %+v", entries, expected)
	}
}

func TestFormat1_Runs(t *testing.T) {
	s := importAllKinds(t)
	finished := testkit.Must(s.Run("finished"))
	if first := (train.Episode{Steps: 75, Seed: 1888987939428075008, Reward: 1, Status: lrm.Terminal}); len(finished.Episodes) != 5 || finished.Episodes[0] != first {
		t.Errorf("the finished run has the episodes %v", finished.Episodes)
	}
	_, err := s.Run("numbers")
	assertErrorContains(t, err, "holds a []int, not a run")

	job := Job{
		ID: testkit.Must(s.Find("unfinished")).ID, Agent: tabular.Q, Config: train.Paper(),
		Env: testkit.Must(envs.ParseMap("s.@.h\n#####\n\ns = place shop\nh = place home")),
	}
	c, pointCount := &job.Config, 0
	c.Steps, c.CutOff, c.Agent.RandomSteps, c.Agent.Buffer, c.Machine = 20_000, 100, 10_000, 100, finished.Machine
	resumed := testkit.Must(s.Do(t.Context(), job, func(*train.Run) { pointCount++ }))
	if expected := []train.Point{{Step: 10_000, Reward: 142}, {Step: 20_000, Reward: 5}}; pointCount != 1 || !slices.Equal(resumed.Curve, expected) {
		t.Errorf("after %d new points the curve is %v, expected the first release's %v", pointCount, resumed.Curve, expected)
	}
}

func TestFormat1_RunWithLearnedMachine(t *testing.T) {
	s := openTestStore(t)
	testkit.Must(s.Import(t.Context(), "testdata/format-1.lrmruns"))
	run, reward := testkit.Must(s.Run("gravity")), 0.0
	for record := range run.Moments(0, run.Steps) {
		reward += record.Reward
	}
	if run.Steps != 10_000 || reward == 0 || reward != run.Curve[0].Reward || run.Machine == nil {
		t.Errorf("the run has %d steps that earn %v, the curve %v and %v", run.Steps, reward, run.Curve, run.Machine)
	}
}

func TestFormat1_LearnResult(t *testing.T) {
	result := testkit.Must(loadResult[*lrm.Result](importAllKinds(t), "result"))
	heldOut := lrm.HeldOut{Steps: 6, Saving: 3.0081547935525474, OneStateCost: 4.394449154672438, MispredictionCount: 1}
	if *result.HeldOut != heldOut || result.Stop != lrm.Finished || !result.AtStateLimit ||
		!slices.Equal(result.Machine.Transitions(), []lrm.Transition{{From: 0, Label: lrm.NewLabel("b"), To: 1}}) {
		t.Errorf("got %+v with %+v", *result, *result.HeldOut)
	}
	if last := result.History[1]; last.Step != 1 || math.Abs(last.Score-2*math.Ln2) > 1e-12 || len(last.Machine.Edges()) != 2 {
		t.Errorf("the history is %+v", result.History)
	}
}

// keptParts is a user's type that holds library types. Its own Things must not be renamed as a Map's is.
type keptParts struct {
	Map       lrm.Map
	Stats     map[string][]lrm.TransitionStats
	Spec      *lrm.RuleMachineSpec
	Objective lrm.DefaultObjective
	Traces    *lrm.Traces
	Curve     []train.Point
	Things    int
}

var expectedParts = keptParts{
	Map: lrm.Map{Rooms: [][]int{{0, lrm.Wall}}, RoomNames: []string{"hall"}, Objects: []lrm.Object{{Name: "key", Row: 1, Column: 2}}},
	Stats: map[string][]lrm.TransitionStats{
		"one": {{State: 1, Label: lrm.NewLabel("a"), Next: map[lrm.Label]int{lrm.NewLabel("b"): 3}, VisitCount: 4, Reward: 0.5}},
	},
	Spec:      &lrm.RuleMachineSpec{States: 2, TerminateOnNoMatch: true},
	Objective: lrm.DefaultObjective{EdgePrice: 1, StateLabelPenalty: 2, OutlierPenalty: 3},
	Traces:    lrm.NewTraces(lrm.NewTrace("a", "b")),
	Curve:     []train.Point{{Step: 10_000, Reward: 2.5}},
	Things:    7,
}

func TestFormat1_KeptValues(t *testing.T) {
	s := importAllKinds(t)
	if actual := testkit.Must(loadResult[keptParts](s, "parts")); !reflect.DeepEqual(actual, expectedParts) {
		t.Errorf("got %+v, expected %+v", actual, expectedParts)
	}
	if actual := testkit.Must(loadResult[[]int](s, "numbers")); !slices.Equal(actual, []int{7, 7}) {
		t.Errorf("got %v", actual)
	}
	// These fields have been regrouped, and the meaning of an ACER.Delta of 0 has changed.
	if actual, err := loadResult[train.Settings](s, "settings"); !errors.Is(err, errOutdatedType) {
		t.Errorf("got %+v, %v; expected that the settings are recomputed", actual, err)
	}
}

func encodeGob(value any) []byte {
	var data bytes.Buffer
	testkit.Must(0, gob.NewEncoder(&data).Encode(value))
	return data.Bytes()
}

type treeNode struct {
	Children []*treeNode
	Values   [2]any
	Time     time.Time
}

func TestDecodeResult_RoundTrip(t *testing.T) {
	gob.Register(lrm.Position{})
	tree := treeNode{Children: []*treeNode{{Values: [2]any{lrm.Position{X: 1}, "text"}}}, Values: [2]any{1, 2.5}, Time: time.Unix(1, 0).UTC()}
	for _, expected := range []any{0, "", make([]byte, 1000), map[[2]int]bool{{1, 2}: true}, tree, expectedParts, train.Paper().Settings} {
		actual := reflect.New(reflect.TypeOf(expected))
		if err := decodeResult(bytes.NewReader(encodeGob(expected)), actual.Interface()); err != nil || !reflect.DeepEqual(actual.Elem().Interface(), expected) {
			t.Errorf("got %+v, %v; expected %+v", actual.Elem(), err, expected)
		}
	}
}

// Whatever decodeResult accepts, it must decode without a panic, and to a value that round-trips.
func FuzzDecodeResult(f *testing.F) {
	f.Add(encodeGob(expectedParts))
	f.Fuzz(func(t *testing.T, data []byte) {
		var parts keptParts
		if decodeResult(bytes.NewReader(data), &parts) == nil {
			testkit.Must(0, decodeResult(bytes.NewReader(encodeGob(parts)), new(keptParts)))
		}
	})
}
