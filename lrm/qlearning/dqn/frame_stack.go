package dqn

import (
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// NewFrameStack returns a baseline with no machine: double DQN on the
// concatenation of the latest Baseline.Frames observations, the newest last.
// Frames from before the start of the episode are 0.
//
// The function is made for a task with all those features and one state. Its
// queries have Frames instead of an Observation.
func NewFrameStack(task lrm.Task, newFunction qlearning.FunctionFactory) (lrm.Agent, error) {
	if err := validate.InRange("Baseline.Frames", task.Settings.Baseline.Frames, 1, 1000); err != nil {
		return nil, err
	}
	s := &frameStackAgent{features: task.Features, depth: task.Settings.Baseline.Frames}
	task.Features, task.Settings.Counted = s.depth, false
	policy, err := qlearning.NewPolicy(task, qlearning.Own, func(task lrm.Task, states int, seed uint64) (qlearning.Function, error) {
		task.Features = s.depth * s.features
		q, err := newFunction(task, states, seed)
		s.q = q
		return &frameStackFunction{values: q, agent: s, function: q}, err
	})
	if err != nil {
		return nil, err
	}
	s.inner = &agent{Policy: policy}
	return s, nil
}

// A frameStackAgent stores each distinct frame once, and gives its inner agent
// stacks of frame IDs as observations. A buffer of whole stacks would take gigabytes.
type frameStackAgent struct {
	features, depth int
	inner           *agent
	q               qlearning.Function // on concatenated frames

	frames       qlearning.ObservationIndex
	lastSeen     []int              // by frame ID: the step at which it was last observed
	stack        lrm.Observation    // 1 + ID for each of the latest frames, or 0; empty between episodes
	sparseFrames []qlearning.Sparse // by 1 + ID, computed on first use
}

func (s *frameStackAgent) Adopt(lrm.Automaton, *lrm.Traces) error {
	return s.inner.Adopt(lrm.OneState(), new(lrm.Traces))
}

// pushFrame returns the stack after one more observation.
func (s *frameStackAgent) pushFrame(stack, o lrm.Observation) lrm.Observation {
	frame, found := s.frames.Find(o)
	if !found {
		frame = s.frames.Add(o)
	}
	s.lastSeen = qlearning.Extend(s.lastSeen, frame.ID+1)
	s.lastSeen[frame.ID] = s.inner.StepCount
	return append(slices.Clone(stack[1:]), float32(1+frame.ID))
}

// currentStack returns the stack that ends with o, which it starts at the beginning of an episode.
func (s *frameStackAgent) currentStack(o lrm.Observation) lrm.Observation {
	if len(s.stack) == 0 {
		s.stack = s.pushFrame(make(lrm.Observation, s.depth), o)
	}
	return s.stack
}

func (s *frameStackAgent) Act(o lrm.Observation, _ int) (int, error) {
	return s.inner.Act(s.currentStack(o), 0)
}

func (s *frameStackAgent) Learn(e lrm.Experience) error {
	before := s.currentStack(e.Observation)
	after := s.pushFrame(before, e.NextObservation)
	if s.stack = after; e.Status != lrm.Running {
		s.stack = nil
	}
	s.evictFrames()
	return s.inner.Learn(lrm.Experience{Observation: before, NextObservation: after, Action: e.Action, Reward: e.Reward, Status: e.Status})
}

// evictFrames periodically frees the frames that no transition in the buffer can refer to.
func (s *frameStackAgent) evictFrames() {
	step, capacity := s.inner.StepCount, s.inner.Task.Settings.Buffer
	if step%(1+capacity/8) != 0 {
		return
	}
	s.sparseFrames = nil
	for id, seen := range s.lastSeen {
		if step-seen > capacity+s.depth+1 && s.frames.Observations[id] != nil {
			s.frames.Remove(id)
		}
	}
}

// appendFrames appends the frames that a stack of IDs refers to.
func (s *frameStackAgent) appendFrames(frames qlearning.FrameStack, stack lrm.Observation) qlearning.FrameStack {
	s.sparseFrames = qlearning.Extend(s.sparseFrames, 1+len(s.frames.Observations))
	for _, entry := range stack {
		i := int(entry)
		if i > 0 && s.sparseFrames[i] == nil {
			s.sparseFrames[i] = qlearning.NewSparse(s.frames.Observations[i-1])
		}
		frames = append(frames, s.sparseFrames[i])
	}
	return frames
}

func (s *frameStackAgent) NewEpisodePolicy() (lrm.RecurrentPolicy, error) {
	q, err := s.q.Freeze()
	query := qlearning.Query{Observation: make(lrm.Observation, s.depth*s.features)}
	return func(o lrm.Observation) ([]float64, error) {
		query.Observation = append(query.Observation[len(o):], o...)
		q.Notice(query.IndexedObservation)
		values, err := qlearning.Evaluate(q, []qlearning.Query{query})
		return qlearning.Scale(values, 1), err
	}, err
}
