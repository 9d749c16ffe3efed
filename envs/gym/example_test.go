package gym_test

import (
	"context"
	"log"

	"github.com/lrm-go/rewardmachines/envs/gym"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// Learn a machine in a Python environment, and write it back to Python.
func Example() {
	ctx := context.Background()
	corridor, err := gym.Load(ctx, gym.Options{ID: "corridor.py:Corridor", Labels: "corridor.py:label"})
	if err != nil {
		log.Fatal(err)
	}
	run, err := train.Train(ctx, corridor.New, tabular.QRM, train.Default())
	if err != nil {
		log.Fatal(err)
	}
	if err := formats.WriteMachine("machine.py", run.Machine); err != nil {
		log.Fatal(err)
	}
}
