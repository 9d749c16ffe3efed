package nets_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
)

// timedAgent runs one iteration of the benchmark loop for each step after the first skippedSteps.
type timedAgent struct {
	lrm.Agent
	skippedSteps int
	loop         func() bool
}

var errFinished = errors.New("the benchmark is over")

func (t *timedAgent) Learn(e lrm.Experience) error {
	if t.skippedSteps--; t.skippedSteps < 0 && !t.loop() {
		return errFinished
	}
	return t.Agent.Learn(e)
}

func benchmarkSteps(b *testing.B, newEnv lrm.EnvFactory, newAgent lrm.AgentFactory, config train.Config, skippedSteps int) {
	_, err := train.Train(b.Context(), newEnv, func(task lrm.Task) (lrm.Agent, error) {
		inner, err := newAgent(task)
		return &timedAgent{inner, skippedSteps, b.Loop}, err
	}, config)
	if !errors.Is(err, errFinished) {
		b.Error(err)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "steps/s")
}

// BenchmarkPaperStep times a whole step of the Paper preset with the perfect
// machine: the action, the environment, the replay buffer and the update.
func BenchmarkPaperStep(b *testing.B) {
	for _, agent := range []namedAgent{{"dqrm", backend.DQRM}, {"ddqn", backend.DDQN}} {
		for _, name := range []string{"cookie", "keys", "symbol"} {
			b.Run(agent.name+"/"+name, func(b *testing.B) {
				newEnv := testkit.Must(envs.Named(name))
				config := testkit.Must(train.Paper().WithPerfectMachine(newEnv))
				benchmarkSteps(b, newEnv, agent.factory, config, config.Agent.RandomSteps+200)
			})
		}
	}
}

// BenchmarkGroupStep is BenchmarkPaperStep for a group. One iteration is a step of every seed.
func BenchmarkGroupStep(b *testing.B) {
	for _, agent := range []namedAgent{{"dqrm", nets.DQRM}, {"ddqn", nets.DDQN}} {
		for _, name := range []string{"cookie", "keys", "symbol"} {
			for _, seeds := range []int{1, 30} {
				b.Run(fmt.Sprint(agent.name, "/", name, "/", seeds), func(b *testing.B) {
					newEnv := testkit.Must(envs.Named(name))
					config := testkit.Must(train.Paper().WithPerfectMachine(newEnv))
					ctx, cancel := context.WithCancel(b.Context())
					defer cancel()
					runConcurrently(b, testkit.Must(backend.NewGroup(agent.factory, config.Agent, seeds)), func(i int, member lrm.GroupMember) {
						config := config
						if config.Seed = uint64(i); i == 0 {
							benchmarkSteps(b, newEnv, member.NewAgent, config, config.Agent.RandomSteps+200)
							cancel()
						} else if _, err := train.Train(ctx, newEnv, member.NewAgent, config); !errors.Is(err, context.Canceled) {
							b.Error(err)
						}
					})
				})
			}
		}
	}
}

// BenchmarkBaselineStep times a whole step of each baseline on 2-keys, its
// part of the updates included, with each size of LSTM that the paper samples.
func BenchmarkBaselineStep(b *testing.B) {
	for _, agent := range []namedAgent{{"stacked-ddqn", backend.StackedDDQN}, {"a3c", backend.A3C}, {"acer", backend.ACER}, {"ppo", backend.PPO}} {
		for _, hidden := range []int{64, 128, 256, 512} {
			if agent.name == "stacked-ddqn" && hidden > 64 {
				continue
			}
			b.Run(fmt.Sprint(agent.name, "/", hidden), func(b *testing.B) {
				config := train.Paper()
				s := &config.Agent.Baseline
				s.Hidden, s.ACER.Buffer = hidden, 5000
				config.Machine = lrm.OneState()
				skippedSteps := 2000
				if agent.name == "stacked-ddqn" {
					skippedSteps += config.Agent.RandomSteps
				}
				benchmarkSteps(b, envs.Keys, agent.factory, config, skippedSteps)
			})
		}
	}
}
