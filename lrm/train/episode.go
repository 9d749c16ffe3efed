package train

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/lrm-go/rewardmachines/lrm"
)

// An episodeRunner steps an environment and a machine together, one episode at
// a time, and validates what the environment returns.
type episodeRunner struct {
	env                lrm.Env
	located            lrm.Located // env, or nil if it has no positions
	usesMachineRewards bool

	machine       lrm.Automaton
	state         int
	status        lrm.Status
	steps         []lrm.Step // of the current episode; the first holds its first label
	filteredLabel lrm.Label  // the latest label, as the machine read it
	// Both observations are copies, so that an environment may reuse its slice.
	observation, previousObservation lrm.Observation
}

func newEpisodeRunner(env lrm.Env, usesMachineRewards bool) (*episodeRunner, error) {
	featureCount := len(env.Reset(0))
	if err := checkEnv(env); err != nil {
		return nil, err
	}
	if featureCount == 0 || env.Actions() < 1 {
		return nil, fmt.Errorf("the environment has %d actions and observations of length %d: both must be at least 1", env.Actions(), featureCount)
	}
	located, _ := env.(lrm.Located)
	return &episodeRunner{
		env: env, located: located, usesMachineRewards: usesMachineRewards, status: lrm.CutOff,
		observation: make(lrm.Observation, featureCount), previousObservation: make(lrm.Observation, featureCount),
	}, nil
}

// isDone reports whether the next call must be reset.
func (e *episodeRunner) isDone() bool { return e.status != lrm.Running }

func (e *episodeRunner) stepCount() int { return len(e.steps) - 1 }

func (e *episodeRunner) reset(seed uint64, m lrm.Automaton) error {
	err := e.setObservation(e.env.Reset(seed))
	label := e.env.Label()
	e.filteredLabel = lrm.FilterOf(m).Apply(e.observation, label)
	e.machine, e.state, e.status = m, lrm.StartState(m, e.filteredLabel), lrm.Running
	e.steps = append(e.steps[:0], lrm.Step{Label: label, Action: lrm.NoAction})
	return err
}

// step takes an action. If cutOff is set, the episode ends with this step even if the task does not.
func (e *episodeRunner) step(action int, cutOff bool) (lrm.Experience, error) {
	if action < 0 || action >= e.env.Actions() {
		return lrm.Experience{}, fmt.Errorf("the agent chose action %d, but the environment's actions are 0 to %d", action, e.env.Actions()-1)
	}
	o, reward, status := e.env.Step(action)
	if err := e.setObservation(o); err != nil {
		return lrm.Experience{}, err
	}
	label := e.env.Label()
	e.filteredLabel = lrm.FilterOf(e.machine).Apply(e.observation, label)
	nextState, machineReward, isTerminal := e.machine.Step(e.state, e.filteredLabel)
	if e.usesMachineRewards {
		reward = machineReward
	}
	if isTerminal {
		status = lrm.Terminal
	} else if cutOff && status == lrm.Running {
		status = lrm.CutOff
	}
	if math.IsNaN(reward) || math.IsInf(reward, 0) {
		return lrm.Experience{}, fmt.Errorf("the reward for action %d is %v", action, reward)
	}
	experience := lrm.Experience{
		Observation: e.previousObservation, Label: e.steps[e.stepCount()].Label, State: e.state, Action: action,
		NextObservation: e.observation, NextLabel: label, NextState: nextState, Reward: reward, Status: status,
	}
	e.state, e.status = nextState, status
	e.steps = append(e.steps, lrm.Step{Label: label, Action: action, Reward: reward})
	return experience, nil
}

func (e *episodeRunner) setObservation(o lrm.Observation) error {
	if err := checkEnv(e.env); err != nil {
		return err
	}
	if len(o) != len(e.observation) {
		return fmt.Errorf("the environment's observation changed its length from %d to %d", len(e.observation), len(o))
	}
	// A finite squared norm proves that all entries are finite, and is faster than testing each.
	if v := (blas32.Vector{N: len(o), Inc: 1, Data: o}); isNotFinite(blas32.Dot(v, v)) {
		if i := slices.IndexFunc(o, isNotFinite); i >= 0 {
			return fmt.Errorf("entry %d of the environment's observation is %v", i, o[i])
		}
	}
	e.observation, e.previousObservation = e.previousObservation, e.observation
	copy(e.observation, o)
	return nil
}

func isNotFinite(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }

// trace returns a copy of the episode so far.
func (e *episodeRunner) trace() lrm.Trace {
	return lrm.Trace{Steps: slices.Clone(e.steps), Terminal: e.status == lrm.Terminal}
}

// lastRecord describes the latest step or reset, without its Time.
func (e *episodeRunner) lastRecord() StepRecord {
	record := StepRecord{Step: e.steps[e.stepCount()], State: e.state, Status: e.status}
	if e.located != nil {
		record.Position = e.located.Position()
	}
	return record
}
