package milp_test

import (
	"fmt"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/milp"
)

func ExampleLiteral() {
	model, err := milp.Literal(lrm.Problem{Traces: lrm.NewTraces(lrm.NewTrace("", "key", "")), States: 2})
	if err != nil {
		panic(err)
	}
	fmt.Println(model.Size())
	// Output: 32 variables and 37 constraints
}
