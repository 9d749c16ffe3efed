package fittedq

import (
	"slices"

	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// A planner holds Bellman backups. A node is a cell with a machine state, and has the index cell × states + state.
type planner struct {
	nodes      []int32  // those that have backups, ascending
	backups    []backup // by index in nodes, and action
	successors []successor
	isShared   []bool // by action, for the cell whose nodes are being appended
}

// A backup defines the value of one action: reward + Σ weight × node value, over a range of successors.
type backup struct {
	reward     float32
	start, end int32
}

type successor struct {
	node   int32
	weight float32 // γ × probability
}

// A prior holds the value of an action until it has been tried minVisits times.
type prior struct{ minVisits, value float32 }

// maxSharedCount caps the weight of other states' visits, so that a state's own soon dominate.
const maxSharedCount = 20

// buildBackups fills p for each machine state with the cells in which it has
// acted or, if experience is shared, whose label it has seen.
func (a *agent) buildBackups(p *planner, untried prior) {
	states, actions := a.Machine.States, a.Task.Actions
	labelSeen := make([]bool, len(a.labels.Labels)*states)
	for transition, byState := range a.labelStats {
		for u, stats := range byState {
			if a.Sharing == qlearning.Shared && (stats.count > 0 || a.Task.MachinePays) {
				labelSeen[int(transition.label)*states+u] = true
			}
		}
	}
	p.clearBackups()
	for cell := range len(a.outcomes) / actions {
		a.selectSharedActions(p, cell)
		for u := range states {
			if slices.ContainsFunc(a.outcomes[cell*actions:][:actions], func(outcomes []outcome) bool {
				return slices.ContainsFunc(outcomes, func(o outcome) bool { return labelSeen[int(o.label)*states+u] || o.stats[u].count > 0 })
			}) {
				a.appendNode(p, cell*states+u, untried)
			}
		}
	}
}

func (p *planner) clearBackups() {
	p.nodes, p.backups, p.successors = p.nodes[:0], p.backups[:0], p.successors[:0]
}

// selectSharedActions sets p.isShared for a cell.
func (a *agent) selectSharedActions(p *planner, cell int) {
	p.isShared = p.isShared[:0]
	for _, outcomes := range a.outcomes[cell*a.Task.Actions:][:a.Task.Actions] {
		p.isShared = append(p.isShared, a.Sharing == qlearning.Shared && (a.Task.MachinePays || a.isExplainedByLabels(outcomes)))
	}
}

// isExplainedByLabels reports whether the statistics of labels predict what an action has given in each state. Sharing
// relies on that. It fails where a reward or the end of an episode depends on a cell that has no label.
func (a *agent) isExplainedByLabels(outcomes []outcome) bool {
	const minCount, rewardTolerance = 4, 0.25 // the latter in units of the largest reward
	for i := range outcomes {
		o := &outcomes[i]
		for u, own := range o.stats {
			if difference := own.mean - o.labelStats[u].mean; own.count > 0 && max(difference, -difference) > rewardTolerance*a.rewardScale() {
				return false
			}
			if o.terminal && own.count == 0 && o.labelStats[u].count > 0 {
				if v := a.countVisits(u, outcomes); v.own*o.count >= minCount*v.total {
					return false
				}
			}
		}
	}
	return true
}

func (a *agent) appendNode(p *planner, node int, untried prior) {
	cell, u := node/a.Machine.States, node%a.Machine.States
	p.nodes = append(p.nodes, int32(node))
	for action, outcomes := range a.outcomes[cell*a.Task.Actions:][:a.Task.Actions] {
		start := int32(len(p.successors))
		reward := a.appendSuccessors(p, u, outcomes, p.isShared[action], untried)
		p.backups = append(p.backups, backup{reward, start, int32(len(p.successors))})
	}
}

// visitCounts summarises the outcomes of one action in one cell, for one machine state.
type visitCounts struct {
	own, total float32
	// seen counts the visits by changeIndex, and allowed those whose outcome the state's prediction set allows.
	seen, allowed [2]float32
	skipFilter    bool // every outcome is allowed
}

func (a *agent) countVisits(u int, outcomes []outcome) (v visitCounts) {
	for i := range outcomes {
		o := &outcomes[i]
		v.own, v.total = v.own+o.stats[u].count, v.total+o.count
	}
	// A machine that gives the rewards defines them for outcomes that the state has not seen.
	v.skipFilter = a.Task.MachinePays && v.own == 0
	for i := range outcomes {
		o := &outcomes[i]
		v.seen[o.changeIndex()] += o.count
		if v.isAllowed(u, o) {
			v.allowed[o.changeIndex()] += o.count
		}
	}
	return v
}

// isAllowed is the paper's filter, l' ∈ N(u, l), conditioned on the action too.
func (v *visitCounts) isAllowed(u int, o *outcome) bool {
	return v.skipFilter || o.labelStats[u].count > 0
}

// appendSuccessors adds the successors of one action in state u, and returns its expected reward.
func (a *agent) appendSuccessors(p *planner, u int, outcomes []outcome, isShared bool, untried prior) (reward float32) {
	v, sharedCount := a.countVisits(u, outcomes), float32(0)
	if isShared && (v.seen[0] == 0 || v.allowed[0] > 0) && (v.seen[1] == 0 || v.allowed[1] > 0) {
		sharedCount = min(v.total-v.own, maxSharedCount)
	}
	total := v.own + sharedCount
	if total < untried.minVisits {
		return untried.value
	}
	for i := range outcomes {
		o := &outcomes[i]
		edge, shared := a.edges[o.nextLabel][u], float32(0)
		if sharedCount > 0 && v.isAllowed(u, o) {
			// The outcomes that u allows are renormalised, separately for a changed and an unchanged label.
			shared = sharedCount * o.count / v.total * v.seen[o.changeIndex()] / v.allowed[o.changeIndex()]
		}
		if !a.Task.MachinePays {
			edge.Reward = o.labelStats[u].mean
		}
		reward += (o.stats[u].count*o.stats[u].mean + shared*edge.Reward) / total
		if weight := float32(a.Task.Settings.Gamma) * (o.stats[u].count + shared) / total; weight > 0 && !o.terminal && !edge.Terminal {
			p.successors = append(p.successors, successor{o.nextCell*int32(a.Machine.States) + int32(edge.Next), weight})
		}
	}
	return reward / a.rewardScale()
}
