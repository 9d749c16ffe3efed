package train

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A Selection is a set of steps of a run. Each method returns a new one, so a query is a chain of calls:
//
//	run.Select().Window(0, 100_000).WithLabel("cookie").BestEpisode()
//
// A call that fails returns an empty selection, whose [Selection.Err] says why. Later calls keep that error.
// A selection must not be used by several goroutines at once.
type Selection struct {
	run      *Run
	spans    []episodeSpan           // in order of time
	filters  []func(StepRecord) bool // a step of a span is selected if it satisfies them all
	criteria []string                // a description of each call so far
	err      error
}

// An episodeSpan is the steps of one episode whose Time is in (from, to]. It is not empty.
type episodeSpan struct{ episodeIndex, from, to int }

// Select returns the selection of all steps of the run.
func (r *Run) Select() Selection {
	s := Selection{run: r, spans: make([]episodeSpan, 0, len(r.Episodes))}
	for i, episode := range r.Episodes {
		if episode.Steps > 0 {
			s.spans = append(s.spans, r.spanOfEpisode(i))
		}
	}
	return s
}

func (r *Run) spanOfEpisode(index int) episodeSpan {
	episode := r.Episodes[index]
	return episodeSpan{index, episode.Start, episode.Start + episode.Steps}
}

// Run returns the run that the steps belong to.
func (s Selection) Run() *Run { return s.run }

// Err returns the first error of the calls that produced s.
func (s Selection) Err() error { return s.err }

// String describes the calls that produced s.
func (s Selection) String() string { return cmp.Or(strings.Join(s.criteria, ", "), "all steps") }

// withError returns an empty selection with err, unless s already has an error.
func (s Selection) withError(err error) Selection {
	s.spans, s.err = nil, cmp.Or(s.err, err)
	return s
}

func (s Selection) withCriterion(format string, arguments ...any) Selection {
	s.criteria = append(slices.Clip(s.criteria), fmt.Sprintf(format, arguments...))
	return s
}

func (s Selection) withFilter(isSelected func(StepRecord) bool) Selection {
	s.filters = append(slices.Clip(s.filters), isSelected)
	return s
}

// clipSpans intersects each span with the range that limits returns for it, and drops those that become empty.
func (s Selection) clipSpans(limits func(episodeSpan) (from, to int)) Selection {
	var spans []episodeSpan
	for _, span := range s.spans {
		from, to := limits(span)
		if span.from, span.to = max(span.from, from), min(span.to, to); span.from < span.to {
			spans = append(spans, span)
		}
	}
	s.spans = spans
	return s
}

// Window keeps the steps after from, up to and including to. A range that extends
// beyond the run is clamped to it. One that is reversed or outside the run is an error.
func (s Selection) Window(from, to int) Selection {
	from, to, err := ClampStepRange(from, to, s.run.Steps)
	if err != nil {
		return s.withError(err)
	}
	return s.clipSpans(func(episodeSpan) (int, int) { return from, to }).withCriterion("steps %d–%d", from, to)
}

// ClampStepRange clamps from and to to [0, stepCount]. It returns an error if no step is between them.
func ClampStepRange(from, to, stepCount int) (clampedFrom, clampedTo int, err error) {
	switch {
	case from >= to:
		return 0, 0, fmt.Errorf("from (%d) must be less than to (%d)", from, to)
	case max(from, 0) >= min(to, stepCount):
		return 0, 0, fmt.Errorf("steps %d to %d are outside the run, which has %d steps", from, to, stepCount)
	}
	return max(from, 0), min(to, stepCount), nil
}

// LastSteps keeps the last stepCount steps of the run.
func (s Selection) LastSteps(stepCount int) Selection {
	if stepCount < 1 {
		return s.withError(fmt.Errorf("LastSteps: stepCount is %d, and must be at least 1", stepCount))
	}
	return s.Window(s.run.Steps-stepCount, s.run.Steps)
}

// EpisodeWindow keeps the steps of each episode after its step from, up to and including its step to.
func (s Selection) EpisodeWindow(from, to int) Selection {
	from, to, err := ClampStepRange(from, to, s.run.Steps)
	if err != nil {
		return s.withError(err)
	}
	return s.clipSpans(func(span episodeSpan) (int, int) {
		start := s.run.Episodes[span.episodeIndex].Start
		return start + from, start + to
	}).withCriterion("time %d–%d", from, to)
}

