package train

import (
	"context"
	"errors"
	"reflect"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A GreedyEvaluation measures the greedy policy after Step steps of training. All
// evaluations of a run have the same seed, so equal policies get equal results.
type GreedyEvaluation struct {
	Step   int
	Reward float64 // per 10,000 steps
	// EpisodeStats include the last, unfinished episode only if it took
	// at least half of the steps, as when the policy is stuck in a loop.
	EpisodeStats
}

// lastEvaluation returns the latest periodic evaluation, or nil.
func (r *Run) lastEvaluation() *GreedyEvaluation {
	if len(r.Evaluations) == 0 {
		return nil
	}
	return &r.Evaluations[len(r.Evaluations)-1]
}

func (s *Session) canEvaluate() bool {
	return s.config.EvaluateEvery > 0 && !s.isWarmingUp() && s.run.EvaluationFailure == ""
}

// isEvaluationDue reports whether the run has passed a multiple of EvaluateEvery since the warm-up and the last evaluation.
func (s *Session) isEvaluationDue() bool {
	if !s.canEvaluate() {
		return false
	}
	previousStep := 0
	if last := s.run.lastEvaluation(); last != nil {
		previousStep = last.Step
	} else if len(s.run.Relearnings) > 0 {
		previousStep = s.run.Relearnings[0].Step
	}
	return s.run.Steps/s.config.EvaluateEvery > previousStep/s.config.EvaluateEvery
}

// addEvaluation makes a periodic evaluation. If ctx interrupts it, it remains due.
func (s *Session) addEvaluation(ctx context.Context) {
	evaluation, err := s.evaluateGreedyPolicy(ctx)
	if err == nil {
		s.run.Evaluations = append(s.run.Evaluations, *evaluation)
		s.releaseRetainedPolicy(evaluation)
	} else if ctx.Err() == nil {
		s.run.EvaluationFailure = err.Error()
	}
}

// evaluationSeedMask separates the random numbers of evaluations from those of training.
const evaluationSeedMask = 0x9e3779b97f4a7c15

func (s *Session) evaluateGreedyPolicy(ctx context.Context) (*GreedyEvaluation, error) {
	policy, err := s.run.latestPolicy()
	if err != nil {
		return nil, err
	}
	if s.evaluationEnv == nil {
		s.evaluationEnv = s.newEnv()
	}
	if reflect.ValueOf(s.evaluationEnv).Kind() == reflect.Pointer && s.evaluationEnv == s.episode.env {
		return nil, errors.New("the environment's factory returns the same environment on each call")
	}
	stepCount := s.config.EvaluationSteps
	rollout, err := policy.evaluate(ctx, func() lrm.Env { return s.evaluationEnv }, Evaluation{Steps: stepCount, Seed: s.config.Seed ^ evaluationSeedMask})
	if err != nil {
		return nil, err
	}
	episodes, reward := rollout.Episodes, 0.0
	for _, episode := range episodes {
		reward += episode.Reward
	}
	if last := episodes[len(episodes)-1]; last.Status == lrm.Running && 2*last.Steps < stepCount {
		episodes = episodes[:len(episodes)-1]
	}
	return &GreedyEvaluation{s.run.Steps, reward * lrm.RewardWindow / float64(stepCount), summarizeEpisodes(episodes)}, nil
}
