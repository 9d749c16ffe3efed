package counterfactual

import (
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Progress measures how much nearer to a reward a transition takes a machine.
// The zero value is that of a machine with no positive reward.
type Progress struct {
	MaxReward float64 // the machine's largest reward, or 0 if none is positive

	distances []int // by state: the number of edges before one with a positive reward, or unreachable
}

const unreachable = -1

// NewProgress searches m breadth first, backward from its positive rewards.
func NewProgress(m lrm.Automaton) (Progress, error) {
	transitions, err := listTransitions(m)
	if err != nil {
		return Progress{}, fmt.Errorf("measuring progress: %w", err)
	}
	distances, predecessors := slices.Repeat([]int{unreachable}, m.States()), make([][]int, m.States())
	var queue []int
	maxReward := 0.0
	visit := func(u, distance int) {
		if distances[u] == unreachable {
			distances[u], queue = distance, append(queue, u)
		}
	}
	for _, t := range transitions {
		if maxReward = max(maxReward, t.Reward); t.Reward > 0 {
			visit(t.From, 0)
		} else if !t.Terminal {
			predecessors[t.To] = append(predecessors[t.To], t.From)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, u := range predecessors[queue[0]] {
			visit(u, distances[queue[0]]+1)
		}
	}
	return Progress{maxReward, distances}, nil
}

func (p Progress) canReachReward(u int) bool {
	return p.distances != nil && p.distances[u] != unreachable
}

// IsFailure reports whether t, without a positive reward, loses the possibility of earning one.
func (p Progress) IsFailure(t Transition) bool {
	return t.Reward <= 0 && p.canReachReward(t.From) && (t.Terminal || !p.canReachReward(t.To))
}

// CountEdges returns by how many edges t reduces the distance to a positive reward, which is negative if t
// increases it. It is 0 if t is terminal or has such a reward, or if none can follow it.
func (p Progress) CountEdges(t Transition) int {
	if t.Terminal || t.Reward > 0 || !p.canReachReward(t.From) || !p.canReachReward(t.To) {
		return 0
	}
	return p.distances[t.From] - p.distances[t.To]
}
