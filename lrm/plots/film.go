package plots

import (
	"fmt"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// A Film is a recorded episode, with the map and the machine that are needed to draw it.
type Film struct {
	Map     lrm.Map // it has no rooms unless the environment is a grid world
	Located bool    // the frames have positions; with a map they always do
	Machine lrm.Automaton
	Frames  []Frame
}

// A Frame is one step of a [Film], with the objects as they were after it.
// Its Time counts from the start of the episode.
type Frame struct {
	train.StepRecord
	Objects []lrm.Object
}

// Replay records an episode of run, by repeating its seed and actions in a new environment.
// The rewards and the final status are the run's, which its machine may have given.
func Replay(newEnv lrm.EnvFactory, run *train.Run, episode train.Episode) (*Film, error) {
	return replayEpisode(newEnv, run, episode, ignoreStep)
}

// ReplaySelection is [Replay] for a selection within one episode. The film starts before the first selected step and ends after the last.
func ReplaySelection(newEnv lrm.EnvFactory, selection train.Selection) (*Film, error) {
	episode, from, to, err := selection.EpisodeRange()
	if err != nil {
		return nil, err
	}
	film, err := Replay(newEnv, selection.Run(), episode)
	if err != nil {
		return nil, err
	}
	return film.Cut(from, to), nil
}

// A stepObserver is called with each step of a rollout, whose label is unfiltered, and with the observation after it.
type stepObserver func(lrm.Step, lrm.Observation)

func ignoreStep(lrm.Step, lrm.Observation) {}

func replayEpisode(newEnv lrm.EnvFactory, run *train.Run, episode train.Episode, observe stepObserver) (*Film, error) {
	machine := run.MachineAt(episode.Start)
	if machine == nil {
		machine = lrm.OneState() // during the warm-up
	}
	env := newEnv()
	defer lrm.CloseEnv(env)
	if err := checkEnvMatches(env, run); err != nil {
		return nil, err
	}
	trace, _ := run.Trace(episode)
	var labels []lrm.Label
	film, err := recordRollout(env, machine, episode.Seed, len(trace.Steps)-1, func(t int) int { return trace.Steps[t].Action },
		func(step lrm.Step, observation lrm.Observation) {
			labels = append(labels, step.Label)
			observe(step, observation)
		})
	if err != nil {
		return nil, err
	}
	matchesRun := func(t int) bool {
		if run.Located {
			return film.Frames[t].Position == trace.Positions[t]
		}
		return labels[t] == trace.Steps[t].Label
	}
	for t, step := range trace.Steps {
		if t >= len(film.Frames) || film.Located != run.Located || !matchesRun(t) {
			return nil, fmt.Errorf("the replay differs from the episode at its step %d: %s", t, wrongEnvMessage)
		}
		film.Frames[t].Reward = step.Reward
	}
	film.Frames[len(film.Frames)-1].Status = episode.Status
	return film, nil
}

const wrongEnvMessage = "newEnv must be the run's environment"

// checkEnvMatches returns an error if env has failed, or its actions or observations have another size than those of run.
func checkEnvMatches(env lrm.Env, run *train.Run) error {
	featureCount := len(env.Reset(0))
	if err := lrm.EnvErr(env); err != nil {
		return err
	}
	if env.Actions() != run.Task.Actions || featureCount != run.Task.Features {
		return fmt.Errorf("the environment has %d actions and observations of length %d, but the run has %d and %d: %s",
			env.Actions(), featureCount, run.Task.Actions, run.Task.Features, wrongEnvMessage)
	}
	return nil
}

// Scripted records at most maxSteps steps of an environment's optimal policy, with
// its perfect machine, or with the one-state machine if it is not an [lrm.Solved].
func Scripted(newEnv lrm.EnvFactory, seed uint64, maxSteps int) (*Film, error) {
	env := newEnv()
	defer lrm.CloseEnv(env)
	scripted, ok := env.(lrm.Scripted)
	if !ok {
		return nil, fmt.Errorf("the environment has no scripted policy: %T does not implement lrm.Scripted", env)
	}
	machine := lrm.OneState()
	if solved, ok := env.(lrm.Solved); ok {
		machine = solved.PerfectMachine()
	}
	return recordRollout(env, machine, seed, maxSteps, func(int) int { return scripted.OptimalAction() }, ignoreStep)
}

// recordRollout resets env with seed, and takes selectAction(t) at step t = 1, 2, …
// until the episode ends or has maxSteps steps.
func recordRollout(env lrm.Env, machine lrm.Automaton, seed uint64, maxSteps int, selectAction func(t int) int, observe stepObserver) (*Film, error) {
	observation, filter := env.Reset(seed), lrm.FilterOf(machine)
	located, isLocated := env.(lrm.Located)
	mapped, isMapped := env.(lrm.Mapped)
	film := &Film{Located: isLocated, Machine: machine}
	if isMapped && isLocated {
		film.Map = mapped.Map()
	}
	firstLabel := filter.Apply(observation, env.Label())
	record := train.StepRecord{Action: lrm.NoAction, Label: firstLabel, State: lrm.StartState(machine, firstLabel)}
	for {
		if err := lrm.EnvErr(env); err != nil {
			return nil, err
		}
		frame := Frame{StepRecord: record}
		if isLocated {
			frame.Position = located.Position()
		}
		if film.hasMap() {
			frame.Objects = mapped.Map().Objects
		}
		film.Frames = append(film.Frames, frame)
		observe(lrm.Step{Label: env.Label(), Action: record.Action, Reward: record.Reward}, observation)
		if record.Time++; record.Time > maxSteps || record.Status != lrm.Running {
			return film, nil
		}
		record.Action = selectAction(record.Time)
		observation, record.Reward, record.Status = env.Step(record.Action)
		record.Label = filter.Apply(observation, env.Label())
		record.State, _, _ = machine.Step(record.State, record.Label)
	}
}

func (f *Film) hasMap() bool { return len(f.Map.Rooms) > 0 }

func (f *Film) hasPositions() bool { return f.Located || f.hasMap() }

// Cut returns the frames with the indexes from to to, both included and clamped to the film.
func (f *Film) Cut(from, to int) *Film {
	end := min(max(to, -1), len(f.Frames)-1) + 1
	return &Film{Map: f.Map, Located: f.Located, Machine: f.Machine, Frames: f.Frames[min(max(from, 0), end):end]}
}

// Trace returns the film's steps, and its positions if it has any.
func (f *Film) Trace() (trace lrm.Trace) {
	for _, frame := range f.Frames {
		if trace.Steps = append(trace.Steps, frame.Step); f.hasPositions() {
			trace.Positions = append(trace.Positions, frame.Position)
		}
	}
	return trace
}

// states yields the index and the machine state of each frame. Unlike [lrm.Walk], it is correct for a film that has been cut.
func (f *Film) states(yield func(index, u int) bool) {
	for index, frame := range f.Frames {
		if !yield(index, frame.State) {
			return
		}
	}
}
