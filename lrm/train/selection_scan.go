package train

import (
	"iter"
	"runtime"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Steps yields each selected step in order, after the index of its episode in [Run.Episodes].
func (s Selection) Steps() iter.Seq2[int, StepRecord] {
	return func(yield func(int, StepRecord) bool) {
		for episodeIndex, record := range s.run.scanRecords(s.spans) {
			if record.Action != lrm.NoAction && s.satisfiesFilters(record) && !yield(episodeIndex, *record) {
				return
			}
		}
	}
}

func (s *Selection) satisfiesFilters(record *StepRecord) bool {
	for _, isSelected := range s.filters {
		if !isSelected(*record) {
			return false
		}
	}
	return true
}

// CountSteps returns the number of selected steps.
func (s Selection) CountSteps() (count int, err error) {
	for range s.Steps() {
		count++
	}
	return count, s.err
}

// Labels returns the distinct labels of the run, sorted.
func (r *Run) Labels() []lrm.Label {
	return slices.SortedFunc(r.scanDistinctLabels(), lrm.Label.Compare)
}

// scanDistinctLabels yields each label of the run once, in order of appearance.
func (r *Run) scanDistinctLabels() iter.Seq[lrm.Label] {
	return func(yield func(lrm.Label) bool) {
		isSeen := map[lrm.Label]bool{}
		for _, record := range r.scanRecords(r.Select().spans) {
			if !isSeen[record.Label] {
				if isSeen[record.Label] = true; !yield(record.Label) {
					return
				}
			}
		}
	}
}

// scanRecords yields the steps of spans, and the reset before each that is the first of
// its episode, after the index of that episode. A record is valid only until the next one.
func (r *Run) scanRecords(spans []episodeSpan) iter.Seq2[int, *StepRecord] {
	return func(yield func(int, *StepRecord) bool) {
		remaining := spans
		for records := range r.decodeBlocks(listBlocks(spans)) {
			for i := range records {
				time := records[i].Time
				if records[i].Action == lrm.NoAction {
					time++ // a reset goes with the step after it
				}
				if time > remaining[0].to {
					if remaining = remaining[1:]; len(remaining) == 0 {
						return
					}
				}
				if time > remaining[0].from && !yield(remaining[0].episodeIndex, &records[i]) {
					return
				}
			}
		}
	}
}

// listBlocks returns the indexes of the history's blocks that hold the steps of spans.
func listBlocks(spans []episodeSpan) (indexes []int) {
	next := 0
	for _, span := range spans {
		for next = max(next, span.from/lrm.RewardWindow); next*lrm.RewardWindow < span.to; next++ {
			indexes = append(indexes, next)
		}
	}
	return indexes
}

// decodeBlocks yields the records of each block in order, while it decompresses
// the following ones on the other cores. A slice is valid only until the next one.
func (r *Run) decodeBlocks(indexes []int) iter.Seq[[]StepRecord] {
	return func(yield func([]StepRecord) bool) {
		var pending []chan []StepRecord
		defer func() { // so that no goroutine reads the run after the scan
			for _, result := range pending {
				<-result
			}
		}()
		var buffer []StepRecord
		for remaining := indexes; len(remaining)+len(pending) > 0; {
			for ; len(remaining) > 0 && len(pending) < 2*runtime.GOMAXPROCS(0); remaining, buffer = remaining[1:], nil {
				result, start, target := make(chan []StepRecord, 1), remaining[0]*lrm.RewardWindow, slices.Grow(buffer[:0], lrm.RewardWindow)
				go func() { result <- slices.AppendSeq(target, r.Moments(start, start+lrm.RewardWindow)) }()
				pending = append(pending, result)
			}
			if buffer, pending = <-pending[0], pending[1:]; !yield(buffer) {
				return
			}
		}
	}
}
