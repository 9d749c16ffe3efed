package envs_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// A waterBody is a position and a velocity, as complex numbers.
type waterBody struct{ position, velocity complex128 }

// decodeWater returns the agent and the balls of an observation, in absolute coordinates.
func decodeWater(o lrm.Observation) (agent waterBody, balls []waterBody) {
	decode := func(i int) complex128 { return complex(float64(o[i]), float64(o[i+1])) }
	agent = waterBody{400 * decode(0), 90 * decode(2)}
	for i := 4; i < len(o); i += 4 {
		balls = append(balls, waterBody{agent.position + 400*decode(i), agent.velocity + 120*decode(i+2)})
	}
	return agent, balls
}

func measureDistance(a, b complex128) float64 { return math.Hypot(real(a-b), imag(a-b)) }

func TestWater_Starts(t *testing.T) {
	fixed, random := newNamedEnv("water"), newNamedEnv("water-random")
	if !slices.Equal(fixed.Reset(1), fixed.Reset(2)) || slices.Equal(random.Reset(1), random.Reset(2)) ||
		slices.Equal(fixed.Reset(1), testkit.Must(envs.Water(10, 1))().Reset(1)) {
		t.Error("a fixed start must depend on startSeed alone, and a random start on Reset's seed")
	}
	var velocitySum complex128
	for seed := range uint64(500) {
		agent, balls := decodeWater(random.Reset(seed))
		if len(balls) != 12 || agent.velocity != 0 {
			t.Fatalf("seed %d: got %d balls and the agent %v", seed, len(balls), agent)
		}
		for i, ball := range balls {
			velocitySum += ball.velocity
			assertNear(t, "a ball's speed", measureDistance(ball.velocity, 0), 30, 1e-3)
			assertNear(t, "a ball's x", real(ball.position), 215, 185.001)
			assertNear(t, "a ball's y", imag(ball.position), 215, 185.001)
			overlaps := func(other waterBody) bool { return measureDistance(ball.position, other.position) < 30 }
			if measureDistance(ball.position, agent.position) < 60 || slices.ContainsFunc(balls[:i], overlaps) {
				t.Errorf("seed %d: ball %d is too near to the agent or to another ball", seed, i)
			}
		}
	}
	assertNear(t, "the mean velocity", measureDistance(velocitySum/(500*12), 0), 0, 1)
}

// assertMoved checks that after is the body before, one step later.
func assertMoved(t *testing.T, name string, before, after waterBody) {
	t.Helper()
	for _, component := range []func(complex128) float64{func(z complex128) float64 { return real(z) }, func(z complex128) float64 { return imag(z) }} {
		position, velocity := component(before.position+before.velocity/10), component(before.velocity)
		if math.Abs(math.Abs(position-200)-185) < 1e-3 {
			continue // rounding decides whether it bounces
		}
		if math.Abs(position-200) > 185 {
			position, velocity = 200+math.Copysign(185, position-200), -velocity
		}
		assertNear(t, name+"'s position", component(after.position), position, 1e-3)
		assertNear(t, name+"'s velocity", component(after.velocity), velocity, 1e-3)
	}
}

func TestWater_DynamicsAndLabels(t *testing.T) {
	accelerations := []complex128{envs.Up: 30i, envs.Right: 30, envs.Down: -30i, envs.Left: -30, envs.Coast: 0}
	for _, name := range []string{"water-8", "water-random-3"} {
		env, rng, labelCount := newNamedEnv(name), rand.New(rand.NewPCG(1, 1)), 0
		for seed := range uint64(10) {
			agent, balls := decodeWater(env.Reset(seed))
			for status := lrm.Running; status == lrm.Running && !t.Failed(); {
				action := rng.IntN(env.Actions())
				var o lrm.Observation
				o, _, status = env.Step(action)
				nextAgent, nextBalls := decodeWater(o)
				if velocity := agent.velocity + accelerations[action]; max(math.Abs(real(velocity)), math.Abs(imag(velocity))) < 91 {
					agent.velocity = velocity
				}
				assertMoved(t, "the agent", agent, nextAgent)
				var colors []string
				for i, ball := range nextBalls {
					assertMoved(t, "a ball", balls[i], ball)
					wasTouched := measureDistance(balls[i].position, agent.position) <= 30
					if measureDistance(ball.position, nextAgent.position) <= 30 && (!wasTouched || name == "water-random-3") {
						colors, labelCount = append(colors, string("aabbccddeeff"[i])), labelCount+1
					}
				}
				if expected := lrm.NewLabel(colors...); env.Label() != expected {
					t.Errorf("%s: got the label %v, expected %v", name, env.Label(), expected)
				}
				position := env.(lrm.Located).Position()
				assertNear(t, "the error of Position", measureDistance(complex(position.X, position.Y), nextAgent.position), 0, 1e-3)
				agent, balls = nextAgent, nextBalls
			}
		}
		if labelCount < 100 {
			t.Errorf("%s: only %d touches were checked", name, labelCount)
		}
	}
}

