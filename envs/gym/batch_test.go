package gym_test

import (
	"fmt"
	"os/exec"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs/gym"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// selectCommand resets an instance after the end of an episode, and otherwise alternates between two actions.
func selectCommand(previous gym.Result, step, instance int) gym.Command {
	return gym.Command{Reset: step == 0 || previous.Status != lrm.Running, Seed: uint64(100*step + instance), Action: step % 2}
}

func TestBatch_MatchesSeparateEnvs(t *testing.T) {
	const size = 2
	environment := loadEnvironment(t, gym.Options{ID: corridorID, Labels: "testdata/fixtures.py:label_transition"})
	batch := testkit.Must(environment.NewBatch(t.Context(), size))
	defer batch.Close()
	envs, commands, expected := make([]lrm.Env, size), make([]gym.Command, size), make([]gym.Result, size)
	for i := range envs {
		envs[i] = environment.New()
		defer lrm.CloseEnv(envs[i])
	}
	for step := range 100 {
		for i, env := range envs {
			commands[i] = selectCommand(expected[i], step, i)
			if commands[i].Reset = commands[i].Reset || step == 2+i; commands[i].Reset {
				expected[i] = gym.Result{Observation: env.Reset(commands[i].Seed)}
			} else {
				expected[i].Observation, expected[i].Reward, expected[i].Status = env.Step(commands[i].Action)
			}
			expected[i].Label = env.Label()
		}
		if actual := testkit.Must(batch.Step(commands)); !reflect.DeepEqual(actual, expected) {
			t.Fatalf("step %d: %v, expected %v", step, actual, expected)
		}
	}
	_, err := batch.Step(commands[:1])
	assertErrorContains(t, err, "1 commands for a batch of size 2")
}

// BenchmarkCartPole reports the time per step through the bridge, and in a loop within Python.
func BenchmarkCartPole(b *testing.B) {
	environment := loadEnvironment(b, gym.Options{ID: "CartPole-v1"})
	b.Run("python", func(b *testing.B) {
		var output []byte
		for b.Loop() {
			output = testkit.Must(exec.Command(testkit.RequirePython(b), "testdata/bare_loop.py", "200000").Output())
		}
		b.ReportMetric(testkit.Must(strconv.ParseFloat(strings.TrimSpace(string(output)), 64)), "ns/step")
	})
	for _, size := range []int{1, 16} {
		b.Run(fmt.Sprint("batch=", size), func(b *testing.B) {
			batch := testkit.Must(environment.NewBatch(b.Context(), size))
			defer batch.Close()
			commands, results, stepCount := make([]gym.Command, size), make([]gym.Result, size), 0
			for step := 0; b.Loop(); step++ {
				for i := range commands {
					if commands[i] = selectCommand(results[i], step, i); !commands[i].Reset {
						stepCount++
					}
				}
				results = testkit.Must(batch.Step(commands))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(stepCount), "ns/step")
		})
	}
}