// Where keeps the steps that satisfy isSelected.
func (s Selection) Where(isSelected func(StepRecord) bool) Selection {
	return s.withFilter(isSelected).withCriterion("filtered")
}

// WithReward keeps the steps whose reward is in [low, high].
func (s Selection) WithReward(low, high float64) Selection {
	isInRange, description, err := newRangeTest("reward", low, high)
	if err != nil {
		return s.withError(err)
	}
	return s.withFilter(func(record StepRecord) bool { return isInRange(record.Reward) }).withCriterion("%s", description)
}

// newRangeTest returns a test for [low, high] that tolerates rounding, with a description of it.
func newRangeTest(quantity string, low, high float64) (isInRange func(float64) bool, description string, err error) {
	if !(low <= high) {
		return nil, "", fmt.Errorf("the %s range is empty: low (%v) must be at most high (%v)", quantity, low, high)
	}
	if description = fmt.Sprint(quantity, " ", low); low < high {
		description += fmt.Sprint(" to ", high)
	}
	return func(x float64) bool { return low-returnTolerance <= x && x <= high+returnTolerance }, description, nil
}

// WithLabel keeps the steps whose label satisfies a formula, such as "north & !cookie": see [lrm.ParseFormula].
// A proposition that never holds in the run is an error. An episode's first label belongs to no step: see [Selection.WithFirstLabel].
func (s Selection) WithLabel(formula string) Selection {
	holds, err := s.run.newLabelTest(formula)
	if err != nil {
		return s.withError(err)
	}
	return s.withFilter(func(record StepRecord) bool { return holds(record.Label) }).withCriterion("label %s", formula)
}

// newLabelTest parses formula, and checks that the run has each of its propositions.
func (r *Run) newLabelTest(formula string) (holds func(lrm.Label) bool, err error) {
	parsed, err := lrm.ParseFormula(formula)
	if err != nil {
		return nil, err
	}
	missing, found := slices.Concat(parsed...), map[string]bool{}
	for label := range r.scanDistinctLabels() {
		for _, proposition := range label.Propositions() {
			found[proposition] = true
		}
		if missing = slices.DeleteFunc(missing, func(l lrm.Literal) bool { return found[l.Proposition] }); len(missing) == 0 {
			break
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("the proposition %q never holds in the run, which has: %s", missing[0].Proposition, strings.Join(slices.Sorted(maps.Keys(found)), ", "))
	}
	return memoizeByLabel(parsed.Holds), nil
}

// memoizeByLabel returns compute with a cache of its results.
func memoizeByLabel[T any](compute func(lrm.Label) T) func(lrm.Label) T {
	type entry struct {
		label  lrm.Label
		result T
	}
	entries := map[lrm.Label]*entry{}
	var latest *entry // most steps repeat the previous label
	return func(label lrm.Label) T {
		if latest == nil || latest.label != label {
			if latest = entries[label]; latest == nil {
				latest = &entry{label, compute(label)}
				entries[label] = latest
			}
		}
		return latest.result
	}
}

// InState keeps the steps that ended in state u. The states of different machines are unrelated,
// so it keeps only the steps of the last machine that the selection's range of steps used.
func (s Selection) InState(u int) Selection {
	if len(s.spans) == 0 {
		return s
	}
	lastStep := s.spans[len(s.spans)-1].from
	machine := s.run.MachineAt(lastStep)
	if machine == nil {
		return s.withError(errors.New("the selected steps have no machine state: they are in the warm-up"))
	}
	if u < 0 || u >= machine.States() {
		return s.withError(fmt.Errorf("there is no state u%d: the machine's states are u0 to u%d", u, machine.States()-1))
	}
	adoptionStep := 0
	for _, step := range s.run.listAdoptionSteps() {
		if step <= lastStep {
			adoptionStep = step
		}
	}
	if s = s.withCriterion("state u%d", u); s.spans[0].from < adoptionStep {
		s.criteria[len(s.criteria)-1] += fmt.Sprint(" since step ", adoptionStep)
	}
	s = s.clipSpans(func(span episodeSpan) (int, int) { return adoptionStep, span.to })
	return s.withFilter(func(record StepRecord) bool { return record.State == u })
}

// listAdoptionSteps returns the step at which each learned machine was adopted.
func (r *Run) listAdoptionSteps() (steps []int) {
	for _, relearning := range r.Relearnings {
		if relearning.Adopted {
			steps = append(steps, relearning.Step)
		}
	}
	return steps
}
