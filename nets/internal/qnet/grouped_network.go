package qnet

import (
	"encoding/gob"
	"errors"
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// A groupedNetwork is a network and its target network, as heads of a group's stack.
// Fit only records an update, which the round of the next query applies.
type groupedNetwork struct {
	member *Member
	config stackConfig

	// host and hostTarget hold the state on the Go backend, in which it is saved and
	// regrouped. Once the network is stacked, they are current only after a download.
	host       *network
	hostTarget *weights
	isStacked  bool
	stepCount  int64 // Adam's

	// The pending update.
	hasUpdate, syncsTarget bool
	training               batch
	means, counts          []float32 // [heads, batchSize, actions]

	hasQueries           bool // the current round evaluates them
	queries              batch
	output, targetOutput []float32 // [heads, queryCount, actions]; nil once the batch or the weights change
	result, targetResult []float32 // reused between calls of Values

	tableRows []int32 // by key: the input's row in the stack's table, or 0
}

func newGroupedNetwork(member *Member, host *network, config stackConfig) *groupedNetwork {
	size := host.heads * config.batchSize * config.actions
	return &groupedNetwork{
		member: member, config: config, host: host, hostTarget: host.clone(),
		training: batch{layout: host.layout}, queries: batch{layout: host.layout},
		means: make([]float32, size), counts: make([]float32, size),
	}
}

// isAlone reports whether the network is no longer in the group, and so runs on its host copies.
func (n *groupedNetwork) isAlone() bool { return n.member.hasLeft || n.member.network != n }

func (n *groupedNetwork) Notice(o qlearning.IndexedObservation) {
	if n.hasUpdate && n.training.containsObservation(o.ID) {
		_ = n.download() // the update needs the ID's old observation; the next call returns any error
	}
	n.host.Notice(o)
	if n.queries.containsObservation(o.ID) {
		n.output = nil
	}
	firstKey, keyCount := n.host.key(qlearning.Query{IndexedObservation: o}), max(1, n.host.oneHot)
	n.tableRows = qlearning.Extend(n.tableRows, firstKey+keyCount)
	clear(n.tableRows[firstKey:][:keyCount])
}

// Prefetch evaluates the queries. The update computes its own forward pass, so the targets are not needed.
func (n *groupedNetwork) Prefetch(targets []qlearning.Target, queries []qlearning.Query) error {
	if n.isAlone() {
		return n.host.Prefetch(targets, queries)
	}
	n.queries.reset()
	for _, q := range queries {
		n.queries.add(q)
	}
	if limit := n.config.queryCount(); len(n.queries.inputs) > limit {
		return fmt.Errorf("a network in a group evaluates at most %d inputs at once, not %d", limit, len(n.queries.inputs))
	}
	return n.member.wait(forwardRequest)
}

func (n *groupedNetwork) Values(queries []qlearning.Query) ([]float32, error) {
	if n.isAlone() {
		return n.host.Values(queries)
	}
	if err := n.evaluateIfMissing(queries); err != nil {
		return nil, err
	}
	n.result = n.appendValues(n.result[:0], n.output, queries)
	return n.result, nil
}

func (n *groupedNetwork) evaluateIfMissing(queries []qlearning.Query) error {
	if n.output == nil || slices.ContainsFunc(queries, func(q qlearning.Query) bool { return !n.queries.contains(q) }) {
		return n.Prefetch(nil, queries)
	}
	return nil
}

func (n *groupedNetwork) appendValues(values, output []float32, queries []qlearning.Query) []float32 {
	rows := n.config.queryCount()
	for _, q := range queries {
		values = append(values, output[n.queries.offset(q, rows):][:n.config.actions]...)
	}
	return values
}

func (n *groupedNetwork) Fit(targets []qlearning.Target) error {
	if n.isAlone() {
		return n.host.Fit(targets)
	}
	// A round applies the previous update, and regroups the inputs for the targets' observations.
	if n.output == nil || n.host.isStale() {
		if err := n.Prefetch(nil, nil); err != nil {
			return err
		}
	}
	n.training.reset()
	for _, t := range targets {
		n.training.add(t.Query)
	}
	if len(n.training.inputs) > n.config.batchSize {
		return fmt.Errorf("the targets have %d inputs, but Batch is %d", len(n.training.inputs), n.config.batchSize)
	}
	clear(n.means)
	clear(n.counts)
	n.training.aggregateTargets(n.means, n.counts, targets, n.config.batchSize)
	n.hasUpdate, n.output = true, nil
	return nil
}

func (n *groupedNetwork) SyncTarget() qlearning.Values {
	if n.syncsTarget = n.hasUpdate; !n.hasUpdate {
		n.hostTarget = n.host.clone()
	}
	return groupedTarget{n}
}

// download brings host and hostTarget up to date.
func (n *groupedNetwork) download() error {
	if !n.isStacked || n.isAlone() {
		return nil
	}
	n.output = nil
	return n.member.wait(downloadRequest)
}

func (n *groupedNetwork) regroupIfStale() error {
	if n.hostTarget.requiredGroups = n.host.requiredGroups; n.hostTarget.isStale() {
		n.hostTarget.regroup()
	}
	return n.host.regroupIfStale()
}

func (n *groupedNetwork) Freeze() (qlearning.Values, error) {
	err := n.download()
	return n.host.clone(), err
}

func (n *groupedNetwork) Save(to *gob.Encoder) error {
	if err := n.download(); err != nil {
		return err
	}
	return n.host.Save(to)
}

func (n *groupedNetwork) Load(from *gob.Decoder) error {
	if n.isStacked {
		return errors.New("cannot load into a network that is training in a group")
	}
	return n.host.Load(from)
}

// A groupedTarget is the target network of a groupedNetwork.
type groupedTarget struct{ *groupedNetwork }

func (t groupedTarget) Notice(o qlearning.IndexedObservation) { t.hostTarget.Notice(o) }

func (t groupedTarget) Values(queries []qlearning.Query) ([]float32, error) {
	if t.isAlone() {
		return t.hostTarget.Values(queries)
	}
	if err := t.evaluateIfMissing(queries); err != nil {
		return nil, err
	}
	t.targetResult = t.appendValues(t.targetResult[:0], t.targetOutput, queries)
	return t.targetResult, nil
}

// Save follows that of the online network, which has downloaded both.
func (t groupedTarget) Save(to *gob.Encoder) error { return t.hostTarget.Save(to) }

func (t groupedTarget) Load(from *gob.Decoder) error { return t.hostTarget.Load(from) }
