// Package rmtabular offers the tabular agents of the reward_machines library (Toro Icarte
// et al., 2022): Q-learning, CRM and HRM, each with or without reward shaping. They are
// meant for a given machine, and update their tables once for each step, with no replay.
//
// Of [lrm.AgentSettings] they read only Epsilon and Gamma. [Settings] holds the rest.
package rmtabular

import (
	"cmp"
	"math"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/counterfactual"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// QLearning is [Settings.QLearning] with the [Published] settings.
func QLearning(task lrm.Task) (lrm.Agent, error) { return Published().QLearning(task) }

// CRM is [Settings.CRM] with the [Published] settings.
func CRM(task lrm.Task) (lrm.Agent, error) { return Published().CRM(task) }

// HRM is [Settings.HRM] with the [Published] settings.
func HRM(task lrm.Task) (lrm.Agent, error) { return Published().HRM(task) }

// ShapedQLearning is [QLearning] with reward shaping.
func ShapedQLearning(task lrm.Task) (lrm.Agent, error) {
	return Published().withShaping().QLearning(task)
}

// ShapedCRM is [CRM] with reward shaping.
func ShapedCRM(task lrm.Task) (lrm.Agent, error) { return Published().withShaping().CRM(task) }

// ShapedHRM is [HRM] with reward shaping.
func ShapedHRM(task lrm.Task) (lrm.Agent, error) { return Published().withShaping().HRM(task) }

// Settings are the agents' hyperparameters. Its methods QLearning, CRM and HRM are agent factories.
type Settings struct {
	StepSize     float64 // α, the fraction of its error that an update removes from a value
	InitialValue float64 // of every action and option; if it exceeds the true values, the agent explores

	Shaping         bool    // adds [counterfactual.Shaping] to the rewards that the agent learns from
	ShapingDiscount float64 // of the value iteration over the machine

	OptionReward float64 // HRM's bonus for achieving an option
}

// Published returns the settings of the published grid-world results, without shaping. They suit rewards of about 1.
func Published() Settings {
	return Settings{StepSize: 0.5, InitialValue: 2, ShapingDiscount: 0.9, OptionReward: 1}
}

func (s Settings) withShaping() Settings {
	s.Shaping = true
	return s
}

// Validate returns an error that names the first setting out of range.
func (s Settings) Validate() error {
	return cmp.Or(
		validate.Positive("StepSize", s.StepSize),
		validate.InRange("StepSize", s.StepSize, 0, 1),
		validate.InRange("InitialValue", s.InitialValue, -math.MaxFloat64, math.MaxFloat64),
		validate.InRange("ShapingDiscount", s.ShapingDiscount, 0, counterfactual.MaxMachineDiscount),
		validate.AtLeast("OptionReward", s.OptionReward, 0))
}

// QLearning makes an agent that runs Q-learning on pairs of observation and machine state.
func (s Settings) QLearning(task lrm.Task) (lrm.Agent, error) { return newQAgent(task, s, qLearning) }

// CRM makes an agent that runs Q-learning with counterfactual experience: each step trains every machine state.
func (s Settings) CRM(task lrm.Task) (lrm.Agent, error) { return newQAgent(task, s, crm) }

// HRM makes a hierarchical agent. It learns a policy for each [counterfactual.Option] from every
// step, and a controller that selects an option whenever the previous one ends. An option
// takes its edge as soon as it can, whatever follows, so the result may not be optimal.
func (s Settings) HRM(task lrm.Task) (lrm.Agent, error) { return newHRMAgent(task, s) }
