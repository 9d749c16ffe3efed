package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
)

var convertCommand = command{
	name:     "convert",
	operands: "INPUT OUTPUT",
	description: `Rewrite traces or a machine in another format.

The output's extension selects its format: .csv, .tsv, .jsonl, .dat (Abbadingo) or
.pautomac for traces, and .json, .rm (reward_machines), .dot or .py (a Gymnasium
wrapper) for a machine. Add .gz to compress it.`,
	examples: []string{
		"lrm convert -trace-column run -label-column what -time-column when log.csv traces.csv.gz",
		"lrm convert -label-column state -actions-follow gym-log.csv traces.csv",
		"lrm convert -to jsonl traces.csv.gz -",
		"lrm convert -alphabet traces.csv.gz machine.json machine.rm",
	},
	defineFlags: func(flags *flag.FlagSet) runFunc {
		reader := defineTraceFlags(flags)
		var format formats.Format
		defineFormatFlag(flags, &format, "to", "the `format` of the output (default: selected by its extension)")
		compress := flags.Bool("compress", false, "drop the repeats of a label")
		alphabetFile := flags.String("alphabet", "", "a `file` of traces with all the labels that the machine may read, for .rm and .dot")
		dropRules := flags.Bool("drop-rules", false, "write a learned machine's table without its rules, which makes .dot a Mealy machine")
		dropFilter := flags.Bool("drop-filter", false, "write a learned machine without its label filter, which includes its detectors")
		return func(ctx context.Context, c console, operands []string) (err error) {
			input, output := operands[0], operands[1]
			if format == "" {
				if format, err = formats.FormatOf(output); err != nil {
					return usageErrorf("%w; name one with -to", err)
				}
			}
			if err := c.checkFiles([]fileArg{{"INPUT", input}, {"-alphabet", *alphabetFile}}, []fileArg{{"OUTPUT", output}}); err != nil {
				return err
			}
			if !format.IsMachineFormat() {
				traces, err := reader.readTraces(ctx, c, input)
				if err != nil {
					return err
				}
				if *compress && traces.Observations != nil {
					fmt.Fprintln(c.stderr, "the observations are omitted: compressed traces have none")
				}
				if *compress {
					traces = traces.Compress()
				}
				switch {
				case format == formats.Abbadingo:
					fmt.Fprintln(c.stderr, "this format holds only labels and classes")
				case format == formats.PAutomaC:
					fmt.Fprintln(c.stderr, "this format holds only labels")
				case slices.ContainsFunc(traces.List, func(t lrm.Trace) bool { return len(t.Steps) == 0 }):
					fmt.Fprintln(c.stderr, "the empty traces are omitted: a table has no row for them")
				}
				return c.writeOutput(output, func(w io.Writer) error { return formats.EncodeTraces(w, traces, format) })
			}
			m, err := c.readMachine(ctx, input)
			if err != nil {
				return err
			}
			alphabet, err := reader.readAlphabet(ctx, c, *alphabetFile)
			if err != nil {
				return err
			}
			if table, isTable := m.(*lrm.Machine); isTable {
				if alphabet == nil && table.Annotations().Inputs == nil && format == formats.RewardMachines {
					fmt.Fprintln(c.stderr, "the formulas cover the propositions on the machine's edges; if there are others, give -alphabet")
				}
				if m, err = dropParts(table, *dropRules, *dropFilter); err != nil {
					return err
				}
			} else if *dropRules {
				return usageErrorf("-drop-rules needs a table of transitions, and %s has only rules", input)
			}
			return c.writeOutput(output, func(w io.Writer) error { return formats.EncodeMachine(w, m, format, alphabet...) })
		}
	},
}

// dropParts returns m without its rules if dropRules is set, and without its label filter if dropFilter is.
func dropParts(m *lrm.Machine, dropRules, dropFilter bool) (*lrm.Machine, error) {
	if dropFilter {
		m = m.WithLabelFilter(nil)
	}
	if dropRules {
		return m.WithRules()
	}
	return m, nil
}
