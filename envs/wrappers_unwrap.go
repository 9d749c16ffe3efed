package envs

import "github.com/lrm-go/rewardmachines/lrm"

// Unwrap implements [lrm.Wrapper], so that the inner environment reports its failure and is closed.
func (w *wrapper) Unwrap() lrm.Env { return w.inner }
