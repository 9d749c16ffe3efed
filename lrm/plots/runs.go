package plots

import (
	"maps"
	"slices"

	"gonum.org/v1/plot"

	"github.com/lrm-go/rewardmachines/lrm/dataframe"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// Runs holds runs to compare, by name. They are drawn in the order of their names.
type Runs map[string]*train.Run

func (r Runs) sortedNames() []string { return slices.Sorted(maps.Keys(r)) }

// SideBySide draws the same plot of each run, under the run's name. newPlot receives all of a run's steps.
func (r Runs) SideBySide(newPlot func(train.Selection) *plot.Plot) *plot.Plot {
	const maxColumns = 3
	var panels []*plot.Plot
	for _, name := range r.sortedNames() {
		panels = append(panels, Grid(name, 1, newPlot(r[name].Select())))
	}
	return Grid("", maxColumns, panels...)
}

// Table concatenates the same table of each run, after a first column "run" with the run's name.
// newTable receives all of a run's steps. A chart of the result has a series for each run.
func (r Runs) Table(newTable func(train.Selection) dataframe.Table) dataframe.Table {
	tables := map[string]dataframe.Table{}
	for name, run := range r {
		tables[name] = newTable(run.Select())
	}
	return dataframe.Concat("run", tables)
}
