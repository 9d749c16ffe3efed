package train

import (
	"encoding/binary"

	"github.com/lrm-go/rewardmachines/lrm"
)

// An actionCache memoizes the greedy actions of a policy whose agent does not
// learn. Where observations repeat, it avoids nearly every forward pass.
type actionCache struct {
	actions   map[string]int // by machine state and observation
	byteCount int
	key       []byte // reused between lookups
}

const (
	maxActionCacheBytes = 16 << 20 // a cache that grows past this is bypassed, since observations do not repeat
	mapEntryBytes       = 48       // the approximate size of an entry, without the bytes of its key
)

// lookupAction returns the greedy action for o in the policy's current machine state.
func (c *actionCache) lookupAction(p *Policy, o lrm.Observation) (int, error) {
	if c.byteCount > maxActionCacheBytes {
		return p.selectGreedyAction(o)
	}
	c.key = lrm.AppendObservationKey(binary.AppendUvarint(c.key[:0], uint64(p.state)), o)
	if action, ok := c.actions[string(c.key)]; ok {
		return action, nil
	}
	action, err := p.selectGreedyAction(o)
	if err != nil {
		return 0, err
	}
	if c.actions == nil {
		c.actions = map[string]int{}
	}
	c.actions[string(c.key)] = action
	c.byteCount += len(c.key) + mapEntryBytes
	return action, nil
}