// scoreWaterTrace returns the length and return that trace should have. chains are the task's sequences of colours.
func scoreWaterTrace(trace lrm.Trace, chains []string, isStrict bool, maxSteps int) (length int, reward float64) {
	for i, step := range trace.Steps[1:] {
		chain := slices.IndexFunc(chains, func(chain string) bool { return chain != "" && step.Label.Has(chain[:1]) })
		if isStrict && step.Label.Text() != "" && step.Label.Text() != chains[0][:1] {
			return i + 1, 0
		}
		if chain >= 0 {
			chains[chain] = chains[chain][1:]
		}
		if strings.Join(chains, "") == "" {
			return i + 1, 1
		}
	}
	return maxSteps, 0
}

func TestWater_Tasks(t *testing.T) {
	for _, test := range []struct {
		name, chains string
		stateCount   int
	}{
		{"water-1", "ab", 2}, {"water-2", "cd", 2}, {"water-3", "ef", 2},
		{"water-4", "ab cd", 8}, {"water-5", "cd ef", 8}, {"water-6", "ab ef", 8},
		{"water-7", "ab cd ef", 26}, {"water-8", "abc def", 15}, {"water-9", "abc", 3}, {"water-10", "def", 3},
		{"water-random-1", "abc", 3}, {"water-random-2", "ab c", 5}, {"water-random-3", "abce", 4},
	} {
		env, maxSteps := newNamedEnv(test.name), 600
		if strings.Contains(test.name, "random") {
			maxSteps = 150
		}
		machine := env.(lrm.Solved).PerfectMachine()
		assertNear(t, "the state count of "+test.name, float64(machine.States()), float64(test.stateCount), 0)
		for _, traces := range []*lrm.Traces{recordScripted(env, 2000, 0.3), lrm.Record(env, 10_000, 1, 1, nil)} {
			assertMachinePredictsRewards(t, machine, traces)
			for _, trace := range traces.List[:len(traces.List)-1] {
				length, reward := scoreWaterTrace(trace, strings.Fields(test.chains), test.name == "water-9" || test.name == "water-10", maxSteps)
				if len(trace.Steps)-1 != length || sumRewards(trace) != reward {
					t.Fatalf("%s: got %d steps and return %v, expected %d and %v", test.name, len(trace.Steps)-1, sumRewards(trace), length, reward)
				}
			}
		}
	}
}

func TestWater_ScriptedPolicy(t *testing.T) {
	for task, minSuccessCount := range map[int]int{1: 100, 7: 100, 10: 80} {
		successCount := 0.0
		for startSeed := range uint64(100) {
			env := testkit.Must(envs.Water(task, startSeed))()
			for isRunning := true; isRunning; {
				_, reward, status := env.Step(env.(lrm.Scripted).OptimalAction())
				successCount, isRunning = successCount+reward, status == lrm.Running
			}
		}
		if successCount < float64(minSuccessCount) {
			t.Errorf("task %d: got %v successes on 100 starts, expected at least %d", task, successCount, minSuccessCount)
		}
	}
}

func TestWater_InvalidTask(t *testing.T) {
	for name, expected := range map[string]string{"water-11": "from 1 to 10, not 11", "water-random-0": "from 1 to 3, not 0"} {
		if _, err := envs.Named(name); !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("%s: got %v, expected %s", name, err, expected)
		}
	}
}
