package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/milp"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// learnOptions are the flags that define a learning problem and select its learner.
type learnOptions struct {
	problem                        lrm.Problem
	method, objective              string
	local                          search.Local
	tabu                           search.Tabu
	highs                          milp.HiGHS
	crossValidate                  bool
	hasStateLimit                  bool // -states was given
	selectsObjective               bool // the traces decide between the code length and the likelihood
	startPath, heldOutPath, lpPath string
}

func defineLearnFlags(flags *flag.FlagSet) *learnOptions {
	o := new(learnOptions)
	flags.IntVar(&o.problem.States, "states", 0, fmt.Sprintf("the maximum number of states (default %d for the code-length objective, %d for likelihood, and otherwise %d)",
		search.MaxStates, search.StateLimit(lrm.LikelihoodObjective{}), lrm.PaperStates))
	flags.StringVar(&o.method, "method", "local", "`local`, tabu, exact or milp")
	flags.StringVar(&o.objective, "objective", "", "`code-length`, default (the paper's cost with penalties against overfitting) or paper (default: code-length, or the likelihood if observations repeat, but paper with -raw and for every method but local)")
	flags.BoolVar(&o.problem.Raw, "raw", false, rawUsage)
	flags.Uint64Var(&o.problem.Seed, "seed", 0, "the random seed")
	flags.DurationVar(&o.problem.TimeLimit, "time-limit", 0, "stop after this duration, such as 30s, with the best machine so far")
	flags.StringVar(&o.startPath, "start", "", "the `file` of a learned machine from which the search starts")
	flags.StringVar(&o.heldOutPath, "held-out", "", "a `file` of held-out traces on which to evaluate the machine")
	flags.BoolVar(&o.crossValidate, "check", false, "hold out every fifth trace, learn again, and evaluate that machine on them (default: on for every objective but paper)")
	flags.IntVar(&o.local.Moves, "moves", 0, fmt.Sprintf("local: the number of candidate machines in each run (default %d, fewer for long traces under code-length, and %d for paper)",
		search.DefaultMoves(lrm.DefaultObjective{}), search.DefaultMoves(lrm.PaperObjective{})))
	flags.IntVar(&o.tabu.Steps, "steps", 0, "tabu: the number of steps (default 100)")
	flags.BoolVar(&o.highs.Literal, "literal", false, "milp: use the supplement's model, not the tightened one")
	flags.StringVar(&o.lpPath, "lp", "", "milp: write the model to this `file`, and do not solve it")
	return o
}

// codeLengthName is the value of -objective for [lrm.CodeLengthObjective].
const codeLengthName = "code-length"

const rawUsage = "do not compress the traces: keep the repeats of a label"

// methodFlags are the flags that apply to one method only.
var methodFlags = []struct{ name, method string }{{"moves", "local"}, {"steps", "tabu"}, {"literal", "milp"}, {"lp", "milp"}}

// resolve validates the parsed flags, sets the defaults that depend on other flags, and returns the learner.
func (o *learnOptions) resolve(flags *flag.FlagSet) (lrm.Learner, error) {
	learner, ok := map[string]lrm.Learner{"local": o.local, "tabu": o.tabu, "exact": search.Exact{}, "milp": o.highs}[o.method]
	if !ok {
		return nil, usageErrorf("unknown method %q: choose from local, tabu, exact and milp", o.method)
	}
	for _, f := range methodFlags {
		if f.method != o.method && isFlagSet(flags, f.name) {
			return nil, usageErrorf("-%s is for -method %s, not %s", f.name, f.method, o.method)
		}
	}
	if o.objective == "" {
		if o.objective = "paper"; o.method == "local" && !o.problem.Raw {
			o.objective, o.selectsObjective = codeLengthName, true
		}
	}
	var err error
	maxStates := lrm.PaperStates
	if o.objective == codeLengthName {
		// loadProblem sets the objective, which depends on the traces.
		if o.method == "local" {
			maxStates = search.MaxStates
		}
	} else if o.problem.Objective, err = lookupObjective(o.objective, lrm.DefaultObjective{}); err != nil {
		return nil, usageErrorf("unknown objective %q: choose from %s, default and paper", o.objective, codeLengthName)
	}
	if o.hasStateLimit = isFlagSet(flags, "states"); !o.hasStateLimit {
		o.problem.States = maxStates
	}
	if o.objective != "paper" && (o.method == "exact" || o.method == "milp") {
		return nil, usageErrorf("-method %s does not support -objective %s: it minimises only the paper's", o.method, o.objective)
	}
	if !isFlagSet(flags, "check") {
		o.crossValidate = o.objective != "paper"
	}
	err = cmp.Or(
		validate.InRange("-states", o.problem.States, 1, search.MaxStates),
		validate.AtLeast("-moves", o.local.Moves, 0),
		validate.AtLeast("-steps", o.tabu.Steps, 0),
		validate.AtLeast("-time-limit, in seconds,", o.problem.TimeLimit.Seconds(), 0))
	if err != nil {
		return nil, usageError{err}
	}
	return learner, nil
}

// lookupObjective returns the paper's objective or defaultObjective.
func lookupObjective(name string, defaultObjective lrm.Objective) (lrm.Objective, error) {
	if objective, ok := map[string]lrm.Objective{"default": defaultObjective, "paper": lrm.PaperObjective{}}[name]; ok {
		return objective, nil
	}
	return nil, usageErrorf("unknown objective %q: choose default or paper", name)
}

// loadProblem reads the traces, and the files of -start and -held-out.
func (o *learnOptions) loadProblem(ctx context.Context, c console, reader *traceReader, tracesPath string) (problem lrm.Problem, err error) {
	problem = o.problem
	if o.startPath != "" {
		machine, err := c.readMachine(ctx, o.startPath)
		if err != nil {
			return problem, err
		}
		var isTable bool
		if problem.Start, isTable = machine.(*lrm.Machine); !isTable {
			return problem, fmt.Errorf("%s has formulas: -start takes a table of transitions, as learn writes to a .json file", o.startPath)
		}
	}
	if o.heldOutPath != "" {
		if problem.HeldOut, err = reader.readTraces(ctx, c, o.heldOutPath); err != nil {
			return problem, err
		}
	}
	if problem.Traces, err = reader.readTraces(ctx, c, tracesPath); err != nil {
		return problem, err
	}
	switch {
	case problem.NeedsDetectors() && (!o.selectsObjective || problem.HeldOut != nil):
		err = fmt.Errorf("%s has no labels, which -objective, -raw, -held-out and every -method but local need", tracesPath)
	case o.selectsObjective:
		if problem.Objective, err = lrm.SelectObjective(problem.Traces); !o.hasStateLimit {
			problem.States = search.StateLimit(problem.Objective)
		}
	case o.objective == codeLengthName:
		problem.Objective = lrm.NewCodeLengthObjective(problem.Traces)
	}
	return problem, err
}
