package formats_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
)

func ExampleReader() {
	file := strings.NewReader(`when;robot;saw
2024-05-01 09:00:07;r2;door open
2024-05-01 09:00:02;r2;hall
2024-05-01 09:00:03;r1;hall`)
	reader := formats.Reader{Columns: formats.Columns{Trace: "robot", Label: "saw", Time: "when"}}
	log, err := reader.Read(context.Background(), file, "robots.csv")
	if err != nil {
		panic(err)
	}
	for _, trace := range log.Traces.List {
		fmt.Println(trace.Name, trace)
	}
	// Output:
	// r2 {hall} {door, open}
	// r1 {hall}
}

func ExampleEncodeMachine() {
	m, _ := lrm.NewMachine(2, lrm.Transition{From: 0, Label: lrm.NewLabel("a"), To: 1, Reward: 1})
	if err := formats.EncodeMachine(os.Stdout, m, formats.RewardMachines, lrm.NewLabel("a b")); err != nil {
		panic(err)
	}
	// Output:
	// 0 # initial state
	// [] # terminal states
	// (0,1,'a&!b',ConstantRewardFunction(1))
	// (0,0,'True',ConstantRewardFunction(0))
	// (1,1,'True',ConstantRewardFunction(0))
}
