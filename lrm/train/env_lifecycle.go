package train

import (
	"errors"
	"fmt"

	"github.com/lrm-go/rewardmachines/lrm"
)

// ErrEnv is in the chain of an error that an [lrm.Fallible] environment caused. The
// session stays consistent: it can be saved, and resumed in a new environment. The step
// that failed has consumed random numbers, so the run then differs from an uninterrupted one.
var ErrEnv = errors.New("the environment failed")

func checkEnv(env lrm.Env) error {
	if err := lrm.EnvErr(env); err != nil {
		return fmt.Errorf("%w: %w", ErrEnv, err)
	}
	return nil
}

// checkSeed returns an error if the run has steps left and its environment cannot repeat
// an episode. A replay can miss that, since a checkpoint holds no observations.
func (s *Session) checkSeed() error {
	if checker, ok := lrm.EnvAs[lrm.SeedChecker](s.episode.env); ok && s.run.Steps < s.config.Steps {
		return checker.CheckSeed()
	}
	return nil
}

// An envCloser holds environments until it closes them.
type envCloser []lrm.Env

// track returns a factory that adds each environment that it creates to c.
func (c *envCloser) track(newEnv lrm.EnvFactory) lrm.EnvFactory {
	return func() lrm.Env {
		env := newEnv()
		*c = append(*c, env)
		return env
	}
}

func (c *envCloser) closeAll() {
	for _, env := range *c {
		lrm.CloseEnv(env)
	}
	*c = nil
}

// openSession returns the session that create returns, as the owner of the environments
// from newEnv. If create fails or panics, openSession closes them.
func openSession(newEnv lrm.EnvFactory, create func(lrm.EnvFactory) (*Session, error)) (*Session, error) {
	envs := new(envCloser)
	var s *Session
	defer func() {
		if s == nil {
			envs.closeAll()
		}
	}()
	created, err := create(envs.track(newEnv))
	if err != nil {
		return nil, err
	}
	s, created.envs = created, envs
	return s, nil
}

// Close closes the session's environments, if they are [io.Closer]s. Afterwards the
// session can be saved and its run can be read, but it must not be continued.
func (s *Session) Close() { s.envs.closeAll() }
