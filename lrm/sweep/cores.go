package sweep

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// Cores is an [Executor] that trains in this process. Its value is the number
// of concurrent runs, or 0 for one on each core.
type Cores int

// gcBallastBytes is the unused memory that is allocated for each worker. A run's
// heap is so small that the garbage collector would run many times a second and
// stall every core. Unlike GOGC, a ballast has no effect after the sweep.
const gcBallastBytes = 32 << 20

func (c Cores) runJobs(ctx context.Context, store *runs.Store, jobs []*job) error {
	if err := validate.AtLeast("Cores", int(c), 0); err != nil {
		return err
	}
	var (
		startedCount atomic.Int64
		workers      sync.WaitGroup
	)
	workerCount := min(len(jobs), cmp.Or(int(c), runtime.GOMAXPROCS(0)))
	defer runtime.KeepAlive(make([]byte, workerCount*gcBallastBytes))
	for range workerCount {
		workers.Go(func() {
			for ctx.Err() == nil {
				i := int(startedCount.Add(1)) - 1
				if i >= len(jobs) {
					return
				}
				jobs[i].run(ctx, store)
			}
		})
	}
	workers.Wait()
	return nil
}

// run trains a job in this process, and records its failure.
func (j *job) run(ctx context.Context, store *runs.Store) {
	silentStore := *store
	silentStore.Notify = nil // the sweep reports its own progress
	if _, err := silentStore.Do(ctx, j.Job, nil); ctx.Err() == nil {
		j.err = err
	}
}
