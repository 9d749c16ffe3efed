package search

import (
	"cmp"
	"context"
	"slices"
)

// A grammar is a set of traces compressed by byte-pair encoding: each frequent
// pair of symbols is replaced by a new symbol, repeatedly. Traces compress well,
// because an agent enters and leaves a room many times, and many traces share a
// prefix. A machine is run over each production only once from each state.
//
// Symbols are numbered in this order: the events, resetSymbol, the productions.
type grammar struct {
	resetSymbol int32              // starts each trace, and leads from every state to u0
	productions []symbolPair       // each consists of lower-numbered symbols
	sequence    [][laneCount]int32 // the compressed traces, concatenated into lanes of equal length
}

// laneCount is the number of traces that are read in lockstep, for instruction-level parallelism.
const laneCount = 6

type symbolPair struct{ left, right int32 }

// newGrammar compresses the sequences from [encodeTraces], and overwrites them. A pair must
// occur at least minPairCount times, to offset the cost of running its production from every state.
func newGrammar(ctx context.Context, sequences [][]int32, eventCount, minPairCount int) *grammar {
	g := &grammar{resetSymbol: int32(eventCount)}
	for ctx.Err() == nil && g.replaceFrequentPairs(sequences, minPairCount) {
	}

	// Append each trace, longest first, to the shortest lane. Pad the lanes with resetSymbol.
	var lanes [laneCount][]int32
	slices.SortFunc(sequences, func(a, b []int32) int { return len(b) - len(a) })
	for _, sequence := range sequences {
		lanes[0] = append(lanes[0], sequence...)
		slices.SortFunc(lanes[:], func(a, b []int32) int { return len(a) - len(b) })
	}
	g.sequence = make([][laneCount]int32, len(lanes[laneCount-1]))
	for t := range g.sequence {
		for i, lane := range lanes {
			g.sequence[t][i] = g.resetSymbol
			if t < len(lane) {
				g.sequence[t][i] = lane[t]
			}
		}
	}
	return g
}

func (g *grammar) symbolCount() int { return int(g.resetSymbol) + 1 + len(g.productions) }

// replaceFrequentPairs adds productions for the most frequent pairs, substitutes
// them in sequences, and reports whether it added any.
func (g *grammar) replaceFrequentPairs(sequences [][]int32, minPairCount int) bool {
	symbolByPair := map[symbolPair]int32{}
	// No symbol is the right of one new pair and the left of another, so different pairs never overlap.
	isLeft, isRight := make([]bool, g.symbolCount()), make([]bool, g.symbolCount())
	for _, pair := range findFrequentPairs(sequences, minPairCount) {
		if !isRight[pair.left] && !isLeft[pair.right] {
			isLeft[pair.left], isRight[pair.right] = true, true
			symbolByPair[pair] = int32(g.symbolCount())
			g.productions = append(g.productions, pair)
		}
	}
	for i, sequence := range sequences {
		compressed := sequence[:0]
		for t := 0; t < len(sequence); t++ {
			symbol := sequence[t]
			if t+1 < len(sequence) && isLeft[symbol] && isRight[sequence[t+1]] {
				if parent, ok := symbolByPair[symbolPair{symbol, sequence[t+1]}]; ok {
					symbol = parent
					t++
				}
			}
			compressed = append(compressed, symbol)
		}
		sequences[i] = compressed
	}
	return len(symbolByPair) > 0
}

// findFrequentPairs returns, by descending count, the pairs of adjacent symbols that occur
// at least minCount times and at least half as often as the most frequent pair.
func findFrequentPairs(sequences [][]int32, minCount int) []symbolPair {
	counts := map[symbolPair]int{}
	for _, sequence := range sequences {
		for t := 1; t < len(sequence); t++ {
			counts[symbolPair{sequence[t-1], sequence[t]}]++
		}
	}
	for _, count := range counts {
		minCount = max(minCount, count/2)
	}
	var pairs []symbolPair
	for pair, count := range counts {
		if count >= minCount {
			pairs = append(pairs, pair)
		}
	}
	slices.SortFunc(pairs, func(a, b symbolPair) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a.left, b.left), cmp.Compare(a.right, b.right))
	})
	return pairs
}
