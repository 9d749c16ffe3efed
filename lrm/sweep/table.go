package sweep

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
)

// Table returns a header row, and then each variant's summary, formatted for display.
func (r *Results) Table() [][]string {
	rows := [][]string{{"", "steps", "runs", "median", "95% interval", "quartiles", "least", "solved", "steps to 90%", "seconds"}}
	for _, s := range r.Summaries() {
		runCounts, solved := fmt.Sprint(s.Runs), "-"
		if s.Failed+s.Unfinished > 0 {
			runCounts += fmt.Sprintf(" (%d failed, %d unfinished)", s.Failed, s.Unfinished)
		}
		if s.Solved >= 0 {
			solved = fmt.Sprintf("%d of %d (%.0f-%.0f%%)", s.Solved, s.Runs-s.Unfinished, 100*s.SolvedInterval.Low, 100*s.SolvedInterval.High)
		}
		rows = append(rows, []string{
			formatTitle(s.Group, s.Name), fmt.Sprint(s.Steps), runCounts, formatNumber(s.Reward.Median), formatRange(s.Interval.Low, s.Interval.High),
			formatRange(s.Reward.Lower, s.Reward.Upper), formatNumber(s.Reward.Min), solved, formatNumber(s.StepsTo90), formatNumber(s.Seconds),
		})
	}
	return rows
}

// String returns [Results.Table] in aligned columns.
func (r *Results) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range r.Table() {
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // a strings.Builder cannot fail
	return text.String()
}

func formatNumber(x float64) string {
	switch {
	case math.IsNaN(x):
		return "-"
	case math.IsInf(x, 1):
		return "never"
	case math.Abs(x) >= 100:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

func formatRange(low, high float64) string {
	if math.IsNaN(low) {
		return "-"
	}
	return formatNumber(low) + " to " + formatNumber(high)
}

// WriteSummaries writes a row of CSV for each variant. A value that is NaN or infinite is left empty.
func (r *Results) WriteSummaries(w io.Writer) error {
	rows := [][]string{strings.Fields(`group variant steps runs failed unfinished median median_low median_high
		lower_quartile upper_quartile least solved solved_share_low solved_share_high steps_to_90 seconds`)}
	for _, s := range r.Summaries() {
		solved := math.NaN()
		if s.Solved >= 0 {
			solved = float64(s.Solved)
		}
		rows = append(rows, formatCSVRow(s.Group, s.Name, float64(s.Steps), float64(s.Runs), float64(s.Failed), float64(s.Unfinished),
			s.Reward.Median, s.Interval.Low, s.Interval.High, s.Reward.Lower, s.Reward.Upper, s.Reward.Min,
			solved, s.SolvedInterval.Low, s.SolvedInterval.High, s.StepsTo90, s.Seconds))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// WriteCurves writes a row of CSV for each point of each run's curve.
func (r *Results) WriteCurves(w io.Writer) error {
	rows := [][]string{{"group", "variant", "seed", "step", "reward"}}
	for _, v := range r.Variants {
		for _, run := range v.Runs {
			for i, reward := range run.Curve {
				rows = append(rows, slices.Insert(formatCSVRow(v.Group, v.Name, float64((i+1)*lrm.RewardWindow), reward), 2, fmt.Sprint(run.Seed)))
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func formatCSVRow(group, name string, numbers ...float64) []string {
	cells := []string{formats.EscapeFormula(group), formats.EscapeFormula(name)}
	for _, x := range numbers {
		if cells = append(cells, ""); !math.IsNaN(x) && !math.IsInf(x, 0) {
			cells[len(cells)-1] = strconv.FormatFloat(x, 'f', -1, 64)
		}
	}
	return cells
}
