package train

import (
	"iter"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A StepRecord is one step of a run, or the start of an episode, whose action is [lrm.NoAction].
type StepRecord struct {
	lrm.Step
	Time     int // the number of steps so far, including this one
	State    int // of the machine in use at the time, after it has read the label
	Status   lrm.Status
	Position lrm.Position
}

// An Episode covers the steps of a run after Start, up to Start + Steps.
type Episode struct {
	Start, Steps int
	Seed         uint64 // the argument of the environment's Reset
	Reward       float64
	Status       lrm.Status // Running if the run stopped within the episode
}

// history holds every StepRecord of a run, in one block for each point of the
// curve. Full blocks are compressed, to about a byte a step.
type history struct {
	compressed [][]byte
	current    block
}

// A block holds consecutive records, which may span episodes, by columns.
type block struct {
	trace    lrm.Trace // the steps and positions
	states   []int
	statuses []lrm.Status
}

func (b *block) addRecord(record StepRecord) {
	b.trace.Steps, b.trace.Positions = append(b.trace.Steps, record.Step), append(b.trace.Positions, record.Position)
	b.states, b.statuses = append(b.states, record.State), append(b.statuses, record.Status)
}

func (r *Run) recordReset(seed uint64, record StepRecord) {
	r.Episodes = append(r.Episodes, Episode{Start: r.Steps, Seed: seed})
	r.history.current.addRecord(record)
}

func (r *Run) recordStep(record StepRecord) {
	r.Steps++
	if r.Visits != nil {
		r.Visits[record.State]++
	}
	episode, current := &r.Episodes[len(r.Episodes)-1], &r.history.current
	episode.Steps, episode.Reward, episode.Status = episode.Steps+1, episode.Reward+record.Reward, record.Status
	current.addRecord(record)
	if r.Steps%lrm.RewardWindow == 0 {
		point := Point{Step: r.Steps}
		for _, step := range current.trace.Steps {
			point.Reward += step.Reward
		}
		r.Curve = append(r.Curve, point)
		r.history = history{compressed: append(r.history.compressed, compressBlock(*current))}
	}
}

// Moments yields, in order, the steps whose Time is in (from, to], and the
// start of each episode whose first step is among them.
func (r *Run) Moments(from, to int) iter.Seq[StepRecord] {
	return func(yield func(StepRecord) bool) {
		for i := max(from, 0) / lrm.RewardWindow; i*lrm.RewardWindow < min(to, r.Steps); i++ {
			b, time := r.history.current, i*lrm.RewardWindow
			if i < len(r.history.compressed) {
				b = decompressBlock(r.history.compressed[i])
			}
			for t, step := range b.trace.Steps {
				previousTime := time
				if step.Action != lrm.NoAction {
					time++
				}
				record := StepRecord{step, time, b.states[t], b.statuses[t], b.trace.Positions[t]}
				if previousTime >= to || previousTime >= from && !yield(record) {
					return
				}
			}
		}
	}
}
