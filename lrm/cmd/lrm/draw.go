package main

import (
	"context"
	"flag"

	"gonum.org/v1/plot"

	"github.com/lrm-go/rewardmachines/lrm/diagram"
	"github.com/lrm-go/rewardmachines/lrm/plots"
)

var drawCommand = command{
	name:     "draw",
	operands: "MACHINE PICTURE",
	description: `Draw a machine as .png, .svg or .pdf.

If PICTURE is -, SVG goes to standard output. For Graphviz, convert to .dot.`,
	examples: []string{
		"lrm draw task.rm task.svg",
		"lrm learn -json cookie.csv.gz | lrm draw -alphabet cookie.csv.gz - cookie.png",
	},
	defineFlags: func(flags *flag.FlagSet) runFunc {
		reader := defineTraceFlags(flags)
		alphabetPath := flags.String("alphabet", "", "a `file` of traces, whose labels are used to shorten the formulas on the edges")
		title := flags.String("title", "", "the `text` above the picture")
		return func(ctx context.Context, c console, operands []string) error {
			machinePath, picturePath := operands[0], operands[1]
			if err := c.checkFiles([]fileArg{{"MACHINE", machinePath}, {"-alphabet", *alphabetPath}}, []fileArg{{"PICTURE", picturePath}}); err != nil {
				return err
			}
			machine, err := c.readMachine(ctx, machinePath)
			if err != nil {
				return err
			}
			alphabet, err := reader.readAlphabet(ctx, c, *alphabetPath)
			if err != nil {
				return err
			}
			p, err := diagram.Draw(diagram.GraphOf(machine, alphabet...))
			if err != nil {
				return err
			}
			if *title != "" {
				p.Title.Text = *title
			}
			return c.writePlot(picturePath, p)
		}
	},
}

// writePlot writes p to a file, or as SVG to standard output.
func (c console) writePlot(path string, p *plot.Plot) error {
	if path == stdioPath {
		return plots.Write(c.stdout, p, "svg")
	}
	return plots.Save(p, path)
}
