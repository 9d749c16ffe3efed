package train

import "github.com/lrm-go/rewardmachines/lrm"

// InspectedPolicy returns the policy whose values explain the run's episodes:
// [Run.Policy], or for the result of [Evaluate], the policy that was evaluated.
func (r *Run) InspectedPolicy() (*Policy, error) {
	if agent, ok := r.Agent.(*evaluationAgent); ok {
		return new(*agent.policy), nil
	}
	return r.Policy()
}

// ReadStep advances the policy by one recorded step, whatever its action, and returns the value of each action for
// that step's observation o. A step with [lrm.NoAction] begins an episode. A baseline returns its scores.
func (p *Policy) ReadStep(step lrm.Step, o lrm.Observation) (values []float64, err error) {
	if label := lrm.FilterOf(p.Machine).Apply(o, step.Label); step.Action == lrm.NoAction {
		p.state, p.recurrent = lrm.StartState(p.Machine, label), nil
	} else {
		p.state, _, _ = p.Machine.Step(p.state, label)
	}
	return p.computeValues(o)
}
