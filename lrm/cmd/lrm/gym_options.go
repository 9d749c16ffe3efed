package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lrm-go/rewardmachines/envs/gym"
	"github.com/lrm-go/rewardmachines/lrm"
)

// gymPrefix starts the -env of a Gymnasium environment.
const gymPrefix = "gym:"

// gymOptions are the flags of a Gymnasium environment, besides its ID.
type gymOptions struct {
	args           map[string]string // never modified, since the variants of a sweep share it
	labels, python string
	timeout        time.Duration
	render         bool

	// fileHash is the [gym.Environment.FileHash]. If it is set before loadGym, the files must still have it.
	fileHash string
	loaded   *gym.Environment // nil before loadGym
}

func (o *gymOptions) defineFlags(flags *flag.FlagSet) {
	flags.StringVar(&o.python, "python", "", "for gym: the Python `interpreter` (default $LRM_PYTHON, or python3)")
	flags.StringVar(&o.labels, "labels", "", "for gym: the labelling function, as `FILE.py:FUNCTION`, or info:KEY")
	flags.DurationVar(&o.timeout, "env-timeout", gym.DefaultTimeout, "for gym: the `time` after which a reset or step has failed")
	flags.Func("env-arg", "for gym: a keyword argument, as `NAME=VALUE`; may be repeated", func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return errors.New("expected NAME=VALUE")
		}
		o.args = mergeArgs(o.args, map[string]string{name: value})
		return nil
	})
}

func mergeArgs(base, overrides map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, base)
	maps.Copy(merged, overrides)
	return merged
}

// listArgs returns each keyword argument as NAME=VALUE, sorted by name.
func (o gymOptions) listArgs() (args []string) {
	for _, name := range slices.Sorted(maps.Keys(o.args)) {
		args = append(args, name+"="+o.args[name])
	}
	return args
}

func (o gymOptions) inputFiles() (files []fileArg) {
	if o.loaded != nil {
		for _, path := range o.loaded.Files() {
			files = append(files, fileArg{"of Python", path})
		}
	}
	return files
}

func (o envOptions) isGym() bool { return strings.HasPrefix(o.name, gymPrefix) }

// loadGym runs Python to load the environment, if it is Gymnasium's.
func (o *envOptions) loadGym(ctx context.Context, c console) (err error) {
	g := &o.gym
	if !o.isGym() {
		if len(g.args) > 0 || g.labels != "" {
			return usageErrorf("-env-arg and -labels need a Gymnasium environment, but -env is %q", o.name)
		}
		return nil
	}
	g.loaded, err = gym.Load(ctx, gym.Options{
		ID: strings.TrimPrefix(o.name, gymPrefix), Args: g.args, Labels: g.labels, Render: g.render,
		Python: g.python, Timeout: g.timeout, Output: c.stderr,
	})
	if err != nil {
		return err
	}
	if g.fileHash != "" && g.fileHash != g.loaded.FileHash() {
		return fmt.Errorf("the Python files of %s or its labels have changed since the agent was trained: give -env to use them anyway", o.name)
	}
	g.fileHash = g.loaded.FileHash()
	if ignored := g.loaded.IgnoredEntries(); len(ignored) > 0 {
		fmt.Fprintf(c.stderr, "%s: the agent does not see these text entries: %s\n", o.name, strings.Join(ignored, ", "))
	}
	return nil
}

// loadRenderedGym is loadEnv for instances that render. Those may read
// more files than in training, such as sprites, so the file hash is not compared.
func (o envOptions) loadRenderedGym(ctx context.Context, c console) (lrm.EnvFactory, error) {
	o.gym.render, o.gym.fileHash = true, ""
	return o.loadEnv(ctx, c)
}

// overrideGym applies the flags of evaluate to the options from a saved agent. It returns
// an error if those name Python code, and the user has given neither -python nor -env.
func (o *envOptions) overrideGym(override envOptions, flags *flag.FlagSet) error {
	stored := o.gym
	o.gym = override.gym
	switch hasEnv := override.name != ""; {
	case !o.isGym() || hasEnv && !override.isGym():
		return nil
	case !hasEnv && override.gym.python == "":
		return usageErrorf("evaluating this agent runs Python code: its environment is %q, with the arguments %q and the labels %q; "+
			"if you trust those, add -python with an interpreter, such as python3", o.name, stored.listArgs(), stored.labels)
	case !hasEnv && !isFlagSet(flags, "labels") && !isFlagSet(flags, "env-arg"):
		o.gym.fileHash = stored.fileHash
	}
	o.gym.args = mergeArgs(stored.args, override.gym.args)
	if !isFlagSet(flags, "labels") {
		o.gym.labels = stored.labels
	}
	return nil
}
