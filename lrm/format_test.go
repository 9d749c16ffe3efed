package lrm_test

import (
	"bytes"
	"encoding/gob"
	"os"
	"reflect"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

type storedValues struct {
	Traces      *lrm.Traces
	Machine     *lrm.Machine
	RuleMachine *lrm.RuleMachine
}

func newStoredValues() storedValues {
	empty, doorOpen := lrm.NewLabel(), lrm.NewLabel("door open")
	first := lrm.Trace{
		Name: "first", Terminal: true, Positions: []lrm.Position{{X: 1, Y: 2.5}, {X: -1}},
		Steps: []lrm.Step{{Label: empty, Action: lrm.NoAction}, {Label: doorOpen, Action: 1, Reward: -0.5}},
	}
	return storedValues{
		Traces: &lrm.Traces{List: []lrm.Trace{first, lrm.NewTrace("é")}, Actions: []string{"wait", "push"}},
		Machine: testkit.Must(lrm.NewMachine(3,
			lrm.Transition{From: 0, Label: doorOpen, To: 2, Reward: 0.25}, lrm.Transition{From: 2, Label: empty, To: 1})),
		RuleMachine: testkit.Must(lrm.NewRuleMachine(lrm.RuleMachineSpec{
			States: 3, Initial: 1, Terminal: []int{0}, TerminateOnNoMatch: true,
			Rules: []lrm.Rule{
				{From: 1, Formula: testkit.Must(lrm.ParseFormula("key & !door | map")), To: 2},
				{From: 2, Formula: testkit.Must(lrm.ParseFormula("True")), To: 0, Reward: -1.5},
			},
		})),
	}
}

// The first release wrote testdata/format1.gob. It must never be regenerated.
func TestGobDecode_Format1AndRoundTrip(t *testing.T) {
	expected := newStoredValues()
	var encoded bytes.Buffer
	testkit.Must(0, gob.NewEncoder(&encoded).Encode(expected))
	for name, data := range map[string][]byte{"format 1": testkit.Must(os.ReadFile("testdata/format1.gob")), "round trip": encoded.Bytes()} {
		var actual storedValues
		if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&actual); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s: got %+v, %+v and %+v, with the error %v", name, actual.Traces, actual.Machine, actual.RuleMachine, err)
		}
	}
}
