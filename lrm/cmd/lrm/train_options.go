package main

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/rmtabular"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
	"github.com/lrm-go/rewardmachines/nets/deepcrm"
)

// agentFactories holds the values of -agent. Checkpoints and saved agents store the keys.
var agentFactories = map[string]lrm.AgentFactory{
	"dqrm": nets.DQRM, "ddqn": nets.DDQN, "qrm": tabular.QRM, "q": tabular.Q,
	"stacked-ddqn": nets.StackedDDQN, "a3c": nets.A3C, "acer": nets.ACER, "ppo": nets.PPO,
	"ql": rmtabular.QLearning, "crm": rmtabular.CRM, "hrm": rmtabular.HRM, "dcrm": deepcrm.New,
	"ql-rs": rmtabular.ShapedQLearning, "crm-rs": rmtabular.ShapedCRM, "hrm-rs": rmtabular.ShapedHRM,
}

// tabularAgents are the keys of agentFactories whose agents have no network.
var tabularAgents = []string{"qrm", "q", "ql", "crm", "hrm", "ql-rs", "crm-rs", "hrm-rs"}

func lookupAgent(name string) (lrm.AgentFactory, error) {
	if newAgent, ok := agentFactories[name]; ok {
		return newAgent, nil
	}
	return nil, usageErrorf("unknown agent %q: choose from %s", name, strings.Join(slices.Sorted(maps.Keys(agentFactories)), ", "))
}

// trainOptions are the flags that define a training run.
type trainOptions struct {
	env                    envOptions
	agent, preset, machine string
	method, objective      string // "" for the preset's
	overrides              []settingOverride
}

// A settingOverride replaces one of the preset's settings.
type settingOverride struct {
	flag    string // for error messages
	setting string // a path in train.Settings, such as Agent.Width
	value   string // as JSON
}

// settingFlags are shorthands for -set.
var settingFlags = []struct {
	name     string
	settings []string
	usage    string
}{
	{"seed", []string{"Seed"}, "the random `seed` (default 0)"},
	{"steps", []string{"Steps"}, "the `number` of steps, including the warm-up (default 500000, or the paper's under its preset)"},
	{"states", []string{"States"}, "the maximum `number` of states in a learned machine (default: as many as the data supports; 10 with the paper's objective or tabu search)"},
	{"warm-up", []string{"WarmUp"}, "the `number` of steps before the first machine is learned (default: the preset's)"},
	{"rate", []string{"Agent.Rate", "Agent.Baseline.Rate"}, "the learning `rate` (default: the preset's)"},
	{"gamma", []string{"Agent.Gamma"}, "the discount `factor` (default: the preset's)"},
	{"epsilon", []string{"Agent.Epsilon"}, "the `probability` of a random action (default 0.1)"},
}

func defineTrainFlags(flags *flag.FlagSet) *trainOptions {
	o := new(trainOptions)
	o.env.defineFlags(flags)
	flags.StringVar(&o.agent, "agent", "dqrm", "dqrm or ddqn; their tabular forms qrm and q; the baselines stacked-ddqn, a3c, acer and ppo; "+
		"or, for a given machine, the tabular ql, crm and hrm, with the suffix -rs for reward shaping, and dcrm, which is crm with a network")
	flags.StringVar(&o.preset, "preset", "default", "default, or paper for the published method")
	flags.StringVar(&o.machine, "machine", "learned", "learned, perfect, or the `file` of a machine")
	flags.StringVar(&o.method, "method", "", "the search method for machines: `local` or tabu (default: the preset's)")
	flags.StringVar(&o.objective, "objective", "", "`default` (the likelihood of observations and rewards; with tabu search, the one that learn calls default) or paper (default: the preset's)")
	for _, f := range settingFlags {
		flags.Func(f.name, f.usage, func(value string) error {
			for _, setting := range f.settings {
				o.overrides = append(o.overrides, settingOverride{f.name, setting, value})
			}
			return nil
		})
	}
	flags.Func("set", "override any `setting=value` of the preset, such as Agent.Width=32; -settings lists them", func(text string) error {
		setting, value, _ := strings.Cut(text, "=")
		o.overrides = append(o.overrides, settingOverride{"set " + setting, setting, value})
		return nil
	})
	return o
}

