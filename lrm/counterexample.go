package lrm

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Confusion is a counterexample to a machine being perfect. Two classes of history
// lead to the same state and label, yet an outcome that often follows one class
// never follows the other.
type Confusion struct {
	State int
	Label Label
	Next  Label // the outcome's label
	Sign  int   // of the outcome's reward
	// Possible are the histories that the outcome has followed, and Impossible those that it has not.
	Possible, Impossible Histories
}

// Histories summarise the prefixes of traces that meet a condition.
type Histories struct {
	Condition string
	Count     int
	Followed  int   // the number that the outcome followed
	Example   Trace // the shortest, compressed
}

// FindConfusion tests whether a machine is perfect for some traces. It returns
// the most significant counterexample, or nil if the traces hold none.
//
// It splits the histories of each (u, l) in two, by whether one label has occurred
// since another or since the start, among the 32 most frequent labels. It looks for
// an outcome whose absence from one side is statistically significant. So nil is no
// proof: more traces, or another kind of split, may give a counterexample. The
// traces should come from a policy that explores widely, such as a random one.
func FindConfusion(m Automaton, traces *Traces) *Confusion {
	const significanceLevel = 0.01
	index := newHistoryIndex(m, FilterOf(m).ApplyToTraces(traces))
	splits := index.listSplits()
	testCount := 2 * len(splits) * len(index.outcomes.values)
	bestScore := math.Log(float64(testCount) / significanceLevel) // the Bonferroni threshold

	var best *Confusion
	for _, s := range splits {
		for outcome, scores := range index.scoreMissingOutcomes(s) {
			for side, score := range scores {
				if score > bestScore {
					bestScore, best = score, index.newConfusion(s, outcome, side)
				}
			}
		}
	}
	return best
}

// String describes the counterexample, with an example of each class of history.
func (c *Confusion) String() string {
	if c == nil {
		return "The traces show no two histories that the machine confuses."
	}
	const maxExampleLength = 8
	outcome := c.Next.String() + [...]string{" with a penalty", "", " with a reward"}[c.Sign+1]
	var text strings.Builder
	fmt.Fprintf(&text, "The machine is not perfect. In u%d, after %v, it cannot tell whether %s can come next.", c.State, c.Label, outcome)
	for _, h := range []Histories{c.Possible, c.Impossible} {
		example := h.Example.String()
		if n := len(h.Example.Steps); n > maxExampleLength {
			example = "… " + Trace{Steps: h.Example.Steps[n-maxExampleLength:]}.String()
		}
		fmt.Fprintf(&text, "\nIf %s, it came next %d times in %d. One such history:\n    %s", h.Condition, h.Followed, h.Count, example)
	}
	return text.String()
}

// A historyIndex lists the histories in some traces that end in a change of label.
// Its types refer to each other by index, so that they can be counted in slices.
type historyIndex struct {
	traces      *Traces
	histories   []history // in order of trace and length
	labels      indexer[Label]
	stateLabels indexer[stateLabel]
	entries     indexer[stateLabelEntry]
	outcomes    indexer[stateLabelOutcome]
	pairs       indexer[entryExitPair]
}

// A history is a prefix of a compressed trace, with its last label and the pair that it belongs to.
type history struct{ trace, length, label, pair int }

// A stateLabelEntry is a pair (u, l) with the label that preceded it.
type stateLabelEntry struct {
	stateLabel int
	previous   Label
}

// A stateLabelOutcome is a pair (u, l) with the label and reward that followed it.
type stateLabelOutcome struct {
	stateLabel int
	next       Label
	rewardSign int
}

// An entryExitPair is an entry into a pair (u, l) and an outcome of it.
type entryExitPair struct{ entry, outcome int }

// A split puts a history on side 1 if label has occurred since the last
// occurrence of since, which may be sinceStart, and otherwise on side 0.
type split struct{ label, since int }

const sinceStart = -1

// An indexer assigns consecutive indices to distinct values.
type indexer[T comparable] struct {
	values  []T
	indices map[T]int
}

func (x *indexer[T]) indexOf(value T) int {
	i, ok := x.indices[value]
	if !ok {
		if x.indices == nil {
			x.indices = map[T]int{}
		}
		i = len(x.values)
		x.indices[value], x.values = i, append(x.values, value)
	}
	return i
}

func newHistoryIndex(m Automaton, traces *Traces) *historyIndex {
	x := &historyIndex{traces: traces}
	for i, trace := range traces.List {
		length, previous := 0, Label{}
		for t, u := range Walk(m, trace) {
			if l := trace.Steps[t].Label; t+1 < len(trace.Steps) && trace.Steps[t+1].Label != l {
				next, key := trace.Steps[t+1], x.stateLabels.indexOf(stateLabel{u, l})
				pair := entryExitPair{
					entry:   x.entries.indexOf(stateLabelEntry{key, previous}),
					outcome: x.outcomes.indexOf(stateLabelOutcome{key, next.Label, cmp.Compare(next.Reward, 0)}),
				}
				length, previous = length+1, l
				x.histories = append(x.histories, history{i, length, x.labels.indexOf(l), x.pairs.indexOf(pair)})
			}
		}
	}
	return x
}

