package dqn

import (
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// spyFunction is 0 everywhere, and passes each target to onTarget.
type spyFunction struct {
	qlearning.Function
	onTarget func(qlearning.Target)
}

func (spyFunction) Notice(qlearning.IndexedObservation) {}
func (f spyFunction) Freeze() (qlearning.Values, error) { return f, nil }

func (spyFunction) Values(queries []qlearning.Query) ([]float32, error) {
	return make([]float32, len(queries)), nil
}

func (f spyFunction) Fit(targets []qlearning.Target) error {
	for _, t := range targets {
		f.onTarget(t)
	}
	return nil
}

// No observation repeats here, so frames are evicted and their IDs reused many times.
func TestFrameStack_HoldsLatestObservationsOfEpisode(t *testing.T) {
	const episodeLength, bufferSize = 5, 20
	settings := lrm.AgentSettings{Batch: 8, Buffer: bufferSize, SyncEvery: 10, Counted: true, Baseline: lrm.BaselineSettings{Frames: 3}}
	targetCount := 0
	agent := testkit.Must(NewFrameStack(lrm.Task{Features: 2, Actions: 1, Settings: settings}, func(task lrm.Task, _ int, _ uint64) (qlearning.Function, error) {
		return spyFunction{onTarget: func(target qlearning.Target) {
			got, expected := make(lrm.Observation, task.Features), lrm.Observation{}
			target.Frames.Fill(got)
			for step, lag := int(target.Value), 2; lag >= 0; lag-- { // the reward of a step is its index
				if step%episodeLength < lag {
					expected = append(expected, 0, 0)
				} else {
					expected = append(expected, 1, float32(step-lag))
				}
			}
			if targetCount++; !slices.Equal(got, expected) {
				t.Fatalf("step %v is trained on %v, expected %v", target.Value, got, expected)
			}
		}}, nil
	}))
	err := agent.Adopt(nil, nil)
	for step := 0; step < 1000 && err == nil; step++ {
		e := lrm.Experience{Observation: []float32{1, float32(step)}, NextObservation: []float32{1, float32(step + 1)}, Reward: float64(step)}
		if step%episodeLength == episodeLength-1 {
			e.Status = lrm.CutOff
		}
		err = agent.Learn(e)
	}
	if frameCount := len(agent.(*frameStackAgent).frames.Observations); err != nil || targetCount != 8000 || frameCount > 2*bufferSize {
		t.Errorf("%d targets were fitted and %d frames kept, with the error %v", targetCount, frameCount, err)
	}
}
