package sweep

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/plots"
)

// Plot draws a panel for each group, with each variant's median curve and interquartile band.
func (r *Results) Plot() *plot.Plot {
	var (
		groups, names []string
		panels        []*plot.Plot
	)
	for _, v := range r.Variants {
		if !slices.Contains(groups, v.Group) {
			groups = append(groups, v.Group)
		}
		if !slices.Contains(names, v.Name) {
			names = append(names, v.Name)
		}
	}
	for _, group := range groups {
		var (
			bands   []plots.Band
			optimal float64
		)
		for _, v := range r.Variants {
			if v.Group == group {
				bands = append(bands, v.newBand(r.padCurves(v), slices.Index(names, v.Name)))
				optimal = cmp.Or(optimal, v.Optimal)
			}
		}
		panels = append(panels, plots.Bands(group, bands, optimal))
	}
	return plots.Grid("Reward while learning: the median and quartiles over seeds", 1, panels...)
}

func (v *Outcome) newBand(curves [][]float64, colorIndex int) plots.Band {
	counts := fmt.Sprint("n = ", len(curves))
	if failed := v.failureCount(); failed > 0 {
		counts += fmt.Sprintf(", %d failed", failed)
	}
	band, rewards := plots.Band{Name: v.Name + " (" + counts + ")", Color: colorIndex}, make([]float64, len(curves))
	for t := 0; t < v.pointCount() && len(curves) > 0; t++ {
		for i, curve := range curves {
			rewards[i] = curve[t]
		}
		q := computeQuartiles(rewards)
		band.Points = append(band.Points, plots.Spread{Step: (t + 1) * lrm.RewardWindow, Low: q.Lower, Middle: q.Median, High: q.Upper})
	}
	return band
}
