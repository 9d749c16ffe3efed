package search_test

import (
	"context"
	"fmt"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
)

func ExampleLearn() {
	result, err := search.Learn(context.Background(), lrm.Collect(envs.Cookie, 200_000, 1))
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Machine)
	fmt.Println("mispredictions on held-out traces:", result.HeldOut.MispredictionCount)
	// Output:
	// a machine with 4 states and 9 edges
	// mispredictions on held-out traces: 0
}

func ExampleExact() {
	traces := lrm.NewTraces(
		lrm.NewTrace("hall", "door", "shut"),
		lrm.NewTrace("hall", "key", "door", "open"),
	)
	result, err := search.Exact{}.Learn(context.Background(), lrm.Problem{Traces: traces, States: 3})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%d states, cost %.2f: %s\n", result.Machine.States(), result.Cost, result.Stop)
	// Output: 2 states, cost 1.39: optimal
}
