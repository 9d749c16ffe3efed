package sweep

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// A stubMember waits until all of its group have made their agents or left, as a real member waits at each step.
type stubMember struct {
	newAgent lrm.AgentFactory
	arrivals *sync.WaitGroup
	arrive   func()
	onLeave  func()
}

func (m stubMember) NewAgent(task lrm.Task) (lrm.Agent, error) {
	m.arrive()
	m.arrivals.Wait()
	return m.newAgent(task)
}

func (m stubMember) Leave() error {
	m.arrive()
	m.onLeave()
	return nil
}

func newStubGroup(newAgent lrm.AgentFactory, size int, onLeave func()) (members []lrm.GroupMember) {
	arrivals := new(sync.WaitGroup)
	arrivals.Add(size)
	for range size {
		members = append(members, stubMember{newAgent, arrivals, sync.OnceFunc(arrivals.Done), onLeave})
	}
	return members
}

func TestGroups_SplitSeedsAndStoreOrdinaryRuns(t *testing.T) {
	noop := func() error { return nil }
	s := Sweep{Variants: []Variant{newSpyVariant("alone", noop), newSpyVariant("grouped", noop)}, Seeds: Seeds(3)}
	s.Variants[0].Config.Agent.Epsilon = 0.5
	var sizes []int
	store := testkit.Must(runs.Open(t.TempDir()))
	grouped := testkit.Must(s.Run(t.Context(), store, Groups{Size: 2, NewGroup: func(newAgent lrm.AgentFactory, settings lrm.AgentSettings, size int) ([]lrm.GroupMember, error) {
		if settings.Epsilon == 0.5 {
			return nil, errors.ErrUnsupported
		}
		sizes = append(sizes, size)
		return newStubGroup(newAgent, size, func() {}), nil
	}}))
	alone := testkit.Must(s.Run(t.Context(), testkit.Must(runs.Open(t.TempDir())), Cores(0)))
	if grouped.Err() != nil || !slices.Equal(sizes, []int{2, 1}) || !reflect.DeepEqual(collectCurves(grouped), collectCurves(alone)) {
		t.Errorf("groups of %v gave\n%v\nand single runs\n%v", sizes, grouped, alone)
	}
	if stored := testkit.Must(s.Run(t.Context(), store, Cores(0))); !reflect.DeepEqual(stored, grouped) {
		t.Errorf("Cores did not reuse the runs of Groups:\n%v", stored)
	}
}

func TestGroups_LockedRunLeavesItsGroup(t *testing.T) {
	store := testkit.Must(runs.Open(t.TempDir()))
	locked, left := make(chan struct{}), make(chan struct{})
	holdLock := sync.OnceFunc(func() {
		close(locked)
		<-left
	})
	var other sync.WaitGroup
	defer other.Wait()
	other.Go(func() {
		s := Sweep{Variants: []Variant{newSpyVariant("a", func() error { holdLock(); return nil })}, Seeds: Seeds(1)}
		testkit.Must(s.Run(context.Background(), store, Cores(1)))
	})
	<-locked
	s := Sweep{Variants: []Variant{newSpyVariant("a", func() error { return nil })}, Seeds: Seeds(2)}
	results := testkit.Must(s.Run(t.Context(), store, Groups{NewGroup: func(newAgent lrm.AgentFactory, _ lrm.AgentSettings, size int) ([]lrm.GroupMember, error) {
		return newStubGroup(newAgent, size, sync.OnceFunc(func() { close(left) })), nil
	}}))
	if summary := results.Summaries()[0]; results.Err() != nil || summary.Unfinished > 0 {
		t.Errorf("the sweep gave\n%v", results)
	}
}
