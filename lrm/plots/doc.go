// Package plots draws maps, learning curves, heatmaps, trajectories and policies.
//
// Every plot is a gonum plot, which can be restyled or added to:
//
//	p := plots.Curve(run, 200)
//	p.Title.Text = "My run"
//	err := plots.Save(p, "curve.pdf")
//
// A plot carries its preferred size: see [Size]. [Grid] joins several plots into
// one. A plot of no data shows a message in place of the data, and never panics.
package plots
