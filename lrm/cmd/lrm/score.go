package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/lrm-go/rewardmachines/lrm"
)

var scoreCommand = command{
	name:     "score",
	operands: "MACHINE TRACES",
	description: `Compute a machine's cost on traces, and search for histories that it confuses.

The traces are compressed, unless -raw is given, the machine changes state on a
repeat of a label in them, or they have exactly two labels. Steps after the
machine has ended the task are excluded, both from its cost and from that of the
one-state machine.`,
	examples: []string{
		"lrm score machine.json test.csv.gz",
		"lrm score -json task.rm log.jsonl",
	},
	defineFlags: func(flags *flag.FlagSet) runFunc {
		reader := defineTraceFlags(flags)
		raw := flags.Bool("raw", false, rawUsage)
		asJSON := flags.Bool("json", false, "print the result as JSON")
		return func(ctx context.Context, c console, operands []string) error {
			machinePath, tracesPath := operands[0], operands[1]
			if err := c.checkFiles([]fileArg{{"MACHINE", machinePath}, {"TRACES", tracesPath}}, []fileArg{printedResult}); err != nil {
				return err
			}
			machine, err := c.readMachine(ctx, machinePath)
			if err != nil {
				return err
			}
			traces, err := reader.readTraces(ctx, c, tracesPath)
			if err != nil {
				return err
			}
			if err := lrm.FilterOf(machine).CheckDetectors(traces.EntryCount()); err != nil {
				return fmt.Errorf("%s: %w", tracesPath, err)
			}
			score := scoreMachine(machine, traces, *raw)
			if *asJSON {
				return c.printJSON(score)
			}
			_, err = fmt.Fprint(c.stdout, formatScore(score))
			return err
		}
	},
}

// scoreMachine scores m on the steps that it reads, after its label filter. It compresses the traces unless raw is set or [lrm.RepeatsMatter].
func scoreMachine(m lrm.Automaton, traces *lrm.Traces, raw bool) scoreJSON {
	traces = lrm.FilterOf(m).ApplyToTraces(traces)
	prefixes := &lrm.Traces{Actions: traces.Actions}
	for _, trace := range traces.List {
		length := 0
		for range lrm.Walk(m, trace) {
			length++
		}
		prefixes.List = append(prefixes.List, lrm.Trace{Steps: trace.Steps[:length]})
	}
	score := scoreJSON{
		Raw: raw || lrm.RepeatsMatter(m, traces), StateCount: m.States(), TraceCount: len(traces.List),
		UnreadStepCount: traces.Len() - prefixes.Len(), WrongRewardCount: lrm.CountWrongRewards(m, traces),
	}
	if confusion := lrm.FindConfusion(m, prefixes); confusion != nil {
		score.Confusion = confusion.String()
	}
	if !score.Raw {
		prefixes = prefixes.Compress()
	}
	score.Cost, score.OneStateCost = lrm.Cost(m, prefixes), lrm.Cost(lrm.OneState(), prefixes)
	return score
}

func formatScore(s scoreJSON) string {
	form := "compressed"
	if s.Raw {
		form = "raw"
	}
	text := fmt.Sprintf("cost %.6f with %d states, on %d %s traces\none state costs %.6f\n", s.Cost, s.StateCount, s.TraceCount, form, s.OneStateCost)
	if s.UnreadStepCount > 0 {
		text += fmt.Sprintf("steps left unread because the machine ended the task: %d\n", s.UnreadStepCount)
	}
	text += fmt.Sprintf("steps on which its reward differs from the traces': %d\n", s.WrongRewardCount)
	if s.Confusion == "" {
		return text + "no sign that it confuses two histories\n"
	}
	return text + s.Confusion + "\n"
}
