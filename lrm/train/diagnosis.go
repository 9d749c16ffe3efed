package train

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Diagnosis tabulates the relearnings, the visits to each state of the current machine and the greedy
// evaluations. It then describes the latest episodes and the returned policy, and ends with [Run.Verdicts].
// A stalled run often shows one state with nearly all the visits.
func (r *Run) Diagnosis() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	r.writeRelearnings(table)
	r.writeVisits(table)
	r.writeEvaluations(table)
	r.writeResult(table)
	if ignored := lrm.FilterOf(r.Machine).Ignored(); len(ignored) > 0 {
		writeRow(table, "The machine ignores these propositions: %s.", strings.Join(ignored, ", "))
	}
	for _, d := range lrm.FilterOf(r.Machine).Detectors() {
		writeRow(table, "The machine detects %v.", d)
	}
	for _, f := range r.listFindings() {
		writeRow(table, "verdict: %s: %s", f.verdict, f.detail)
	}
	_ = table.Flush() // a strings.Builder cannot fail
	return text.String()
}

func writeRow(table io.Writer, format string, values ...any) {
	_, _ = fmt.Fprintf(table, format+"\n", values...)
}

func (r *Run) writeRelearnings(table io.Writer) {
	if len(r.Relearnings) == 0 {
		return
	}
	writeRow(table, "step\tcause\ttrace steps\tscore before\tscore after\tstates\tadopted\t")
	for _, search := range r.Relearnings {
		adopted := map[bool]string{true: "yes", false: "no"}[search.Adopted]
		writeRow(table, "%d\t%s\t%d\t%.1f\t%.1f\t%d\t%s\t", search.Step, search.Cause, search.TraceSteps, search.Before, search.After, search.Machine.States(), adopted)
	}
	writeRow(table, "")
}

func (r *Run) writeVisits(table io.Writer) {
	switch {
	case r.Baseline:
		writeRow(table, "The agent is a baseline, so no machine was learned.")
		if stringer, ok := r.Agent.(fmt.Stringer); ok {
			writeRow(table, "It has %v.", stringer)
		}
	case r.Visits == nil:
		writeRow(table, "There is no machine yet: the warm-up lasts %d steps.", r.Settings.WarmUp)
	default:
		total := 0
		for _, visits := range r.Visits {
			total += visits
		}
		writeRow(table, "state\tvisits\tshare\t")
		for u, visits := range r.Visits {
			writeRow(table, "%d\t%d\t%.1f%%\t", u, visits, 100*float64(visits)/float64(max(1, total)))
		}
	}
}

// maxEvaluationRows limits the table of evaluations, which is subsampled in a longer run.
const maxEvaluationRows = 10

func (r *Run) writeEvaluations(table io.Writer) {
	if count := len(r.Evaluations); count > 0 {
		writeRow(table, "\nstep\tgreedy reward\tepisodes\treturn\tlength\tsuccess\t")
		stride := (count + maxEvaluationRows - 1) / maxEvaluationRows
		for i := (count - 1) % stride; i < count; i += stride {
			e := r.Evaluations[i]
			writeRow(table, "%d\t%.5g\t%d\t%.4g\t%.1f\t%.0f%%\t", e.Step, e.Reward, e.Episodes, e.Return, e.Length, 100*e.SuccessRate)
		}
	}
	if r.EvaluationFailure != "" {
		writeRow(table, "\nThe greedy policy cannot be evaluated: %s.", r.EvaluationFailure)
	}
}

// recentStepCount is the number of steps, at the end of a run, whose episodes the diagnosis summarises.
const recentStepCount = 100_000

func (r *Run) writeResult(table io.Writer) {
	writeRow(table, "\nThe last %d steps: %v.", min(r.Steps, recentStepCount), r.EpisodeStats(recentStepCount))
	if r.Final == nil {
		return
	}
	if r.Final.Step < r.Steps {
		writeRow(table, "The returned policy is that of step %d, with the machine that it had then. The latest, reset %d steps ago, has not replaced it.",
			r.Final.Step, r.countTrainedSteps())
	}
	if e := r.Final.Evaluation; e != nil {
		writeRow(table, "The returned policy, in %d greedy steps: reward %.5g per 10,000 steps, %v.", r.Settings.EvaluationSteps, e.Reward, e.EpisodeStats)
	}
}
