package train

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// EpisodeIndexes returns the index in [Run.Episodes] of each episode that has a selected step.
func (s Selection) EpisodeIndexes() (indexes []int) {
	if len(s.filters) == 0 {
		for _, span := range s.spans {
			indexes = append(indexes, span.episodeIndex)
		}
		return indexes
	}
	for index := range s.Steps() {
		if len(indexes) == 0 || indexes[len(indexes)-1] != index {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// listCompleteEpisodes is EpisodeIndexes without the episode that the end of the run interrupted.
func (s Selection) listCompleteEpisodes() []int {
	return slices.DeleteFunc(s.EpisodeIndexes(), func(index int) bool { return s.run.Episodes[index].Status == lrm.Running })
}

// withEpisodes returns the selection of all steps of the episodes at indexes.
func (s Selection) withEpisodes(indexes ...int) Selection {
	s.spans, s.filters = nil, nil
	for _, index := range indexes {
		s.spans = append(s.spans, s.run.spanOfEpisode(index))
	}
	return s
}

// WholeEpisodes selects all steps of each episode that has a selected step.
func (s Selection) WholeEpisodes() Selection {
	return s.withEpisodes(s.EpisodeIndexes()...).withCriterion("whole episodes")
}

// keepEpisodes drops the steps of each episode whose index does not satisfy isKept.
func (s Selection) keepEpisodes(isKept func(index int) bool) Selection {
	s.spans = slices.DeleteFunc(slices.Clone(s.spans), func(span episodeSpan) bool { return !isKept(span.episodeIndex) })
	return s
}

// WithReturn keeps the steps of the complete episodes whose total reward is in [low, high].
func (s Selection) WithReturn(low, high float64) Selection {
	isInRange, description, err := newRangeTest("return", low, high)
	if err != nil {
		return s.withError(err)
	}
	return s.withCriterion("%s", description).keepEpisodes(func(index int) bool {
		return s.run.Episodes[index].Status != lrm.Running && isInRange(s.run.Episodes[index].Reward)
	})
}

// WithFirstLabel keeps the steps of the episodes whose first label satisfies a formula, as in [Selection.WithLabel].
func (s Selection) WithFirstLabel(formula string) Selection {
	holds, err := s.run.newLabelTest(formula)
	if err != nil {
		return s.withError(err)
	}
	isKept := make([]bool, len(s.run.Episodes))
	for index, record := range s.run.scanRecords(s.WholeEpisodes().EpisodeWindow(0, 1).spans) {
		if record.Action == lrm.NoAction {
			isKept[index] = holds(record.Label)
		}
	}
	return s.withCriterion("first label %s", formula).keepEpisodes(func(index int) bool { return isKept[index] })
}

// Episode selects one whole episode, by its index among those that have a selected
// step. The first has index 0. A negative index counts from the end: -1 is the last.
func (s Selection) Episode(index int) Selection {
	indexes := s.EpisodeIndexes()
	if index < -len(indexes) || index >= len(indexes) {
		return s.withError(fmt.Errorf("the episode index %d is out of range: the selection (%v) has %d episodes", index, s, len(indexes)))
	}
	runIndex := indexes[(index+len(indexes))%len(indexes)]
	return s.withEpisodes(runIndex).withCriterion("episode %d", runIndex)
}

// LastEpisode selects the last complete episode that has a selected step.
func (s Selection) LastEpisode() Selection {
	return s.pickEpisode("last", func(indexes []int) int { return indexes[len(indexes)-1] })
}

// BestEpisode selects the complete episode of highest return that has a selected step.
// Among equal returns a shorter episode is better, and then a later one.
func (s Selection) BestEpisode() Selection {
	return s.pickEpisode("best", func(indexes []int) int { return slices.MaxFunc(indexes, s.run.compareEpisodes) })
}

// WorstEpisode selects the lowest episode in the order of [Selection.BestEpisode].
func (s Selection) WorstEpisode() Selection {
	return s.pickEpisode("worst", func(indexes []int) int { return slices.MinFunc(indexes, s.run.compareEpisodes) })
}

// MedianEpisode selects the middle episode in the order of [Selection.BestEpisode], or the worse of two.
func (s Selection) MedianEpisode() Selection {
	return s.pickEpisode("median", func(indexes []int) int {
		slices.SortFunc(indexes, s.run.compareEpisodes)
		return indexes[(len(indexes)-1)/2]
	})
}

// compareEpisodes orders episode indexes from worst to best. Returns are
// compared at single precision, since sums in a different order round differently.
func (r *Run) compareEpisodes(i, j int) int {
	a, b := r.Episodes[i], r.Episodes[j]
	return cmp.Or(cmp.Compare(float32(a.Reward), float32(b.Reward)), cmp.Compare(b.Steps, a.Steps), cmp.Compare(i, j))
}

// pickEpisode selects the episode that pick returns, given the indexes of the complete ones.
func (s Selection) pickEpisode(name string, pick func(indexes []int) int) Selection {
	indexes := s.listCompleteEpisodes()
	if len(indexes) == 0 {
		return s.withError(fmt.Errorf("there is no %s episode: the selection (%v) has no complete episode", name, s))
	}
	index := pick(indexes)
	return s.withEpisodes(index).withCriterion("%s episode (%d)", name, index)
}

// EpisodeRange returns the only episode that has selected steps, and the
// range (from, to] that covers them, in steps from the start of that episode.
func (s Selection) EpisodeRange() (episode Episode, from, to int, err error) {
	switch count := len(s.EpisodeIndexes()); {
	case s.err != nil:
		return Episode{}, 0, 0, s.err
	case count == 0:
		return Episode{}, 0, 0, errors.New("no step is selected: " + s.String())
	case count > 1:
		return Episode{}, 0, 0, fmt.Errorf("the selection (%v) has %d episodes: choose one, as with Episode(0) or BestEpisode()", s, count)
	}
	for index, record := range s.Steps() {
		if episode = s.run.Episodes[index]; to == 0 {
			from = record.Time - 1 - episode.Start
		}
		to = record.Time - episode.Start
	}
	return episode, from, to, nil
}
