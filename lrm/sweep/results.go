package sweep

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Results hold the learning curves of a sweep. [Results.Write] stores them as JSON.
type Results struct {
	Format   int // the [FormatVersion] of the release that produced them
	Variants []Outcome
}

// An Outcome holds the results of one [Variant].
type Outcome struct {
	Group, Name string
	Steps       int      // in each run
	Optimal     float64  // see [Variant.Optimal]
	Goal        *float64 // the final reward that counts as solved, or nil
	Runs        []Run
}

// A Run is the result of one seed. If it is not Done and has no Failure, the sweep was interrupted.
type Run struct {
	Seed    uint64
	ID      string // of the store's entry, which holds the full run
	Done    bool
	Failure string // the error message, if the run failed
	Seconds float64
	Curve   []float64 // the reward in each window of 10,000 steps
}

// Err returns the failures of all runs, or nil.
func (r *Results) Err() error {
	var errs []error
	for _, v := range r.Variants {
		for _, run := range v.Runs {
			if run.Failure != "" {
				errs = append(errs, fmt.Errorf("%s, seed %d: %s", formatTitle(v.Group, v.Name), run.Seed, run.Failure))
			}
		}
	}
	return errors.Join(errs...)
}

// Select returns the results of the variants for which keep returns true.
func (r *Results) Select(keep func(Outcome) bool) *Results {
	return &Results{r.Format, slices.DeleteFunc(slices.Clone(r.Variants), func(v Outcome) bool { return !keep(v) })}
}

// pointCount returns the length of a finished run's curve.
func (v *Outcome) pointCount() int { return v.Steps / lrm.RewardWindow }

func (v *Outcome) failureCount() (count int) {
	for _, run := range v.Runs {
		if run.Failure != "" {
			count++
		}
	}
	return count
}
