package lrm_test

import (
	"fmt"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

func ExampleTrace_Compress() {
	fmt.Println(lrm.NewTrace("a", "a", "b", "b", "a").Compress())
	// Output: {a} {b} {a}
}

// parseTraces returns one trace for each string, whose words are its labels.
func parseTraces(texts ...string) *lrm.Traces {
	traces := lrm.NewTraces()
	for _, text := range texts {
		traces.List = append(traces.List, lrm.NewTrace(strings.Fields(text)...))
	}
	return traces
}
