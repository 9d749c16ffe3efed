package train_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
)

func TestStart_NamesInvalidSetting(t *testing.T) {
	for name, invalidate := range map[string]func(*train.Config){
		"States":      func(c *train.Config) { c.States = -1 },
		"Steps":       func(c *train.Config) { c.Steps = -1 },
		"WarmUp":      func(c *train.Config) { c.WarmUp = 0 },
		"Learner":     func(c *train.Config) { c.Learner = nil },
		"MachinePays": func(c *train.Config) { c.MachinePays = true },
		"Rate":        func(c *train.Config) { c.Agent.Rate = -1e-3 },
		"Gamma":       func(c *train.Config) { c.Agent.Gamma = math.NaN() },
		"Epsilon":     func(c *train.Config) { c.Agent.Epsilon = 2 },
		"Batch":       func(c *train.Config) { c.Agent.Batch = 0 },
		"Advantage":   func(c *train.Config) { c.Agent.Advantage = 0 },
	} {
		config := train.Default()
		invalidate(&config)
		_, err := train.Start(envs.Cookie, nets.DQRM, config)
		assertErrorContains(t, err, name)
	}
}

func TestValidate_StateLimitAgreesWithLearner(t *testing.T) {
	problem := lrm.Problem{Traces: lrm.NewTraces(lrm.NewTrace("a", "b"))}
	for _, learner := range []lrm.Learner{search.Local{Moves: 10}, search.Tabu{Steps: 1}, search.Exact{}} {
		config, limit := train.Paper(), learner.(lrm.StateLimiter).MaxStates()
		for _, states := range []int{limit, limit + 1} {
			config.Learner, config.States, problem.States = learner, states, states
			_, learnErr := learner.Learn(t.Context(), problem)
			if err := config.Validate(); (err != nil) != (states > limit) || (learnErr != nil) != (states > limit) {
				t.Errorf("%T with %d states: Validate gave %v, and Learn %v", learner, states, err, learnErr)
			}
		}
		assertErrorContains(t, config.Validate(), fmt.Sprintf("States must be from 1 to %d", limit))
	}
}

type propositionListingEnv struct{ lrm.Env }

func (propositionListingEnv) Propositions() []string { return []string{"mail", "coffee"} }

func TestStart_MachineWithUnknownProposition(t *testing.T) {
	newUnlistedEnv := newScriptedEnv(nil, "ab")
	newEnv := func() lrm.Env { return propositionListingEnv{newUnlistedEnv()} }
	newRuleMachine := func(formula string) lrm.Automaton {
		rule := lrm.Rule{Formula: testkit.Must(lrm.ParseFormula(formula)), To: 1}
		return testkit.Must(lrm.NewRuleMachine(lrm.RuleMachineSpec{States: 2, Rules: []lrm.Rule{rule}}))
	}
	config := train.Default()
	for _, config.Machine = range []lrm.Automaton{newLatchMachine("coffee mail"), newRuleMachine("coffee & !mail | True")} {
		testkit.Must(train.Start(newEnv, tabular.QRM, config))
	}
	for _, config.Machine = range []lrm.Automaton{newLatchMachine("cofee mail plant"), newRuleMachine("cofee | mail & !plant & cofee")} {
		_, err := train.Start(newEnv, tabular.QRM, config)
		assertErrorContains(t, err, "does not have: cofee, plant (it has: coffee, mail)")
		testkit.Must(train.Start(newUnlistedEnv, tabular.QRM, config))
	}
}
