package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/milp"
)

var learnCommand = command{
	name:     "learn",
	operands: "TRACES",
	description: `Learn a reward machine from traces.

Local search is the fastest method, and tabu search is the paper's. Exact search
and the MILP prove optimality, or give a lower bound at the time limit. On an
interrupt, each method prints its best machine so far.

By default it finds as many states as the traces support. The cost printed is
always the paper's, whichever objective was minimised. The lines that start with
"verdict" say how far the machine can be trusted.

If the traces have observations that repeat, the default objective is the
likelihood, and they need no labels: the machine detects its own propositions.`,
	examples: []string{
		"lrm learn traces.csv.gz",
		"lrm learn -states 20 -held-out test.csv.gz -o machine.json traces.csv.gz",
		"lrm learn -method tabu -seed 3 -json traces.csv.gz",
		"lrm learn -method exact -states 3 -time-limit 1m traces.csv.gz",
		"lrm learn -method milp -states 2 -lp model.lp short.csv",
	},
	defineFlags: func(flags *flag.FlagSet) runFunc {
		reader, options := defineTraceFlags(flags), defineLearnFlags(flags)
		machinePath := flags.String("o", "", "also write the machine to a .json, .rm, .dot or .py `file`")
		asJSON := flags.Bool("json", false, "print the result as JSON")
		return func(ctx context.Context, c console, operands []string) error {
			learner, err := options.resolve(flags)
			if err != nil {
				return err
			}
			machineFile := fileArg{"-o", *machinePath}
			inputs := []fileArg{{"TRACES", operands[0]}, {"-start", options.startPath}, {"-held-out", options.heldOutPath}}
			outputs := []fileArg{printedResult, machineFile}
			if options.lpPath != "" {
				outputs = []fileArg{{"-lp", options.lpPath}}
			}
			if err := cmp.Or(machineFile.checkMachineExtension(), c.checkFiles(inputs, outputs)); err != nil {
				return err
			}
			problem, err := options.loadProblem(ctx, c, reader, operands[0])
			if err != nil {
				return err
			}
			if options.lpPath != "" {
				return writeLP(c, options.lpPath, problem, options.highs.Literal)
			}
			result, err := learnMachine(ctx, c, learner, problem, options.crossValidate)
			if err != nil {
				return err
			}
			// Print first, so that the result survives a failure to write the file.
			if err := printLearnResult(c, result, problem, *asJSON); err != nil || *machinePath == "" {
				return err
			}
			return formats.WriteMachine(*machinePath, result.Machine, problem.Traces.Labels()...)
		}
	},
}

// learnMachine runs learner, and prints its progress once a second.
func learnMachine(ctx context.Context, c console, learner lrm.Learner, problem lrm.Problem, crossValidate bool) (*lrm.Result, error) {
	ctx, cancel := problem.Context(ctx) // the time limit covers the cross-validation too
	defer cancel()
	lastReport := time.Now()
	problem.Progress = func(iteration lrm.Iteration) {
		if time.Since(lastReport) >= time.Second {
			lastReport = time.Now()
			fmt.Fprintf(c.stderr, "step %d: the best score is %.2f\n", iteration.Step, iteration.Best)
		}
	}
	result, err := learner.Learn(ctx, problem)
	if err == nil && result.Diagnosis == nil {
		result.Diagnosis = lrm.Diagnose(result, result.Machine.LabelFilter().ApplyToTraces(problem.Traces))
	}
	if err == nil && crossValidate && problem.HeldOut == nil && !problem.NeedsDetectors() && ctx.Err() == nil {
		result.HeldOut, err = lrm.CrossValidate(ctx, learner, problem)
		if result.HeldOut == nil && len(problem.Traces.List) == 1 {
			fmt.Fprintln(c.stderr, "with one trace, none can be held out: give others with -held-out")
		}
	}
	return result, err
}

func printLearnResult(c console, r *lrm.Result, problem lrm.Problem, asJSON bool) error {
	if asJSON {
		result, err := newLearnJSON(r)
		if err != nil {
			return err
		}
		return c.printJSON(result)
	}
	var text strings.Builder
	for _, d := range r.Machine.LabelFilter().Detectors() {
		fmt.Fprintln(&text, d)
	}
	for _, t := range r.Machine.Transitions() {
		if fmt.Fprintf(&text, "u%d -> u%d on %v", t.From, t.To, t.Label); t.Reward != 0 {
			fmt.Fprintf(&text, ", reward %.4g", t.Reward)
		}
		if t.Terminal {
			text.WriteString(", ends the episode")
		}
		text.WriteString("\n")
	}
	filtered := r.Machine.LabelFilter().ApplyToTraces(problem.Traces)
	_, err := fmt.Fprintf(c.stdout, "%s%v\none state costs %.2f\n", text.String(), r, lrm.Cost(lrm.OneState(), problem.CostProblem(r.Machine).PrepareTraces(filtered)))
	return err
}

// writeLP writes the MILP in LP format: the supplement's model if literal is set, and otherwise the tightened one.
func writeLP(c console, path string, problem lrm.Problem, literal bool) error {
	buildModel := milp.Tight
	if literal {
		buildModel = milp.Literal
	}
	model, err := buildModel(problem)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.stderr, "the model has %v\n", model.Size())
	return c.writeOutput(path, model.WriteLP)
}
