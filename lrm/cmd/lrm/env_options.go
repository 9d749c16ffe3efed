package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// envOptions are the flags that select an environment.
type envOptions struct {
	name string // a domain, the path of a text map, or gymPrefix and an ID
	wrapperOptions
	gym gymOptions
}

// wrapperOptions are the flags that wrap an environment. A zero value disables its wrapper.
type wrapperOptions struct {
	observationNoise, labelNoise, rewardScale float64
	endless, withholdsLabels                  bool
	propositionNoise
}

// propositionNoise holds the flags of [envs.MisreadPropositions] and [envs.IrrelevantPropositions].
type propositionNoise struct {
	misreadProbability float64
	irrelevantCount    int
	flipProbability    float64 // 0 means defaultFlipProbability
}

const (
	defaultFlipProbability = 0.1
	maxIrrelevantCount     = 100
)

// addIrrelevantPropositions returns newEnv itself if irrelevantCount is 0.
func (n propositionNoise) addIrrelevantPropositions(newEnv lrm.EnvFactory) lrm.EnvFactory {
	if n.irrelevantCount == 0 {
		return newEnv
	}
	return envs.IrrelevantPropositions(newEnv, n.irrelevantCount, cmp.Or(n.flipProbability, defaultFlipProbability))
}

var wrapperFlagNames = []string{"noise", "glitches", "misread", "irrelevant", "flips", "scale", "endless", "no-labels"}

func (o *envOptions) defineFlags(flags *flag.FlagSet) {
	flags.StringVar(&o.name, "env", "", "a `domain` ("+strings.Join(envs.NamePatterns(), ", ")+"), the file of a text map, or gym:[MODULE:]ID or gym:FILE.py:FUNCTION for Gymnasium")
	o.gym.defineFlags(flags)
	flags.Float64Var(&o.observationNoise, "noise", 0, "add Gaussian noise with this standard `deviation` to every observation")
	flags.Float64Var(&o.labelNoise, "glitches", 0, "label noise: replace this `fraction` of the labels by random ones")
	flags.Float64Var(&o.misreadProbability, "misread", 0, "label noise: invert each proposition of each label with this `probability`")
	flags.IntVar(&o.irrelevantCount, "irrelevant", 0, "add this `number` of propositions that affect nothing")
	flags.Float64Var(&o.flipProbability, "flips", 0, fmt.Sprintf("the `probability` that an -irrelevant proposition flips at a step (0 means %v)", defaultFlipProbability))
	flags.Float64Var(&o.rewardScale, "scale", 0, "multiply every reward by this `factor`")
	flags.BoolVar(&o.endless, "endless", false, "remove the environment's time limit")
	flags.BoolVar(&o.withholdsLabels, "no-labels", false, "withhold the labels, and remove their entries from a grid world's observations")
}

// paperDomains holds the run length and the optimal reward that the paper gives for each of its domains.
var paperDomains = map[string]struct {
	steps         int
	optimalReward float64
}{"cookie": {3_000_000, 200}, "symbol": {2_000_000, 480}, "keys": {4_000_000, 138}}

// computeOptimalReward returns the optimal reward per 10,000 steps, or 0 if it is unknown.
func (o envOptions) computeOptimalReward() float64 {
	reward := paperDomains[o.name].optimalReward
	if newEnv, err := o.loadUnwrappedEnv(); reward == 0 && err == nil {
		reward, _ = train.Optimal(newEnv)
	}
	return reward * cmp.Or(o.rewardScale, 1)
}

// mapPath returns the path of the text map, or "" if the environment is not one.
func (o envOptions) mapPath() string {
	if _, err := envs.Named(o.name); err == nil || o.isGym() {
		return ""
	}
	return o.name
}

// inputFiles returns the files that define a loaded environment.
func (o envOptions) inputFiles() []fileArg {
	return append(o.gym.inputFiles(), fileArg{"-env", o.mapPath()})
}

