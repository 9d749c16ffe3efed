package envs_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// paperDomains holds figures measured on the authors' environments. Rewards are per
// 10,000 steps; episode counts and compressed lengths are per 200,000 random steps.
var paperDomains = []struct {
	name                                     string
	randomReward, randomTolerance            float64
	roomFractions                            [4]float64
	episodeCount, compressedLength           float64
	greedyReward, epsilonGreedyReward        float64
	labelCount, observationCount, stateCount float64
}{
	{"cookie", 2.15, 0.25, [4]float64{.17, .20, .18, .45}, 40, 9000, 225, 200, 9, 100, 4},
	{"symbol", -10.3, 1, [4]float64{.02, .22, .02, .73}, 420, 4500, 538, 480, 18, 310, 10},
	{"keys", 1.38, 0.2, [4]float64{.25, .27, .25, .22}, 50, 7100, 154, 138, 18, 210, 7},
}

// The reference fractions and lengths come from one set of 200,000 steps. Between sets,
// the standard deviation is up to 0.045 for a fraction and 5% for a length.
func TestPaperDomains_RandomPolicy(t *testing.T) {
	const setCount = 15
	for _, expected := range paperDomains {
		t.Run(expected.name, func(t *testing.T) {
			newEnv := testkit.Must(envs.Named(expected.name))
			traces := lrm.Collect(newEnv, setCount*200_000, 1)
			assertNear(t, "reward", traces.RewardRate(), expected.randomReward, expected.randomTolerance)
			assertNear(t, "episode count", float64(len(traces.List))/setCount, expected.episodeCount, 0.1*expected.episodeCount)
			assertNear(t, "compressed length", float64(traces.Compress().Len())/setCount, expected.compressedLength, 0.1*expected.compressedLength)
			assertNear(t, "label count", float64(len(traces.Labels())), expected.labelCount, 0)

			rooms := newEnv().(lrm.Mapped).Map().Rooms
			var stepsByRoom [4]float64
			for _, trace := range traces.List {
				for _, position := range trace.Positions {
					stepsByRoom[rooms[int(position.Y)][int(position.X)]]++
				}
			}
			for room, fraction := range expected.roomFractions {
				assertNear(t, fmt.Sprint("fraction of steps in room ", room), stepsByRoom[room]/float64(traces.Len()), fraction, 0.04)
			}
		})
	}
}

func TestPaperDomains_ScriptedPolicy(t *testing.T) {
	for _, expected := range paperDomains {
		t.Run(expected.name, func(t *testing.T) {
			env := newNamedEnv(expected.name)
			assertNear(t, "reward at ε = 0", recordScripted(env, 500_000, 0).RewardRate(), expected.greedyReward, 0.012*expected.greedyReward)
			assertNear(t, "reward at ε = 0.1", recordScripted(env, 500_000, 0.1).RewardRate(), expected.epsilonGreedyReward, 0.015*expected.epsilonGreedyReward)
		})
	}
}

// An observation must determine the position and the label. The count of distinct
// observations would be higher if they revealed other rooms.
func TestPaperDomains_Observations(t *testing.T) {
	for _, expected := range paperDomains {
		t.Run(expected.name, func(t *testing.T) {
			env := newNamedEnv(expected.name)
			descriptions := map[*float32]string{} // by the address of a cached observation
			var distinct []lrm.Observation
			lrm.Record(env, 1_000_000, 1, 1, func(observation lrm.Observation, _ []lrm.Step) int {
				if _, seen := descriptions[&observation[0]]; !seen {
					descriptions[&observation[0]] = fmt.Sprint(env.(lrm.Located).Position(), env.Label())
					i := slices.IndexFunc(distinct, func(other lrm.Observation) bool { return slices.Equal(observation, other) })
					if i < 0 {
						distinct = append(distinct, observation)
					} else if a, b := descriptions[&distinct[i][0]], descriptions[&observation[0]]; a != b {
						t.Errorf("%s and %s have the same observation", a, b)
					}
				}
				return 0
			})
			assertNear(t, "distinct observations", float64(len(distinct)), expected.observationCount, 0.06*expected.observationCount)
		})
	}
}

func TestPaperDomains_PerfectMachine(t *testing.T) {
	for _, expected := range paperDomains {
		t.Run(expected.name, func(t *testing.T) {
			newEnv := testkit.Must(envs.Named(expected.name))
			machine, traces := newEnv().(lrm.Solved).PerfectMachine(), lrm.Collect(newEnv, 1_000_000, 2)
			assertNear(t, "state count", float64(machine.States()), expected.stateCount, 0)
			if !lrm.Compressible(machine, traces) {
				t.Error("the machine violates the constraints of compression")
			}
			for _, observed := range machine.WithRewards(traces).Transitions() {
				tolerance := 0.0
				if expected.name == "symbol" && observed.From == 0 {
					tolerance = 0.2 // the instruction is unknown, so the reward is random
				}
				_, reward, _ := machine.Step(observed.From, observed.Label)
				assertNear(t, fmt.Sprint("δr of ", observed.From, observed.Label), reward, observed.Reward, tolerance)
			}
			compressed := traces.Compress()
			if fraction := lrm.Saving(machine, compressed) / lrm.Cost(lrm.OneState(), compressed); fraction < 0.15 {
				t.Errorf("the machine saves %.2f of the cost of one state, expected at least 0.15", fraction)
			}
		})
	}
}
