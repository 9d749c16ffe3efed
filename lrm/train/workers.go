package train

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// A workerPool holds the workers of an asynchronous agent, each with its own environment.
// The run counts the steps of all workers, and records an episode when it ends.
type workerPool struct {
	agent   lrm.Asynchronous
	newEnv  lrm.EnvFactory
	members []*worker // nil until startWorkers

	mutex    sync.Mutex
	finished []pendingEpisode // in the order in which they ended
}

type worker struct {
	lrm.Worker
	pending pendingEpisode
	episode *episodeRunner
	rng     *rand.Rand
}

// A pendingEpisode is a worker's episode that the run has not recorded yet.
type pendingEpisode struct {
	seed    uint64
	records []StepRecord // the reset, and then each step
}

// unfinishedEpisodes returns copies of the workers' current episodes, marked as cut off.
func (p *workerPool) unfinishedEpisodes() (episodes []pendingEpisode) {
	for _, w := range p.members {
		if records := slices.Clone(w.pending.records); len(records) > 1 {
			records[len(records)-1].Status = lrm.CutOff
			episodes = append(episodes, pendingEpisode{w.pending.seed, records})
		}
	}
	return episodes
}

func (r *Run) recordEpisodes(episodes []pendingEpisode) {
	for _, episode := range episodes {
		r.recordReset(episode.seed, episode.records[0])
		for _, record := range episode.records[1:] {
			r.recordStep(record)
		}
	}
}

// runWorkers runs the workers concurrently, for at most [lrm.RewardWindow] steps in total.
func (s *Session) runWorkers(ctx context.Context) error {
	pool := s.workers
	if err := s.startWorkers(); err != nil {
		return err
	}
	remainingSteps := s.config.Steps - s.run.Steps
	for _, w := range pool.members {
		remainingSteps -= max(0, len(w.pending.records)-1)
	}
	var (
		stepBudget atomic.Int64
		running    sync.WaitGroup
		errs       = make([]error, len(pool.members))
	)
	stepBudget.Store(int64(min(remainingSteps, lrm.RewardWindow)))
	for i, w := range pool.members {
		running.Go(func() {
			defer func() { // the caller cannot recover a panic in this goroutine
				if cause := recover(); cause != nil {
					errs[i] = fmt.Errorf("panic in a worker: %v\n%s", cause, debug.Stack())
				}
			}()
			for errs[i] == nil && ctx.Err() == nil && stepBudget.Add(-1) >= 0 {
				errs[i] = s.stepWorker(w)
			}
		})
	}
	running.Wait()
	s.run.recordEpisodes(pool.finished)
	pool.finished = nil
	if err := cmp.Or(append(errs, ctx.Err())...); err != nil || remainingSteps > lrm.RewardWindow {
		return err
	}
	s.run.recordEpisodes(pool.unfinishedEpisodes())
	pool.members = nil
	return nil
}

// startWorkers creates the workers and their environments, unless they exist.
func (s *Session) startWorkers() error {
	if s.workers.members != nil {
		return nil
	}
	var members []*worker
	for _, w := range s.workers.agent.Workers() {
		episode, err := newEpisodeRunner(s.workers.newEnv(), s.episode.usesMachineRewards)
		if err != nil {
			return err
		}
		members = append(members, &worker{Worker: w, episode: episode, rng: rand.New(rand.NewPCG(s.rng.Uint64(), loopStream))})
	}
	s.workers.members = members
	return validate.AtLeast("the agent's number of workers", len(members), 1)
}

func (s *Session) stepWorker(w *worker) error {
	if w.episode.isDone() {
		seed := w.rng.Uint64()
		if err := w.episode.reset(seed, s.config.Machine); err != nil {
			return err
		}
		w.pending = pendingEpisode{seed, []StepRecord{w.episode.lastRecord()}}
	}
	action, err := w.Act(w.episode.observation, w.episode.state)
	if err != nil {
		return err
	}
	experience, err := w.episode.step(action, w.episode.stepCount()+1 == s.config.CutOff)
	if err != nil {
		return err
	}
	w.pending.records = append(w.pending.records, w.episode.lastRecord())
	if w.episode.isDone() {
		s.workers.mutex.Lock()
		s.workers.finished, w.pending = append(s.workers.finished, w.pending), pendingEpisode{}
		s.workers.mutex.Unlock()
	}
	return w.Learn(experience)
}
