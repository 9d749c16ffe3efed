package train

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/lrm-go/rewardmachines/lrm"
)

// An Evaluation holds the settings of [Evaluate].
type Evaluation struct {
	Steps   int
	Seed    uint64
	Epsilon float64 // the probability of a random action; the paper's optimal line has 0.1
}

// Evaluate runs [Run.Policy], made ε-greedy, without learning, and returns
// the result as a new run: see its Curve, Episodes and Moments. The agent must
// be an [lrm.ActionValuer] or an [lrm.Baseline], and is not modified. The
// environment may lack propositions that the machine names, as in a test of transfer.
func Evaluate(ctx context.Context, newEnv lrm.EnvFactory, trained *Run, e Evaluation) (*Run, error) {
	policy, err := trained.Policy()
	if err != nil {
		return nil, err
	}
	return policy.Evaluate(ctx, newEnv, e)
}

// Evaluate is [Evaluate] for a policy. It does not change the policy's state.
func (p *Policy) Evaluate(ctx context.Context, newEnv lrm.EnvFactory, e Evaluation) (*Run, error) {
	var envs envCloser
	defer envs.closeAll()
	return p.evaluate(ctx, envs.track(newEnv), e)
}

// evaluate leaves the environment open.
func (p *Policy) evaluate(ctx context.Context, newEnv lrm.EnvFactory, e Evaluation) (*Run, error) {
	config := Config{Settings: p.settings, Machine: p.Machine}
	config.Steps, config.Seed, config.Agent.Epsilon = e.Steps, e.Seed, e.Epsilon
	config.EvaluateEvery = 0
	s, err := newSession(newEnv, p.newEvaluationAgent, config)
	if err != nil {
		return nil, err
	}
	s.run.setMachine(s.config.Machine)
	err = s.Continue(ctx, nil)
	s.run.Final = nil // the result has no policy of its own
	return s.Run(), err
}

// An evaluationAgent follows a policy and does not learn.
type evaluationAgent struct {
	lrm.Agent
	policy *Policy
	task   lrm.Task
	rng    *rand.Rand
	cache  actionCache
}

func (p *Policy) newEvaluationAgent(task lrm.Task) (lrm.Agent, error) {
	if task.Features != p.task.Features || task.Actions != p.task.Actions {
		return nil, fmt.Errorf("the agent was trained with %d actions and observations of length %d, but this environment has %d and %d",
			p.task.Actions, p.task.Features, task.Actions, task.Features)
	}
	policy := *p
	policy.recurrent = nil
	return &evaluationAgent{Agent: p.agent, policy: &policy, task: task, rng: rand.New(rand.NewPCG(task.Seed, 0))}, nil
}

func (*evaluationAgent) Adopt(lrm.Automaton, *lrm.Traces) error { return nil }

func (a *evaluationAgent) Learn(e lrm.Experience) error {
	if e.Status != lrm.Running {
		a.policy.recurrent = nil
	}
	return nil
}

func (a *evaluationAgent) Act(o lrm.Observation, u int) (action int, err error) {
	a.policy.state = u
	explores := a.rng.Float64() < a.task.Settings.Epsilon
	if _, isBaseline := a.Agent.(lrm.Baseline); isBaseline {
		action, err = a.policy.selectGreedyAction(o) // its memory needs every observation, so nothing can be cached
	} else if !explores {
		action, err = a.cache.lookupAction(a.policy, o)
	}
	if explores {
		action = a.rng.IntN(a.task.Actions)
	}
	return action, err
}

// Optimal returns the paper's optimal line: the reward per 10,000 steps of the
// environment's scripted policy with ε = 0.1, over a million steps. It reports
// false if the environment has no such policy.
func Optimal(newEnv lrm.EnvFactory) (float64, bool) {
	env := newEnv()
	scripted, ok := env.(lrm.Scripted)
	if !ok {
		return 0, false
	}
	return lrm.Record(env, 1_000_000, 0, 0.1, func(lrm.Observation, []lrm.Step) int { return scripted.OptimalAction() }).RewardRate(), true
}
