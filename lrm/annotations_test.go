package lrm_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestMachine_GobKeepsOutputsAndAnnotations(t *testing.T) {
	transitions := []lrm.Transition{
		{From: 0, Label: lrm.NewLabel("coin"), To: 1, Output: "beep"},
		{From: 1, Label: lrm.NewLabel("coin"), To: 1, Output: "refund"},
	}
	for _, annotations := range []lrm.Annotations{
		{},
		{Inputs: []string{"coin", "press button"}, StateOutputs: []string{"idle", "ready"}},
		{Accepting: []bool{false, false}},
	} {
		m := testkit.Must(testkit.Must(lrm.NewMachine(2, transitions...)).WithAnnotations(annotations))
		var decoded lrm.Machine
		testkit.Must(0, decoded.GobDecode(testkit.Must(m.GobEncode())))
		if !reflect.DeepEqual(decoded.Transitions(), transitions) || !reflect.DeepEqual(decoded.Annotations(), annotations) {
			t.Errorf("got %v and %v, expected %v and %v", decoded.Transitions(), decoded.Annotations(), transitions, annotations)
		}
	}
}

func TestWithAnnotations_Invalid(t *testing.T) {
	for expected, annotations := range map[string]lrm.Annotations{
		"state outputs has length 2":   {StateOutputs: []string{"a", "b"}},
		"accepting flags has length 3": {Accepting: make([]bool, 3)},
		"cannot have both":             {StateOutputs: []string{"a"}, Accepting: []bool{true}},
	} {
		if _, err := lrm.OneState().WithAnnotations(annotations); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestWithRewards_DropsOutputs(t *testing.T) {
	m := testkit.Must(lrm.NewMachine(2, lrm.Transition{From: 0, Label: lrm.NewLabel("a"), To: 1, Output: "beep"}))
	expected := []lrm.Transition{{From: 0, Label: lrm.NewLabel("a"), To: 1}}
	if got := m.WithRewards(lrm.NewTraces(lrm.NewTrace("", "a"))).Transitions(); !reflect.DeepEqual(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}
