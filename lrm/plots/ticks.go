package plots

import (
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// linearTicks returns ticks whose spacing is 1, 2 or 5 times a power of ten.
func linearTicks(low, high float64) []plot.Tick {
	const maxIntervals = 7
	spacing := math.Pow(10, math.Floor(math.Log10((high-low)/maxIntervals)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/spacing > maxIntervals {
			spacing *= factor
		}
	}
	var ticks []plot.Tick
	for i := range maxIntervals + 1 {
		if value := (math.Ceil(low/spacing) + float64(i)) * spacing; value <= high+spacing*1e-9 {
			ticks = append(ticks, plot.Tick{Value: value, Label: formatNumber(value)})
		}
	}
	return ticks
}

// logTicks returns gonum's logarithmic ticks, labelled by formatNumber.
func logTicks(low, high float64) []plot.Tick {
	ticks := plot.LogTicks{}.Ticks(low, high)
	for i, tick := range ticks {
		if tick.Label != "" {
			ticks[i].Label = formatNumber(tick.Value)
		}
	}
	return ticks
}

// formatNumber abbreviates large numbers: 50000 is 50k, and 2000000 is 2M.
func formatNumber(x float64) string {
	suffix := ""
	switch magnitude := math.Abs(x); {
	case magnitude == 0:
		return "0"
	case magnitude >= 1e6 && magnitude < 1e12:
		x, suffix = x/1e6, "M"
	case magnitude >= 1e4 && magnitude < 1e6:
		x, suffix = x/1e3, "k"
	}
	return strconv.FormatFloat(x, 'g', 6, 64) + suffix
}

// formatStepRange abbreviates from and to if both are multiples of 1000.
func formatStepRange(from, to int) string {
	if from%1000 != 0 || to%1000 != 0 {
		return fmt.Sprintf("%d–%d", from, to)
	}
	return formatNumber(float64(from)) + "–" + formatNumber(float64(to))
}
