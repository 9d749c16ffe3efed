package train_test

import (
	"math/rand/v2"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// A streetEnv has a position from 0 to 1 and strides of random length. Its left end shows which
// of two houses to stop at. Action 1 stops, for reward 1 at that house and -1 at the other.
type streetEnv struct {
	rng        *rand.Rand
	position   float32
	house      string
	hasStopped bool
}

func (*streetEnv) Actions() int { return 3 }

func (e *streetEnv) Reset(seed uint64) lrm.Observation {
	rng := rand.New(rand.NewPCG(seed, 0))
	*e = streetEnv{rng: rng, position: 0.35, house: [...]string{"near", "far"}[rng.IntN(2)]}
	return lrm.Observation{e.position}
}

func (e *streetEnv) Step(action int) (lrm.Observation, float64, lrm.Status) {
	e.position = min(max(e.position+float32(action-1)*(0.08+0.04*e.rng.Float32()), 0), 1)
	switch e.hasStopped = action == 1 && e.position >= 0.6; {
	case !e.hasStopped:
		return lrm.Observation{e.position}, 0, lrm.Running
	case e.Label().Has(e.house):
		return lrm.Observation{e.position}, 1, lrm.Terminal
	}
	return lrm.Observation{e.position}, -1, lrm.Terminal
}

func (e *streetEnv) Label() lrm.Label {
	text := [...]string{"sign-" + e.house, "street", "street", "near", "far", "far"}[int(5*e.position)]
	if e.hasStopped {
		text += " stopped"
	}
	return lrm.NewLabel(text)
}

func TestDefault_ContinuousPosition(t *testing.T) {
	newEnv, config := func() lrm.Env { return new(streetEnv) }, train.Default()
	config.Steps = 30_000
	run := testkit.Must(train.Train(t.Context(), newEnv, tabular.QRM, config))
	if stats := run.EpisodeStats(5000); stats.SuccessRate < 0.85 { // guessing has 0.5
		t.Errorf("expected the agent to remember the sign:\n%s", run.Diagnosis())
	}
}
