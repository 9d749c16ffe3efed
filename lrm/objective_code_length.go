package lrm

import (
	"math"
	"slices"
)

// CodeLengthObjective is the objective for logs that hold only labels, actions and
// rewards. It follows the minimum description length principle: the score is the length,
// in nats, of a code for the machine and then for the traces. So a state is kept only
// if it saves more than it costs, and traces that need no memory give one state.
//
// Each step has up to three outcomes, each in a context:
//
//   - Its reward, given its action and its label. Any dependence of the reward's
//     distribution on the state shortens the code.
//   - Whether the label changed, given the action and the previous label.
//   - If so, the new label, in the same context.
//
// For the last two, a state shortens the code only where it makes an outcome impossible or nearly
// so. A smaller change in probability usually reflects the agent's position or policy, which a
// machine need not remember.
//
// [NewCodeLengthObjective] sets the fields by measuring the traces.
type CodeLengthObjective struct {
	// PersistentLabels says that the repeats of a label only measure time. Machines are then constrained as
	// under compression, and [Problem.PrepareTraces] keeps one repeat for each action and reward class.
	// That changes the frequencies of the repeats' rewards, so they get contexts of their own.
	PersistentLabels bool
	// NoisyLabels makes [Problem.PrepareTraces] apply [Traces.RemoveLabelNoise] to persistent labels. More
	// noise goes undetected, so it also lowers the exception penalty.
	NoisyLabels bool
}

// NewCodeLengthObjective returns the objective whose fields describe the raw traces.
func NewCodeLengthObjective(traces *Traces) CodeLengthObjective {
	return CodeLengthObjective{PersistentLabels: traces.HasPersistentLabels(), NoisyLabels: traces.HasLabelNoise()}
}

// TraceEnd is the proposition of a step that is appended to a trace to hold its last reward.
// [CodeLengthObjective] scores only the reward of that step, so that no state is spent on the lengths of traces.
const TraceEnd = "trace_end"

// The constants of [CodeLengthObjective].
const (
	// RewardPseudocount is the parameter α of the symmetric Dirichlet prior on the rewards of a context.
	RewardPseudocount = 0.2
	// ExceptionPenalty is the cost, in nats, of each outcome that occurs in a state where it is coded as impossible.
	ExceptionPenalty = 20
	// LabelChangeWeight multiplies what states save on whether the label changes, because that depends most on position.
	LabelChangeWeight = 0.5
)

// LabelExceptionPenalty returns the exception penalty for new labels, which is lower if they are noisy.
func (o CodeLengthObjective) LabelExceptionPenalty() int {
	if o.NoisyLabels {
		return 7
	}
	return ExceptionPenalty
}

// A CodeLength holds the terms of [CodeLengthObjective], in nats.
type CodeLength struct{ Machine, Rewards, Labels float64 }

// Score returns the sum of the terms of [CodeLengthObjective.Measure].
func (o CodeLengthObjective) Score(m *Machine, traces *Traces) float64 {
	length := o.Measure(m, traces)
	return length.Machine + length.Rewards + length.Labels
}

// Measure returns the code lengths of m, and of the traces' rewards and labels given m.
func (o CodeLengthObjective) Measure(m *Machine, traces *Traces) CodeLength {
	rewards, changes, labels := outcomeTable[int]{}, outcomeTable[bool]{}, outcomeTable[Label]{}
	classify, stateLabels := o.RewardClasses(traces), map[stateLabel]bool{}
	for _, trace := range traces.List {
		for t, u := range Walk(m, trace) {
			if t+1 == len(trace.Steps) {
				break
			}
			label, next := trace.Steps[t].Label, trace.Steps[t+1]
			isDeduplicated := o.PersistentLabels && next.Label == label
			rewards.add(stepContext{next.Label, next.Action, isDeduplicated}, u, classify(next.Reward))
			stateLabels[stateLabel{u, label}] = true
			if next.Label.Has(TraceEnd) {
				continue
			}
			changes.add(stepContext{label: label, action: next.Action}, u, next.Label != label)
			if next.Label != label {
				labels.add(stepContext{label: label, action: next.Action}, u, next.Label)
			}
		}
	}
	size := MachineSize{States: m.States(), Labels: len(traces.Labels()), StateLabels: len(stateLabels), ReadsFirstLabel: m.ReadsFirstLabel()}
	size.Edges, size.ResetLabels = countPenalizedEdges(m, traces)
	return CodeLength{
		Machine: o.MeasureMachine(size),
		Rewards: rewards.sumContexts(measureRewards),
		Labels:  changes.measureWithExclusions(ExceptionPenalty, LabelChangeWeight) + labels.measureWithExclusions(o.LabelExceptionPenalty(), 1),
	}
}

// A MachineSize holds the counts on which the code length of a machine depends.
type MachineSize struct {
	States, Labels  int
	ResetLabels     int // labels that have an edge, and lead to the same state wherever the traces read them
	Edges           int // on the other labels
	StateLabels     int // pairs (u, l) that occur before the end of a trace
	ReadsFirstLabel bool
}

// MeasureMachine returns the code length of a machine: which transitions are edges, the targets of the
// edges and the reset labels, 1 for each further state, and 2 if it reads the first label. Each pair
// (u, l) adds 1, or 50 / Labels if that is less, which favours edges that are taken as early as possible.
func (o CodeLengthObjective) MeasureMachine(size MachineSize) float64 {
	transitionCount := max(size.States*size.Labels, size.Edges) // a machine may have edges on labels that the traces lack
	length := logBinomial(transitionCount, size.Edges) + float64(size.Edges+size.ResetLabels)*math.Log(float64(size.States)) +
		float64(size.States-1) + float64(size.StateLabels)*min(1, 50/float64(size.Labels))
	if size.ReadsFirstLabel {
		length += 2
	}
	return length
}

// RewardClasses returns a function that maps a reward of the traces to its class; rewards of one
// class are the same outcome. If there are at most 32 distinct rewards, each is a class. Otherwise
// their range is divided into 8 classes of equal width.
func (CodeLengthObjective) RewardClasses(traces *Traces) func(reward float64) int {
	const maxDistinctRewards, binCount = 32, 8
	var distinct []float64 // sorted; it stops growing once it exceeds maxDistinctRewards
	lowest, highest := math.Inf(1), math.Inf(-1)
	for _, trace := range traces.List {
		for _, step := range trace.Steps[min(1, len(trace.Steps)):] {
			lowest, highest = min(lowest, step.Reward), max(highest, step.Reward)
			if i, found := slices.BinarySearch(distinct, step.Reward); !found && len(distinct) <= maxDistinctRewards {
				distinct = slices.Insert(distinct, i, step.Reward)
			}
		}
	}
	return func(reward float64) int {
		if len(distinct) > maxDistinctRewards {
			return min(int((reward-lowest)/(highest-lowest)*binCount), binCount-1)
		}
		class, _ := slices.BinarySearch(distinct, reward)
		return class
	}
}