func (o settingOverride) apply(settings *train.Settings) error {
	overlay := o.value
	if strings.HasPrefix(overlay, ".") { // a JSON number starts with a digit
		overlay = "0" + overlay
	}
	for _, field := range slices.Backward(strings.Split(o.setting, ".")) {
		overlay = fmt.Sprintf("{%s: %s}", settingNameDecoder.Replace(strconv.Quote(strings.ToLower(field))), overlay)
	}
	err := json.Unmarshal([]byte(overlay), settings, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
	if err != nil {
		return usageErrorf("-%s: %q is not a value for the setting %s, or there is no such setting; -settings lists them", o.flag, o.value, o.setting)
	}
	return nil
}

// hasOverride reports whether a flag sets the setting.
func (o *trainOptions) hasOverride(setting string) bool {
	return slices.ContainsFunc(o.overrides, func(override settingOverride) bool { return strings.EqualFold(override.setting, setting) })
}

// machinePath returns the file of -machine, or "" if the machine is not from a file.
func (o *trainOptions) machinePath() string {
	if o.machine == "learned" || o.machine == "perfect" {
		return ""
	}
	return o.machine
}

func (o *trainOptions) inputFiles() []fileArg {
	return append(o.env.inputFiles(), fileArg{"-machine", o.machinePath()})
}

// trainInputs are the arguments of [train.Start].
type trainInputs struct {
	newEnv   lrm.EnvFactory
	newAgent lrm.AgentFactory
	config   train.Config
}

func (o *trainOptions) buildInputs(ctx context.Context, c console) (trainInputs, error) {
	config, configErr := o.buildConfig(ctx, c)
	newEnv, envErr := o.env.loadEnv(ctx, c)
	newAgent, agentErr := lookupAgent(o.agent)
	if err := cmp.Or(configErr, envErr, agentErr); err != nil {
		return trainInputs{}, err
	}
	if !slices.Contains(tabularAgents, o.agent) {
		warnIfNoSIMD(c)
	}
	return trainInputs{newEnv, newAgent, config}, o.checkRewardSource(newEnv, config.Machine)
}

// rewardProbeSteps is the number of random steps in which checkRewardSource looks for a reward.
const rewardProbeSteps = 100_000

// checkRewardSource returns an error if it is unclear whose rewards a run should
// use. By default a table's rewards are ignored, so that a table written for a
// map without rewards would train the agent on no reward at all.
func (o *trainOptions) checkRewardSource(newEnv lrm.EnvFactory, machine lrm.Automaton) error {
	table, isTable := machine.(*lrm.Machine)
	if !isTable || o.env.mapPath() == "" || o.hasOverride("MachinePays") ||
		!slices.ContainsFunc(table.Transitions(), func(t lrm.Transition) bool { return t.Reward != 0 }) {
		return nil
	}
	for _, trace := range lrm.Collect(newEnv, rewardProbeSteps, 0).List {
		if slices.ContainsFunc(trace.Steps, func(step lrm.Step) bool { return step.Reward != 0 }) {
			return nil
		}
	}
	return usageErrorf("the table in %s has rewards, and the map %s gave none in %d random steps: "+
		"add -set MachinePays=true to train on the machine's rewards, or -set MachinePays=false for the map's", o.machine, o.env.name, rewardProbeSteps)
}

var simdWarning sync.Once

func warnIfNoSIMD(c console) {
	if !nets.SIMD {
		simdWarning.Do(func() {
			fmt.Fprintln(c.stderr, "This lrm was built without GOEXPERIMENT=simd, so its networks are several times slower than they could be.")
		})
	}
}

// buildConfig returns the preset with the other flags applied to it.
func (o *trainOptions) buildConfig(ctx context.Context, c console) (config train.Config, err error) {
	switch o.preset {
	case "default":
		config = train.Default()
	case "paper":
		config = train.Paper()
		if domain, ok := paperDomains[o.env.name]; ok {
			config.Steps = domain.steps
		}
	default:
		return config, usageErrorf("unknown preset %q: choose default or paper", o.preset)
	}
	if o.method != "" {
		config.Learner = map[string]lrm.Learner{"local": train.Default().Learner, "tabu": train.Paper().Learner}[o.method]
	}
	if config.Learner == nil {
		return config, usageErrorf("unknown method %q: choose local or tabu", o.method)
	}
	if o.objective != "" {
		if config.Objective, err = lookupObjective(o.objective, train.Default().Objective); err != nil {
			return config, err
		}
	}
	for _, override := range o.overrides {
		if err := override.apply(&config.Settings); err != nil {
			return config, err
		}
	}
	switch o.machine {
	case "learned":
	case "perfect":
		machine, err := o.env.loadPerfectMachine()
		if err != nil {
			return config, err
		}
		config.Machine = machine
	default:
		if config.Machine, err = c.readMachine(ctx, o.machine); err != nil {
			return config, fmt.Errorf("-machine is learned, perfect or a file: %w", err)
		}
	}
	if err := config.Validate(); err != nil {
		return config, usageError{err}
	}
	return config, nil
}