func (x *historyIndex) listSplits() []split {
	const maxLabels = 32
	counts, frequent := make([]int, len(x.labels.values)), make([]int, len(x.labels.values))
	for _, h := range x.histories {
		counts[h.label]++
		frequent[h.label] = h.label
	}
	slices.SortStableFunc(frequent, func(a, b int) int { return counts[b] - counts[a] })
	frequent = frequent[:min(maxLabels, len(frequent))]
	var splits []split
	for _, since := range slices.Concat([]int{sinceStart}, frequent) {
		for _, label := range frequent {
			if label != since {
				splits = append(splits, split{label, since})
			}
		}
	}
	return splits
}

// visitHistories calls visit with every history and its side of s.
func (x *historyIndex) visitHistories(s split, visit func(h history, side int)) {
	side := 0
	for _, h := range x.histories {
		if h.label == s.label {
			side = 1
		} else if h.label == s.since || h.length == 1 {
			side = 0
		}
		visit(h, side)
	}
}

// scoreMissingOutcomes returns, for each outcome and side of s, the negative
// log-probability that the outcome is missing there by chance, or 0 if it occurs there.
//
// A machine may be perfect while an outcome's frequency differs between the sides:
// the far end of a corridor is the less likely exit. So a history is compared with
// those that have the same entry. The comparison among all histories of a pair (u, l)
// has a tenth of the weight.
func (x *historyIndex) scoreMissingOutcomes(s split) [][2]float64 {
	pairs, outcomes := x.pairs.values, x.outcomes.values
	newCounts := func(length int) [][2]float64 { return make([][2]float64, length) } // by index and side
	pairCounts, outcomeCounts := newCounts(len(pairs)), newCounts(len(outcomes))
	visitCounts, entryCounts := newCounts(len(x.stateLabels.values)), newCounts(len(x.entries.values))
	x.visitHistories(s, func(h history, side int) { pairCounts[h.pair][side]++ })
	for side := range 2 {
		for i, pair := range pairs {
			visitCounts[outcomes[pair.outcome].stateLabel][side] += pairCounts[i][side]
			entryCounts[pair.entry][side] += pairCounts[i][side]
			outcomeCounts[pair.outcome][side] += pairCounts[i][side]
		}
	}
	// scoreMiss is -ln of the probability that k samples from n all miss a side.
	scoreMiss := func(k, n [2]float64, side int) float64 { return k[1-side] * math.Log1p(n[side]/max(1, n[1-side])) }
	scores := newCounts(len(outcomes))
	for side := range 2 {
		for i, pair := range pairs {
			if outcomeCounts[pair.outcome][side] == 0 {
				scores[pair.outcome][side] += scoreMiss(pairCounts[i], entryCounts[pair.entry], side)
			}
		}
		for i, outcome := range outcomes {
			if outcomeCounts[i][side] == 0 {
				scores[i][side] = max(scores[i][side], scoreMiss(outcomeCounts[i], visitCounts[outcome.stateLabel], side)/10)
			}
		}
	}
	return scores
}

// newConfusion describes an outcome that is missing from one side of s.
func (x *historyIndex) newConfusion(s split, outcomeIndex, missingSide int) *Confusion {
	outcome := x.outcomes.values[outcomeIndex]
	var sides [2]Histories
	var shortest [2]history
	x.visitHistories(s, func(h history, side int) {
		observed := x.pairs.values[h.pair].outcome
		if x.outcomes.values[observed].stateLabel != outcome.stateLabel {
			return
		}
		sides[side].Count++
		if observed == outcomeIndex {
			sides[side].Followed++
		}
		if (side == missingSide || observed == outcomeIndex) && (shortest[side].length == 0 || h.length < shortest[side].length) {
			shortest[side] = h
		}
	})
	period := "in this episode"
	if s.since != sinceStart {
		period = fmt.Sprintf("since the last %v", x.labels.values[s.since])
	}
	for side, verb := range []string{"has not come", "has come"} {
		sides[side].Condition = fmt.Sprintf("%v %s %s", x.labels.values[s.label], verb, period)
		sides[side].Example = Trace{Steps: x.traces.List[shortest[side].trace].Compress().Steps[:shortest[side].length]}
	}
	key := x.stateLabels.values[outcome.stateLabel]
	return &Confusion{
		State: key.state, Label: key.label, Next: outcome.next, Sign: outcome.rewardSign,
		Possible: sides[1-missingSide], Impossible: sides[missingSide],
	}
}
