package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

var collectCommand = command{
	name:     "collect",
	operands: "[OUTPUT]",
	description: `Record traces in a domain, a text map or a Gymnasium environment.

The extension of OUTPUT selects the format, as for convert. Without OUTPUT, the
traces go to standard output as CSV.`,
	examples: []string{
		"lrm collect -env cookie cookie.csv.gz",
		"lrm collect -env office.txt -steps 50000 | lrm learn -",
		"lrm collect -env keys -policy scripted -epsilon 0.1 expert.jsonl",
	},
	defineFlags: func(flags *flag.FlagSet) runFunc {
		var options envOptions
		options.defineFlags(flags)
		steps := flags.Int("steps", 200_000, "the number of steps to record")
		seed := flags.Uint64("seed", 0, "the random seed")
		policyName := flags.String("policy", "random", "random, or scripted for a domain's optimal policy")
		epsilon := flags.Float64("epsilon", 0, "the probability that the scripted policy takes a random action")
		withObservations := flags.Bool("observations", false, "also record the observations (default: on if there is no labelling function)")
		format := formats.CSV
		defineFormatFlag(flags, &format, "to", "the `format` for standard output (default csv)")
		return func(ctx context.Context, c console, operands []string) error {
			err := cmp.Or(validate.InRange("-steps", *steps, 1, formats.MaxSteps), validate.InRange("-epsilon", *epsilon, 0, 1))
			output := append(operands, stdioPath)[0]
			if err == nil && output != stdioPath {
				format, err = formats.FormatOf(output)
			}
			if err != nil {
				return usageError{err}
			}
			env, policy, err := newEnvAndPolicy(ctx, c, &options, *policyName)
			if err != nil {
				return err
			}
			if err := c.checkFiles(options.inputFiles(), []fileArg{{"OUTPUT", output}}); err != nil {
				return err
			}
			record := lrm.Record
			if *withObservations || !isFlagSet(flags, "observations") && (options.withholdsLabels || options.isGym() && options.gym.labels == "") {
				record = lrm.RecordObservations
			}
			done := make(chan *lrm.Traces, 1)
			go func() {
				traces := record(env, *steps, *seed, *epsilon, policy)
				lrm.CloseEnv(env)
				done <- traces
			}()
			select {
			case <-ctx.Done():
				return ctx.Err()
			case traces := <-done:
				if len(traces.List) == 0 {
					return lrm.EnvErr(env)
				}
				fmt.Fprintf(c.stderr, "%d traces with %d labels; reward %.4g per 10,000 steps\n", len(traces.List), len(traces.Labels()), traces.RewardRate())
				return errors.Join(lrm.EnvErr(env), c.writeOutput(output, func(w io.Writer) error { return formats.EncodeTraces(w, traces, format) }))
			}
		}
	},
}

// newEnvAndPolicy returns an environment and the named policy for it. The random policy is nil.
func newEnvAndPolicy(ctx context.Context, c console, options *envOptions, policyName string) (lrm.Env, lrm.Policy, error) {
	if policyName != "random" && policyName != "scripted" {
		return nil, nil, usageErrorf("unknown policy %q: choose random or scripted", policyName)
	}
	newEnv, err := options.loadEnv(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	env := newEnv()
	if policyName == "random" {
		return env, nil, nil
	}
	scripted, ok := env.(lrm.Scripted)
	if !ok {
		return nil, nil, fmt.Errorf("%s has no scripted policy", options.name)
	}
	return env, func(lrm.Observation, []lrm.Step) int { return scripted.OptimalAction() }, nil
}
