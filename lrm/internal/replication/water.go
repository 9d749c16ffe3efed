package main

import (
	"context"
	"fmt"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
	"github.com/lrm-go/rewardmachines/nets/deepcrm"
)

// A waterExperiment trains an agent on Water task 10, once for each start seed from 1 to runCount.
type waterExperiment struct {
	newAgent            lrm.AgentFactory
	runCount, stepCount int
}

var waterExperiments = map[string]waterExperiment{
	"water":      {deepcrm.New, 10, 300_000},
	"water-dqrm": {nets.DQRM, 10, 80_000},
}

func (e waterExperiment) printRows() {
	for seed := uint64(1); seed <= uint64(e.runCount); seed++ {
		newEnv := testkit.Must(envs.Water(10, seed))
		config := testkit.Must(train.Paper().WithPerfectMachine(newEnv))
		config.Seed, config.Steps = seed, e.stepCount
		run := testkit.Must(train.Train(context.Background(), newEnv, e.newAgent, config))
		fmt.Printf("| %d | %s | last 10,000 steps: %v | frozen: %v |\n", seed, formatStepsToThreshold(run.Episodes), run.EpisodeStats(10_000), run.Final.Evaluation.EpisodeStats)
	}
}

// formatStepsToThreshold returns the first step at which 90 of the last 100 episodes have succeeded.
func formatStepsToThreshold(episodes []train.Episode) string {
	successCount := 0.0
	for i, episode := range episodes {
		if successCount += episode.Reward; i >= 100 {
			successCount -= episodes[i-100].Reward
		}
		if successCount >= 90 {
			return fmt.Sprint(episode.Start + episode.Steps)
		}
	}
	return "never"
}
