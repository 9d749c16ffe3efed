package main

import (
	"context"
	"flag"
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/plots"
)

var plotCommand = command{
	name:     "plot",
	operands: "KIND TRACES PICTURE",
	description: `Plot traces as .png, .svg or .pdf, with no map or environment.

  timeline   one trace's labels, machine states and rewards, step by step
  path       one trace's positions, coloured by machine state
  heatmap    the positions of all traces`,
	examples: []string{
		"lrm plot timeline -machine machine.json -trace run7 log.csv run7.png",
		"lrm plot heatmap -x-column lon -y-column lat log.csv visits.pdf",
	},
	defineFlags: func(flags *flag.FlagSet) runFunc {
		reader := defineTraceFlags(flags)
		traceName := flags.String("trace", "", "the `name` of the trace (default: the first, or all for a heatmap)")
		machinePath := flags.String("machine", "", "the `file` of a machine, whose states are shown")
		return func(ctx context.Context, c console, operands []string) (err error) {
			kind, tracesPath, picturePath := operands[0], operands[1], operands[2]
			if !slices.Contains([]string{"timeline", "path", "heatmap"}, kind) {
				return usageErrorf("unknown plot %q: choose timeline, path or heatmap", kind)
			}
			if err := c.checkFiles([]fileArg{{"TRACES", tracesPath}, {"-machine", *machinePath}}, []fileArg{{"PICTURE", picturePath}}); err != nil {
				return err
			}
			var machine lrm.Automaton
			if *machinePath != "" {
				if machine, err = c.readMachine(ctx, *machinePath); err != nil {
					return err
				}
			}
			traces, err := reader.readTraces(ctx, c, tracesPath)
			if err != nil {
				return err
			}
			if *traceName != "" {
				firstName := traces.List[0].Name
				traces.List = slices.DeleteFunc(traces.List, func(t lrm.Trace) bool { return t.Name != *traceName })
				if len(traces.List) == 0 {
					return fmt.Errorf("%s has no trace %q; its first is %q", tracesPath, *traceName, firstName)
				}
			}
			switch trace := traces.List[0]; {
			case kind == "timeline":
				return c.writePlot(picturePath, plots.Timeline("Trace "+trace.Name+", step by step", trace, machine))
			case trace.Positions == nil:
				return fmt.Errorf("%s has no positions: name their columns with -x-column and -y-column", tracesPath)
			case kind == "path":
				return c.writePlot(picturePath, plots.Path("The path of trace "+trace.Name, trace, machine))
			}
			return c.writePlot(picturePath, plots.Density("Where the time was spent", traces))
		}
	},
}
