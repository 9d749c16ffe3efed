package train

import (
	"slices"
	"time"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A Run is the result of training.
type Run struct {
	Settings Settings
	Task     lrm.Task // the argument of the agent's factory
	Steps    int      // taken so far
	Curve    []Point

	// Machine is the one in use, or nil during the warm-up. Once [Session.Continue] has
	// returned, the rewards of a learned one are estimated from every step of the run.
	Machine lrm.Automaton
	// Visits counts the steps that ended in each state of Machine.
	Visits []int
	// Relearnings lists every search for a machine, including the first.
	Relearnings []Relearning
	// Traces are the raw traces that machines are learned from.
	Traces *lrm.Traces

	// Agent is the agent in training, whose machine is Machine. It is nil in a run from [ReadRun].
	// Each adoption of a machine resets it, so [Run.Policy] may return an earlier one.
	Agent lrm.Agent
	// Baseline reports that Agent is an [lrm.Baseline]. Machine then has one state, unless it gives the rewards.
	Baseline bool

	// Evaluations are the periodic evaluations of the greedy policy: see [Settings.EvaluateEvery].
	Evaluations []GreedyEvaluation
	// EvaluationFailure is the reason why evaluations stopped, or "". Training continues without them.
	EvaluationFailure string
	// Final describes the policy that [Run.Policy] returns. It is nil during training, and if the run failed or has no machine.
	Final        *FinalPolicy
	loadRetained func() (*Policy, error) // set if Final is an earlier policy

	// Episodes and [Run.Moments] are the history of every step.
	Episodes []Episode
	Located  bool     // each StepRecord has a Position
	Map      *lrm.Map // of a grid world at the start of the run, or nil
	history  history
}

// A Point of a learning curve is the total reward of the 10,000 steps up to
// Step, including warm-up and exploration.
type Point struct {
	Step   int     `json:"step"`
	Reward float64 `json:"reward"`
}

// A Cause is the trigger of a relearning. Its values are stored in checkpoints.
type Cause string

const (
	noCause Cause = ""
	// WarmUp is the cause of the first machine.
	WarmUp Cause = "warm-up"
	// Misprediction means that a label was not in the prediction set.
	Misprediction Cause = "surprise"
	// Schedule means that the gap since the last search has passed: see [Settings.RelearnGap].
	Schedule Cause = "schedule"
	// Stall means that the agent made no progress for Agent.DeadEnd steps, which shortens that gap.
	Stall Cause = "stall"
)

// A Relearning is one search for a machine.
type Relearning struct {
	Step    int
	Cause   Cause
	Machine *lrm.Machine // the best found
	Adopted bool
	// Before and After are the objective's scores of the machine in use (initially
	// one state) and of the one found. Cost is the paper's cost of the one found.
	Before, After, Cost float64
	// TraceCount and TraceSteps are the size of the traces at the time.
	TraceCount, TraceSteps int
	Duration               time.Duration
}

func (r *Run) setMachine(m lrm.Automaton) { r.Machine, r.Visits = m, make([]int, m.States()) }

// MachineAt returns the machine in use after the given number of steps, or nil during the warm-up.
func (r *Run) MachineAt(step int) lrm.Automaton {
	if len(r.Relearnings) == 0 {
		return r.Machine
	}
	for _, relearning := range slices.Backward(r.Relearnings) {
		if relearning.Adopted && relearning.Step <= step {
			return relearning.Machine
		}
	}
	return nil
}

// Reward returns the mean of the curve over its last stepCount steps, per 10,000 steps.
func (r *Run) Reward(stepCount int) float64 {
	points := r.Curve[max(0, len(r.Curve)-max(1, stepCount/lrm.RewardWindow)):]
	sum := 0.0
	for _, point := range points {
		sum += point.Reward
	}
	return sum / float64(max(1, len(points)))
}

// StepsTo returns the first step at which the curve reaches a reward, and whether it does.
func (r *Run) StepsTo(reward float64) (int, bool) {
	i := slices.IndexFunc(r.Curve, func(p Point) bool { return p.Reward >= reward })
	return (i + 1) * lrm.RewardWindow, i >= 0
}
