package cell

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// Store returns the store that the notebooks share: see [runs.Open].
func Store() *runs.Store {
	store := Must(runs.Open(""))
	if maxSteps := readMaxSteps(); maxSteps > 0 { // results that depend on shortened runs are cached separately
		store = Must(runs.Open(filepath.Join(store.Dir, fmt.Sprint("max-steps-", maxSteps))))
	}
	store.Source = os.Getenv(protocol.GONB_TMP_DIR_ENV)
	store.Notify = func(message string) { fmt.Println(message) }
	return store
}

// Keep returns compute(input), and caches it: see [runs.Store.Keep].
func Keep[In, Out any](compute func(context.Context, In) (Out, error), input In) Out {
	return Must(Store().Keep(Context(), compute, input))
}

// Learn returns the result of learner on problem, and caches it.
func Learn(learner lrm.Learner, problem lrm.Problem) *lrm.Result {
	return Must(Store().Learn(Context(), learner, problem))
}

// Load returns a stored run, without its agent, even if the code that produced it has changed.
func Load(nameOrID string) *train.Run { return Must(Store().Run(nameOrID)) }
