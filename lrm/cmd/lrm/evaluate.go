package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm/train"
)

var evaluateCommand = command{
	name:     "evaluate",
	operands: "AGENT",
	description: `Run an agent that train -save wrote, without learning.

The environment is that of its training, unless -env is given. If its text map
was edited or moved, -env is required. Any of -noise, -glitches, -misread,
-irrelevant, -flips, -scale, -endless and -no-labels replaces all those values
from training.

An agent from a Gymnasium environment needs -python or -env, since evaluating it
runs the Python code that its file names.`,
	examples: []string{
		"lrm evaluate cookie.agent",
		"lrm evaluate -epsilon 0 -steps 2000 -trajectories steps.csv cookie.agent",
		"lrm evaluate -python python3 -epsilon 0 -gif episode.gif cartpole.agent",
	},
	defineFlags: func(flags *flag.FlagSet) runFunc {
		var (
			override   envOptions
			evaluation train.Evaluation
		)
		override.defineFlags(flags)
		outputs := defineRunOutputFlags(flags)
		outputs.isEvaluation = true
		flags.IntVar(&evaluation.Steps, "steps", finalStepCount, "the number of steps")
		flags.Uint64Var(&evaluation.Seed, "seed", 0, "the random seed")
		flags.Float64Var(&evaluation.Epsilon, "epsilon", 0.1, "the probability of a random action")
		flags.StringVar(&outputs.animationPath, "gif", "", "animate the first episode beside the machine, in this GIF `file`")
		agentName := flags.String("agent", "", "the type of `agent`, for a file that another program saved")
		return func(ctx context.Context, c console, operands []string) error {
			agentPath := operands[0]
			policy, metadata, err := loadAgent(ctx, c, agentPath, *agentName)
			if err != nil {
				return fmt.Errorf("%s: %w", agentPath, err)
			}
			if err := metadata.env.overrideGym(override, flags); err != nil {
				return fmt.Errorf("%s: %w", agentPath, err)
			}
			if override.name != "" {
				metadata.env.name = override.name
			} else if err := metadata.checkMap(); err != nil {
				return fmt.Errorf("%s: %w", agentPath, err)
			}
			if slices.ContainsFunc(wrapperFlagNames, func(name string) bool { return isFlagSet(flags, name) }) {
				metadata.env.wrapperOptions = override.wrapperOptions
			}
			newEnv, err := metadata.env.loadEnv(ctx, c)
			if err != nil {
				return err
			}
			if err := outputs.check(c, append(metadata.env.inputFiles(), fileArg{"AGENT", agentPath})); err != nil {
				return err
			}
			newRenderedEnv := newEnv
			if outputs.animationPath != "" && metadata.env.isGym() {
				if newRenderedEnv, err = metadata.env.loadRenderedGym(ctx, c); err != nil {
					return fmt.Errorf("-gif: %w", err)
				}
			}
			run, err := policy.Evaluate(ctx, newEnv, evaluation)
			switch {
			case err == nil:
				return errors.Join(outputs.write(c, run, metadata), outputs.writeAnimation(c, newRenderedEnv, run))
			case errors.Is(err, context.Canceled):
				return outputs.write(c, run, metadata)
			case errors.Is(err, train.ErrEnv) && run != nil:
				return errors.Join(err, outputs.write(c, run, metadata))
			}
			return err
		}
	},
}
