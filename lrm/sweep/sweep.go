package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// A Variant is one configuration of an experiment.
type Variant struct {
	Name string
	// Group names the variants that are compared in one panel of the plot. It is usually the environment.
	Group string

	Env    lrm.EnvFactory
	Agent  lrm.AgentFactory
	Config train.Config // its Seed is replaced by each of the sweep's

	// Optimal is the optimal reward per 10,000 steps, or 0 if it is unknown.
	Optimal float64
	// Goal is the final reward at which a run counts as solved. If it is nil, the
	// goal is 5% below Optimal. With neither, solved runs are not counted.
	Goal *float64

	// Version is the cache key for code that the store cannot identify, such as a
	// closure: see [runs.Store.Named]. Without it, such a variant is always recomputed.
	Version string
}

// A Sweep trains every variant on every seed.
type Sweep struct {
	Variants []Variant
	Seeds    []uint64
	// Progress, if set, is called about once a second, from one goroutine.
	Progress func(Progress)
}

// Seeds returns the seeds 0 to n-1.
func Seeds(n int) (seeds []uint64) {
	for seed := range max(0, n) {
		seeds = append(seeds, uint64(seed))
	}
	return seeds
}

// MaxRuns is the maximum number of runs in a sweep.
const MaxRuns = 100_000

// maxSteps is the maximum number of steps in one run of a sweep.
const maxSteps = 1_000_000_000

// An Executor trains the runs of a sweep. It is [Cores], [Groups] or [Slurm].
type Executor interface {
	// runJobs trains the jobs into store. The failure of a job is recorded in
	// the job or the store; an error means that the executor itself failed.
	runJobs(ctx context.Context, store *runs.Store, jobs []*job) error
}

// Run trains the runs that are not finished in store, and returns a result for
// every run. A failed run is a result too, and the next call retries it. If ctx
// is cancelled, Run returns the results so far with the context's error.
func (s Sweep) Run(ctx context.Context, store *runs.Store, executor Executor) (*Results, error) {
	if IsWorker() {
		return nil, errors.New("this program is a Slurm task of a sweep, so it must call Work, not Run")
	}
	jobs, err := s.listJobs()
	if err == nil {
		err = assignIDs(ctx, store, jobs)
	}
	if err != nil {
		return nil, err
	}
	if pending := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.initialStatus.Done }); len(pending) > 0 {
		stop := s.startProgressReports(store, jobs)
		err = executor.runJobs(ctx, store, pending)
		stop()
	}
	return s.loadResults(store, jobs), cmp.Or(err, ctx.Err())
}

// A job is one run of a sweep.
type job struct {
	runs.Job
	variant       *Variant
	initialStatus runs.Entry // when the sweep started
	err           error      // its failure, if this process observed one
}

// listJobs orders the runs by seed and then variant, so that an interrupted sweep has results for every variant.
func (s Sweep) listJobs() (jobs []*job, err error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	for _, seed := range s.Seeds {
		for i, v := range s.Variants {
			v.Config.Seed = seed
			jobs = append(jobs, &job{Description: v.title(), Env: v.Env, Agent: v.Agent, Config: v.Config, variant: &s.Variants[i]})
		}
	}
	return jobs, nil
}

func (v *Variant) title() string { return formatTitle(v.Group, v.Name) }

func formatTitle(group, name string) string {
	if group == "" {
		return name
	}
	return name + " on " + group
}

func (s Sweep) validate() error {
	if err := validate.InRange("the number of runs, variants × seeds,", len(s.Variants)*len(s.Seeds), 1, MaxRuns); err != nil {
		return err
	}
	if len(slices.Compact(slices.Sorted(slices.Values(s.Seeds)))) < len(s.Seeds) {
		return errors.New("a seed is listed twice, which would count one run as two")
	}
	seen := map[[2]string]bool{}
	for i, v := range s.Variants {
		switch key := [2]string{v.Group, v.Name}; {
		case v.Name == "" || v.Env == nil || v.Agent == nil:
			return fmt.Errorf("variant %d needs a Name, an Env and an Agent", i+1)
		case seen[key]:
			return fmt.Errorf("two variants are called %q", v.title())
		default:
			seen[key] = true
		}
		if err := cmp.Or(v.Config.Validate(), validate.InRange("Steps", v.Config.Steps, lrm.RewardWindow, maxSteps)); err != nil {
			return fmt.Errorf("%s: %w", v.title(), err)
		}
	}
	return nil
}

// assignIDs sets each job's ID and initial status, and clears its previous failure.
func assignIDs(ctx context.Context, store *runs.Store, jobs []*job) (err error) {
	notified := map[string]bool{} // every seed of a variant has the same messages
	for _, j := range jobs {
		view := store.Named(j.variant.versionHash())
		view.Notify = func(message string) {
			if message = j.Description + ": " + message; !notified[message] && store.Notify != nil {
				notified[message] = true
				store.Notify(message)
			}
		}
		if j.ID, err = view.Identify(j.Job); cmp.Or(err, ctx.Err()) != nil {
			return fmt.Errorf("%s: %w", j.Description, cmp.Or(err, ctx.Err()))
		}
		j.initialStatus, _ = store.Status(j.ID) // a corrupt entry fails only its own run
		if err := store.ClearFailure(j.ID); err != nil {
			return err
		}
	}
	return nil
}

// versionHash includes Group and Name, because several variants may share one closure's code.
func (v *Variant) versionHash() string {
	if v.Version == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", v.Group, v.Name, v.Version)))
}

// loadResults reads the results from the store, whichever process trained them.
func (s Sweep) loadResults(store *runs.Store, jobs []*job) *Results {
	results := &Results{Format: FormatVersion}
	for _, v := range s.Variants {
		goal := v.Goal
		if goal == nil && v.Optimal != 0 {
			goal = new(subtractFraction(v.Optimal, 0.05))
		}
		results.Variants = append(results.Variants, Outcome{Group: v.Group, Name: v.Name, Steps: v.Config.Steps, Optimal: v.Optimal, Goal: goal})
	}
	for i, j := range jobs {
		outcome := &results.Variants[i%len(s.Variants)]
		outcome.Runs = append(outcome.Runs, j.loadResult(store))
	}
	return results
}

func (j *job) loadResult(store *runs.Store) Run {
	status, err := store.Status(j.ID)
	result := Run{Seed: j.Config.Seed, ID: j.ID, Seconds: status.Seconds, Done: status.Done, Failure: status.Failure}
	if isSaved := status.Format > 0; err == nil && isSaved {
		var run *train.Run
		if run, err = store.Run(j.ID); err == nil {
			for _, point := range run.Curve {
				result.Curve = append(result.Curve, point.Reward)
			}
		}
	}
	if err = cmp.Or(j.err, err); err != nil {
		result.Done, result.Failure = false, err.Error()
	}
	return result
}
