package search

// MaxStates returns the constant [MaxStates]. It implements lrm.StateLimiter. The limit does not apply under lrm.LikelihoodObjective.
func (Local) MaxStates() int { return MaxStates }

// MaxStates returns the constant [MaxStates]. It implements lrm.StateLimiter.
func (Tabu) MaxStates() int { return MaxStates }

// MaxStates returns [MaxExactStates]. It implements lrm.StateLimiter.
func (Exact) MaxStates() int { return MaxExactStates }
