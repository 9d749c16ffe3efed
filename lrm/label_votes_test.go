package lrm_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

// newVotingTraces returns random visits to four observations, with these propositions:
//
//   - exact holds at observation 0;
//   - noisy holds at observation 1, but one reading in 20 is inverted;
//   - irrelevant is a coin toss;
//   - rewarded is a coin toss that determines the reward.
func newVotingTraces() *lrm.Traces {
	rng, trace := rand.New(rand.NewPCG(1, 1)), lrm.Trace{}
	for range 2000 {
		id, step := rng.Int32N(4), lrm.Step{Reward: float64(rng.IntN(2))}
		for proposition, holds := range map[string]bool{
			"exact": id == 0, "noisy": (id == 1) != (rng.IntN(20) == 0), "irrelevant": rng.IntN(2) == 0, "rewarded": step.Reward > 0,
		} {
			if holds {
				step.Label = lrm.NewLabel(step.Label.Text(), proposition)
			}
		}
		trace.Steps, trace.ObservationIDs = append(trace.Steps, step), append(trace.ObservationIDs, id)
	}
	return &lrm.Traces{List: []lrm.Trace{trace}, Observations: []lrm.Observation{{0}, {1}, {2}, {3}}}
}

func TestCountLabelVotes_ClassifiesPropositions(t *testing.T) {
	for name, c := range map[string]struct {
		edit               func(*lrm.Traces)
		noisy, unexplained []string
	}{
		"exact observations":     {func(*lrm.Traces) {}, []string{"noisy"}, []string{"irrelevant"}},
		"clustered observations": {func(traces *lrm.Traces) { traces.Observations = nil }, nil, []string{"irrelevant"}},
		"no observations":        {func(traces *lrm.Traces) { traces.List[0].ObservationIDs = nil }, nil, nil},
	} {
		traces := newVotingTraces()
		c.edit(traces)
		if votes := lrm.CountLabelVotes(traces); !slices.Equal(votes.Noisy, c.noisy) || !slices.Equal(votes.Unexplained, c.unexplained) {
			t.Errorf("%s: Noisy is %q and Unexplained %q, expected %q and %q", name, votes.Noisy, votes.Unexplained, c.noisy, c.unexplained)
		}
	}
}

func TestNewFilter_RestoresTrueLabels(t *testing.T) {
	traces := newVotingTraces()
	votes := lrm.CountLabelVotes(traces)
	filter := votes.NewFilter(votes.Noisy, votes.Unexplained)
	filtered := filter.ApplyToTraces(traces).List[0]
	for i, step := range filtered.Steps {
		id := filtered.ObservationIDs[i]
		expected := lrm.NewLabel([]string{"exact", "noisy", "", ""}[id], []string{"", "rewarded"}[int(step.Reward)])
		if applied := filter.Apply(traces.Observations[id], traces.List[0].Steps[i].Label); step.Label != expected || applied != expected {
			t.Fatalf("step %d has the label %v, and Apply gives %v; expected %v", i, step.Label, applied, expected)
		}
	}
	if actual := filter.Apply(lrm.Observation{9}, lrm.NewLabel("noisy irrelevant")); actual != lrm.NewLabel("noisy") {
		t.Errorf("at an observation with no votes the label is %v, expected {noisy}", actual)
	}
	if votes.NewFilter(nil, nil) != nil {
		t.Error("a filter that changes nothing is not nil")
	}
}
