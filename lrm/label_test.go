package lrm_test

import (
	"fmt"

	"github.com/lrm-go/rewardmachines/lrm"
)

func ExampleNewLabel() {
	l := lrm.NewLabel("north", "cookie")
	fmt.Println(l, l.Has("cookie"), l.Has("cook"), l == lrm.NewLabel(" cookie north cookie"), lrm.NewLabel("") == lrm.Label{})
	// Output: {cookie, north} true false true true
}
