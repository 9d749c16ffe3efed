package main

import (
	"context"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/sweep"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// sweepOptions are the flags that define a sweep.
type sweepOptions struct {
	base         *trainOptions // its env and agent are comma-separated lists
	variantSpecs []string      // each is "NAME: FLAGS"
	seeds        []uint64
	goal         *float64
}

func defineSweepFlags(flags *flag.FlagSet) *sweepOptions {
	o := &sweepOptions{base: defineTrainFlags(flags), seeds: sweep.Seeds(5)}
	flags.Func("variant", "add a variant, as `'NAME: FLAGS'`; may be repeated (default: one for each -agent)", func(spec string) error {
		o.variantSpecs = append(o.variantSpecs, spec)
		return nil
	})
	flags.Func("seeds", "a `number` of seeds from 0, or a range such as 100-129 (default 5)", func(text string) (err error) {
		o.seeds, err = parseSeeds(text)
		return err
	})
	flags.Func("goal", "the final `reward` per 10,000 steps that counts as solved (default: 95% of optimal, if that is known)", func(text string) error {
		goal, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(goal) || math.IsInf(goal, 0) {
			return errors.New("not a finite number")
		}
		o.goal = &goal
		return nil
	})
	return o
}

// parseSeeds parses a count of seeds, or an inclusive range FIRST-LAST.
func parseSeeds(text string) ([]uint64, error) {
	firstText, lastText, isRange := strings.Cut(text, "-")
	first, err := strconv.ParseUint(firstText, 10, 63)
	last := first - 1
	if !isRange {
		first = 0
	} else if err == nil {
		last, err = strconv.ParseUint(lastText, 10, 63)
	}
	if err != nil || last < first || last-first >= sweep.MaxRuns {
		return nil, fmt.Errorf("give from 1 to %d seeds, as a number or as FIRST-LAST", sweep.MaxRuns)
	}
	seeds := sweep.Seeds(int(last-first) + 1)
	for i := range seeds {
		seeds[i] += first
	}
	return seeds, nil
}

// variantOptions are the flags of one variant in one environment.
type variantOptions struct {
	*trainOptions
	name      string
	hasOwnEnv bool // the variant's own flags include -env
}

// expandVariants returns the cross product of variants and environments, ordered by environment.
func (o *sweepOptions) expandVariants() (variants []variantOptions, err error) {
	specs, envNames := o.variantSpecs, strings.Split(o.base.env.name, ",")
	if specs == nil {
		for agent := range strings.SplitSeq(o.base.agent, ",") {
			specs = append(specs, agent+": -agent "+agent)
		}
	}
	for i, name := range envNames {
		envNames[i] = strings.TrimSpace(name)
	}
	for _, spec := range specs {
		for _, envName := range envNames {
			v, err := o.parseVariant(spec, envName)
			if err != nil {
				return nil, usageErrorf("the variant %q: %w", spec, err)
			}
			i := slices.IndexFunc(variants, func(other variantOptions) bool {
				return other.name == v.name && other.env.name == v.env.name && other.hasOwnEnv != v.hasOwnEnv
			})
			if i < 0 {
				variants = append(variants, v)
			} else if v.hasOwnEnv {
				variants[i] = v
			}
			if v.hasOwnEnv {
				break
			}
		}
	}
	slices.SortStableFunc(variants, func(a, b variantOptions) int {
		return slices.Index(envNames, a.env.name) - slices.Index(envNames, b.env.name)
	})
	return variants, nil
}

// parseVariant applies the flags in spec to a copy of the base options for one environment.
func (o *sweepOptions) parseVariant(spec, envName string) (v variantOptions, err error) {
	name, commandLine, hasColon := strings.Cut(spec, ":")
	if v.name = strings.TrimSpace(name); !hasColon || v.name == "" || v.name[0] == '-' {
		return v, errors.New("it must start with a name and a colon")
	}
	tokenizer := csv.NewReader(strings.NewReader(strings.TrimSpace(commandLine))) // so that double quotes protect a space
	tokenizer.Comma, tokenizer.TrimLeadingSpace = ' ', true
	args, err := tokenizer.Read()
	if err != nil && !errors.Is(err, io.EOF) {
		return v, err
	}
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	v.trainOptions = defineTrainFlags(flags)
	*v.trainOptions = *o.base
	v.env.name, v.overrides = envName, slices.Clone(v.overrides)
	if err := flags.Parse(args); err != nil {
		return v, err
	}
	v.hasOwnEnv = isFlagSet(flags, "env")
	switch {
	case flags.NArg() > 0:
		return v, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case v.hasOverride("Seed"):
		return v, errors.New("a sweep takes -seeds, not -seed")
	}
	return v, nil
}

// buildSweep returns the sweep, and the files that its variants read.
func (o *sweepOptions) buildSweep(ctx context.Context, c console) (s sweep.Sweep, inputFiles []fileArg, err error) {
	variants, err := o.expandVariants()
	if err != nil {
		return s, nil, err
	}
	s.Seeds = o.seeds
	type envKey struct {
		name string
		wrapperOptions
	}
	optimalRewards := map[envKey]float64{}
	for _, v := range variants {
		inputs, err := v.buildInputs(ctx, c)
		if err != nil {
			return s, nil, err
		}
		if err := checkVariant(inputs); err != nil {
			return s, nil, usageErrorf("%s on %s: %w", v.name, v.env.name, err)
		}
		key := envKey{v.env.name, v.env.wrapperOptions}
		if _, cached := optimalRewards[key]; !cached {
			optimalRewards[key] = v.env.computeOptimalReward()
		}
		variant := sweep.Variant{Name: v.name, Group: v.env.name, Env: inputs.newEnv, Agent: inputs.newAgent, Config: inputs.config, Goal: o.goal}
		// The environment's optimum does not apply if the machine gives the rewards.
		if _, isTable := variant.Config.Machine.(*lrm.Machine); variant.Config.Machine == nil || isTable && !variant.Config.MachinePays {
			variant.Optimal = optimalRewards[key]
		}
		s.Variants, inputFiles = append(s.Variants, variant), append(inputFiles, v.inputFiles()...)
	}
	return s, inputFiles, nil
}

// checkVariant returns an error if the environment rejects the machine, or the agent its settings.
// A run would find that only once it starts, which can be hours later in a cluster's queue.
func checkVariant(inputs trainInputs) error {
	session, err := train.Start(inputs.newEnv, tabular.Q, inputs.config)
	if err == nil {
		session.Close()
		_, err = inputs.newAgent(session.Run().Task)
	}
	return err
}
