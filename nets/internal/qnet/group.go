package qnet

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gomlx/compute"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// A group trains the networks of several runs in one graph. Each run has its own
// goroutine. A call that needs the backend is a barrier: it blocks until every
// member has made such a call or has left, and the last to arrive runs the round.
// So the content of each round does not depend on the scheduler.
type group struct {
	backend compute.Backend

	mutex   sync.Mutex
	members []*Member // those that have not left
	config  *stackConfig
	stack   *stack // nil before the first round
	err     error  // of a failed round; every later call returns it
}

// A Member is one run's handle on a group.
type Member struct {
	group   *group
	network *groupedNetwork // the latest that its factory made
	request request
	done    chan struct{}
	hasLeft bool
}

// A request is what a blocked member waits for. Its pending update is applied first.
type request int

const (
	noRequest       request = iota
	forwardRequest          // evaluate the network's queries
	downloadRequest         // copy the network's weights to the host
)

// NewGroup returns the members of a new group on a backend. Nil means the Go backend.
func NewGroup(backend compute.Backend, size int) ([]*Member, error) {
	backend, err := tensorutil.ResolveBackend(backend)
	if err != nil {
		return nil, err
	}
	g := &group{backend: backend}
	for range size {
		g.members = append(g.members, &Member{group: g, done: make(chan struct{}, 1)})
	}
	return slices.Clone(g.members), nil
}

// NewFactory returns a factory of networks that train in the group. Each replaces the previous one.
func (m *Member) NewFactory(encoding StateEncoding) qlearning.FunctionFactory {
	return func(task lrm.Task, states int, seed uint64) (qlearning.Function, error) {
		host, err := newNetwork(nil, newLayout(task, states, encoding), task.Settings.NetworkSettings, seed)
		if err != nil {
			return nil, err
		}
		if m.network != nil { // it continues alone, if anything still uses it
			if err := m.network.download(); err != nil {
				return nil, err
			}
		}
		g, config := m.group, stackConfig{task.Settings.NetworkSettings, task.Settings.Batch, task.Actions}
		g.mutex.Lock()
		defer g.mutex.Unlock()
		if g.config == nil {
			g.config = &config
		}
		if config != *g.config {
			return nil, fmt.Errorf("the runs of a group must have the same Layers, Width, Rate, Batch and number of actions, but have %v and %v", *g.config, config)
		}
		g.stack.retire(m.network)
		m.network = newGroupedNetwork(m, host, config)
		return m.network, nil
	}
}

// Leave ends the membership. The member's network then continues alone on the Go backend.
func (m *Member) Leave() (err error) {
	if m.hasLeft {
		return nil
	}
	if m.network != nil {
		err = m.network.download()
	}
	g := m.group
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.stack.retire(m.network)
	m.hasLeft, g.members = true, slices.DeleteFunc(g.members, func(other *Member) bool { return other == m })
	if len(g.members) == 0 {
		g.stack.release()
	}
	g.runRoundIfComplete()
	return err
}

// wait blocks until a round has served the request.
func (m *Member) wait(r request) error {
	g := m.group
	g.mutex.Lock()
	m.request = r
	g.runRoundIfComplete()
	g.mutex.Unlock()
	<-m.done
	return g.err
}

func (g *group) runRoundIfComplete() {
	if len(g.members) == 0 || slices.ContainsFunc(g.members, func(m *Member) bool { return m.request == noRequest }) {
		return
	}
	served := g.members
	if g.err == nil {
		if completed, err := g.runRound(); err != nil {
			g.err = fmt.Errorf("training in a group: %w", err)
		} else {
			served = completed
		}
	}
	for _, m := range served {
		m.request = noRequest
		m.done <- struct{}{}
	}
}

// runRound serves some of the requests, and returns their members.
//
// Adam updates all stacked networks at once. Usually each has an update pending,
// and one graph applies them and evaluates the next queries. If some have none yet,
// because they need a value that they did not prefetch, the round serves only those.
// Downloads get a round of their own, so that saving a run changes no result.
func (g *group) runRound() (served []*Member, err error) {
	defer func() { // a panic would leave the other members blocked
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	served = g.members
	update := slices.ContainsFunc(served, func(m *Member) bool { return m.network.hasUpdate })
	stacked := served
	if lagging := filter(served, func(m *Member) bool { return m.network.isStacked && !m.network.hasUpdate }); update && len(lagging) > 0 {
		served, update, stacked = lagging, false, filter(served, func(m *Member) bool { return m.network.isStacked })
	}
	if downloading := filter(served, func(m *Member) bool { return m.request == downloadRequest }); len(downloading) > 0 {
		return downloading, g.downloadAfter(update)
	}
	if !g.stack.holdsExactly(stacked) || slices.ContainsFunc(served, func(m *Member) bool { return m.network.host.isStale() }) {
		if err := g.downloadAfter(update); err != nil {
			return nil, err
		}
		if err := g.restack(stacked, served); err != nil {
			return nil, err
		}
		update = false
	}
	for _, m := range served {
		m.network.hasQueries = true
	}
	return served, g.stack.run(roundKind{update: update, forward: true})
}

// downloadAfter copies the stack to the host, after it has applied the pending updates if update is set.
func (g *group) downloadAfter(update bool) error {
	if g.stack == nil {
		return nil
	}
	if update {
		if err := g.stack.run(roundKind{update: true}); err != nil {
			return err
		}
	}
	return g.stack.download()
}

// restack replaces the stack by one of the members' host copies, after it has regrouped the inputs of some.
func (g *group) restack(members, regrouped []*Member) (err error) {
	for _, m := range regrouped {
		if err := m.network.regroupIfStale(); err != nil {
			return err
		}
	}
	g.stack.release()
	g.stack, err = newStack(g.backend, *g.config, members)
	return err
}

func filter[T any](list []T, keep func(T) bool) (kept []T) {
	for _, element := range list {
		if keep(element) {
			kept = append(kept, element)
		}
	}
	return kept
}
