package train_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
)

func ExampleTrain() {
	config := train.Default()
	config.Steps = 200_000
	run, err := train.Train(context.Background(), envs.Cookie, nets.DQRM, config)
	if err != nil {
		log.Fatal(err)
	}
	optimal, _ := train.Optimal(envs.Cookie)
	fmt.Println("within 5% of optimal:", run.Reward(50_000) > 0.95*optimal)
	// Output: within 5% of optimal: true
}
