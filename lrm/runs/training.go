package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// Train memoizes [train.Train] in the store. It saves a checkpoint every few seconds
// and when ctx is done, and resumes an unfinished run from its checkpoint.
// progress is as for [train.Session.Continue].
func (s *Store) Train(ctx context.Context, newEnv lrm.EnvFactory, newAgent lrm.AgentFactory, config train.Config, progress func(*train.Run)) (*train.Run, error) {
	job := Job{Env: newEnv, Agent: newAgent, Config: config, Description: formatFunction(newAgent) + " on " + formatFunction(newEnv)}
	var err error
	if job.ID, err = s.Identify(job); err != nil {
		return nil, err
	}
	run, err := s.Do(ctx, job, progress)
	if err != nil {
		return run, err
	}
	return run, s.assignName(job.ID)
}

// A Job is a run to train. [Store.Train] calls [Store.Identify] and then [Store.Do];
// a sweep calls them separately, possibly in different processes.
type Job struct {
	ID          string
	Description string // for the list of entries
	Env         lrm.EnvFactory
	Agent       lrm.AgentFactory
	Config      train.Config

	// Member, if set, trains Agent in a group of GroupSize runs. [Store.Do] makes it leave the group.
	Member    lrm.GroupMember
	GroupSize int
}

// Identify returns the ID of a job's entry, which depends on its Env, Agent and Config.
func (s *Store) Identify(job Job) (string, error) {
	if err := job.Config.Validate(); err != nil {
		return "", err
	}
	return s.computeID(job.Env, job.Agent, job.Config)
}

func checkID(id string) error {
	if !isValidID(id) {
		return fmt.Errorf("%q is not the ID of a job", id)
	}
	return nil
}

// Do is [Store.Train] for a job whose ID is set. It returns a panic in the environment
// or the agent as an error, and records any failure for [Store.Status].
func (s *Store) Do(ctx context.Context, job Job, progress func(*train.Run)) (run *train.Run, err error) {
	if job.Member != nil {
		// The other members would wait for a locked run, and its lock's owner may be waiting for theirs.
		leave := func() { err = cmp.Or(err, job.Member.Leave()) }
		defer leave()
		s, job.Agent = new(*s), job.Member.NewAgent
		s.beforeWait = leave
	}
	if err := checkID(job.ID); err != nil {
		return nil, err
	}
	var (
		session *train.Session
		entry   = Entry{ID: job.ID, Kind: runKind}
	)
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		if session != nil {
			run = session.Run()
			session.Close()
		}
		if err != nil && ctx.Err() == nil {
			_ = s.replaceFile(job.ID, failureFile, writeBytes([]byte(err.Error()))) // the caller gets err in any case
		}
	}()
	resume := func(e Entry, r io.Reader) (err error) {
		entry.Seconds = e.Seconds
		session, err = train.Resume(r, job.Env, job.Agent, job.Config)
		return err
	}
	return nil, s.loadOrCompute(ctx, job.ID, resume, func() (err error) {
		if err := s.ClearFailure(job.ID); err != nil {
			return err
		}
		if session != nil {
			s.notify("Resuming from step %d.", session.Run().Steps)
		} else if session, err = train.Start(job.Env, job.Agent, job.Config); err != nil {
			return err
		}
		return s.trainWithCheckpoints(ctx, session, entry, job, progress)
	})
}

const (
	// minCheckpointInterval bounds the work that a killed run loses, unless one step takes longer.
	minCheckpointInterval = 3 * time.Second
	// trainToSaveRatio lengthens the interval of a large run, so that saving takes at most 2% of the time.
	// In a group, each run's save stalls all the others.
	trainToSaveRatio = 50
)

// trainWithCheckpoints alternates between training and saving until the run is finished or ctx is done.
func (s *Store) trainWithCheckpoints(ctx context.Context, session *train.Session, entry Entry, job Job, progress func(*train.Run)) error {
	for interval, timeout := minCheckpointInterval, minCheckpointInterval; ; {
		run, start := session.Run(), time.Now()
		previousSteps := run.Steps
		isInterrupted, err := trainForInterval(ctx, session, interval, timeout, progress)
		if err != nil && !isInterrupted {
			return err // after a failed step the session is inconsistent, so the last checkpoint stays
		}
		saveStart := time.Now()
		entry.Done, entry.Steps, entry.Seconds = err == nil, run.Steps, entry.Seconds+saveStart.Sub(start).Seconds()
		entry.Description = fmt.Sprintf("%s, seed %d, %d of %d steps", job.Description, run.Settings.Seed, run.Steps, run.Settings.Steps)
		if saveErr := s.writeEntry(entry, session.Save); saveErr != nil || err == nil || ctx.Err() != nil {
			return cmp.Or(saveErr, err)
		}
		interval = max(minCheckpointInterval, trainToSaveRatio*time.Since(saveStart)*time.Duration(max(1, job.GroupSize)))
		if run.Steps > previousSteps {
			timeout = interval
		} else {
			timeout *= 4 // an interrupted search for a machine restarts, so it needs longer
		}
	}
}

// trainForInterval interrupts the session at the first point of the curve after interval, or after timeout.
func trainForInterval(ctx context.Context, session *train.Session, interval, timeout time.Duration, progress func(*train.Run)) (isInterrupted bool, err error) {
	start := time.Now()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(timeout, cancel).Stop()
	err = session.Continue(ctx, func(run *train.Run) {
		if progress != nil {
			progress(run)
		}
		if time.Since(start) > interval {
			cancel()
		}
	})
	return ctx.Err() != nil && errors.Is(err, ctx.Err()), err
}

// ClearFailure removes the error of a job's last attempt, which [Store.Status] reports.
func (s *Store) ClearFailure(id string) error {
	if err := checkID(id); err != nil {
		return err
	}
	return os.RemoveAll(s.path(id, failureFile))
}

// Status returns a job's entry. If the job has saved nothing, only Failure may be set.
func (s *Store) Status(id string) (Entry, error) {
	if err := checkID(id); err != nil {
		return Entry{}, err
	}
	e, err := s.readEntry(id, nil)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if !e.Done {
		e.Failure = s.readOptionalFile(id, failureFile)
	}
	return e, err
}

// Run returns a stored run, finished or not, by its name or ID. Its Agent is nil.
func (s *Store) Run(nameOrID string) (run *train.Run, err error) {
	e, err := s.Find(nameOrID)
	if err != nil {
		return nil, err
	}
	_, err = s.readEntry(e.ID, func(e Entry, r io.Reader) (err error) {
		if e.Kind != runKind {
			return fmt.Errorf("%s holds a %s, not a run", nameOrID, e.Kind)
		}
		run, err = train.ReadRun(r)
		return err
	})
	return run, err
}
