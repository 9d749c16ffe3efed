package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// Groups is an [Executor] that trains the seeds of each variant together in this process,
// one group after another. Each run is stored as if it had been trained alone.
type Groups struct {
	// NewGroup is usually the method of a nets.Backend, such as a GPU's.
	NewGroup lrm.GroupFactory
	// Size is the maximum number of runs in a group. 0 means 30, the paper's number of seeds.
	Size int
	// Cores then trains the variants that NewGroup does not support.
	Cores Cores
}

const defaultGroupSize = 30

func (g Groups) runJobs(ctx context.Context, store *runs.Store, jobs []*job) error {
	if g.NewGroup == nil {
		return errors.New("Groups.NewGroup is nil")
	}
	if err := cmp.Or(validate.AtLeast("Size", g.Size, 0), validate.AtLeast("Cores", int(g.Cores), 0)); err != nil {
		return err
	}
	var unsupported []*job
	for _, seeds := range splitByVariant(jobs) {
		variant := seeds[0].variant
		for group := range slices.Chunk(seeds, cmp.Or(g.Size, defaultGroupSize)) {
			if ctx.Err() != nil {
				return nil
			}
			members, err := g.NewGroup(variant.Agent, variant.Config.Agent, len(group))
			if errors.Is(err, errors.ErrUnsupported) {
				if store.Notify != nil {
					store.Notify(fmt.Sprintf("%s: each run trains alone on a CPU core (%v)", variant.title(), err))
				}
				unsupported = append(unsupported, seeds...)
				break
			}
			if err != nil {
				return fmt.Errorf("%s: %w", variant.title(), err)
			}
			var running sync.WaitGroup
			for i, j := range group {
				j.Member, j.GroupSize = members[i], len(group)
				running.Go(func() { j.run(ctx, store) })
			}
			running.Wait()
		}
	}
	return g.Cores.runJobs(ctx, store, unsupported)
}

// splitByVariant returns the jobs of each variant, in their order.
func splitByVariant(jobs []*job) (byVariant [][]*job) {
	indexOf := map[*Variant]int{}
	for _, j := range jobs {
		i, found := indexOf[j.variant]
		if !found {
			i, indexOf[j.variant], byVariant = len(byVariant), len(byVariant), append(byVariant, nil)
		}
		byVariant[i] = append(byVariant[i], j)
	}
	return byVariant
}
