package optim

import (
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

func TestReset_RefusesMismatchedMoments(t *testing.T) {
	for expected, moments := range map[string][]*tensors.Tensor{
		"has 1 moments, expected 2": {tensorutil.Zeros(3)},
		"moment 1 has the shape":    {tensorutil.Zeros(3), tensorutil.Zeros(2)},
	} {
		o := Optimizer{Config: Adam(1e-3, 1e-8)}
		if err := o.Reset([]*tensors.Tensor{tensorutil.Zeros(3)}, State{Moments: moments}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got the error %v, expected %q", err, expected)
		}
	}
}