// hashMap returns the SHA-256 of the text map in hexadecimal, or "" if the environment is not one.
func (o envOptions) hashMap() (string, error) {
	if o.mapPath() == "" {
		return "", nil
	}
	text, err := os.ReadFile(o.mapPath())
	return fmt.Sprintf("%x", sha256.Sum256(text)), err
}

func (o envOptions) loadUnwrappedEnv() (lrm.EnvFactory, error) {
	if o.name == "" {
		return nil, usageErrorf("-env is missing")
	}
	if o.gym.loaded != nil {
		return o.gym.loaded.New, nil
	}
	newEnv, err := envs.Named(o.name)
	if err == nil {
		return newEnv, nil
	}
	if _, statErr := os.Stat(o.name); statErr != nil {
		return nil, usageErrorf("%w, or give the file of a text map", err)
	}
	return envs.ReadMap(o.name)
}

// loadEnv returns the factory of the environment with its wrappers. For Gymnasium, it runs Python.
func (o *envOptions) loadEnv(ctx context.Context, c console) (lrm.EnvFactory, error) {
	err := cmp.Or(
		validate.InRange("-noise", o.observationNoise, 0, 1e6),
		validate.InRange("-glitches", o.labelNoise, 0, 1),
		validate.InRange("-misread", o.misreadProbability, 0, 1),
		validate.InRange("-irrelevant", o.irrelevantCount, 0, maxIrrelevantCount),
		validate.InRange("-flips", o.flipProbability, 0, 1),
		validate.InRange("-scale", o.rewardScale, 0, 1e12))
	if err != nil {
		return nil, usageError{err}
	}
	if o.flipProbability > 0 && o.irrelevantCount == 0 {
		return nil, usageErrorf("-flips needs -irrelevant, the number of propositions that flip")
	}
	if o.withholdsLabels && (o.labelNoise > 0 || o.propositionNoise != propositionNoise{}) {
		return nil, usageErrorf("-no-labels leaves no labels for -glitches, -misread or -irrelevant to change")
	}
	if err := o.loadGym(ctx, c); err != nil {
		return nil, err
	}
	newEnv, err := o.loadUnwrappedEnv()
	if err != nil {
		return nil, err
	}
	if o.withholdsLabels {
		newEnv = envs.WithoutLabels(newEnv)
	}
	if o.observationNoise > 0 {
		newEnv = envs.NoisyObservations(newEnv, o.observationNoise)
	}
	if newEnv, err = o.addLabelNoise(newEnv); err != nil {
		return nil, err
	}
	if o.rewardScale > 0 {
		newEnv = envs.ScaledRewards(newEnv, o.rewardScale)
	}
	if o.endless {
		newEnv = envs.Endless(newEnv)
	}
	return newEnv, nil
}

// addLabelNoise applies the wrappers that change labels. They may sample labels with [lrm.Collect], which panics if the environment fails.
func (o wrapperOptions) addLabelNoise(newEnv lrm.EnvFactory) (_ lrm.EnvFactory, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("sampling labels for -glitches or -misread: %v", cause)
		}
	}()
	if o.labelNoise > 0 {
		newEnv = envs.NoisyLabels(newEnv, o.labelNoise)
	}
	if o.misreadProbability > 0 {
		newEnv = envs.MisreadPropositions(newEnv, o.misreadProbability)
	}
	return o.addIrrelevantPropositions(newEnv), nil
}

// loadPerfectMachine returns the perfect machine of the environment without its wrappers, except that it ignores -irrelevant propositions.
func (o envOptions) loadPerfectMachine() (*lrm.Machine, error) {
	if o.isGym() {
		return nil, fmt.Errorf("%s has no perfect machine", o.name)
	}
	if o.withholdsLabels {
		return nil, usageErrorf("the perfect machine reads labels, which -no-labels withholds")
	}
	newEnv, err := o.loadUnwrappedEnv()
	if err != nil {
		return nil, err
	}
	solved, ok := o.addIrrelevantPropositions(newEnv)().(lrm.Solved)
	if !ok {
		return nil, fmt.Errorf("%s has no perfect machine", o.name)
	}
	return solved.PerfectMachine(), nil
}
