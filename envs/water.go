package envs

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

var waterTasks = [...]struct {
	order    string
	isStrict bool
}{
	{order: "a > b"},
	{order: "c > d"},
	{order: "e > f"},
	{order: "a > b | c > d"},
	{order: "c > d | e > f"},
	{order: "a > b | e > f"},
	{order: "a > b | c > d | e > f"},
	{order: "a > b > c | d > e > f"},
	{order: "a > b > c", isStrict: true},
	{order: "d > e > f", isStrict: true},
}

var randomStartWaterTasks = [...]string{
	"a > b > c",
	"a > b | c",
	"a > b > c > e",
}

// Water returns one of the tasks 1 to 10 of the Water world (Toro Icarte et al., ICML 2018).
//
// A 400 × 400 box holds the agent and two balls of each of the colours a to f, all of
// radius 15. Balls move at speed 30, bounce off the walls and pass through everything else.
// The actions [Up], [Right], [Down] and [Left] change one component of the agent's velocity
// by 30, up to ±90, and [Coast] keeps it. A step lasts 0.1 units of time. The 52 entries
// of an observation are the agent's position / 400 and velocity / 90, and then each
// ball's relative position / 400 and relative velocity / 120. Y increases upward.
//
// The agent must touch colours in an order. A step completes at most one subtask, the first
// in alphabetical order. Completing the task gives reward 1 and ends the episode. In tasks 9
// and 10, any other touch ends it with reward 0. The task's progress is not observed.
// startSeed determines the start, which is the same in every episode. An episode is cut
// off after 600 steps.
//
// The propositions are a to f: the colours of the balls that the agent has just begun to touch.
//
// The scripted policy is a heuristic, so a trained agent may exceed its reward.
func Water(task int, startSeed uint64) (lrm.EnvFactory, error) {
	if err := validate.InRange("the Water task", task, 1, len(waterTasks)); err != nil {
		return nil, err
	}
	return newWaterFactory(waterRules{
		task:       newWaterTask(waterTasks[task-1].order, waterTasks[task-1].isStrict),
		fixedStart: new(sampleWaterStart(startSeed)), labelsNewTouchesOnly: true, maxSteps: 600,
	}), nil
}

// RandomStartWater returns task 1, 2 or 3 of the Water world of Furelos-Blanco et al. (2021).
// It differs from [Water] in that each episode has a new start and is cut off after
// 150 steps, and a label holds the colours of all the balls that the agent touches.
func RandomStartWater(task int) (lrm.EnvFactory, error) {
	if err := validate.InRange("the random-start Water task", task, 1, len(randomStartWaterTasks)); err != nil {
		return nil, err
	}
	return newWaterFactory(waterRules{task: newWaterTask(randomStartWaterTasks[task-1], false), maxSteps: 150}), nil
}

// Coast is the Water world's fifth action, which keeps the agent's velocity.
const Coast = Left + 1

// waterRules are the immutable part of a Water world.
type waterRules struct {
	task                 *waterTask
	fixedStart           *waterBodies // nil if each episode has a new start
	labelsNewTouchesOnly bool         // a ball that was touched at the previous step is not in the label
	maxSteps             int
}

// detectColors returns the colours of a label, from the balls that were touched before and after its step.
func (r *waterRules) detectColors(before, after ballSet) colorSet {
	if r.labelsNewTouchesOnly {
		after &^= before
	}
	return after.colors()
}

func newWaterFactory(rules waterRules) lrm.EnvFactory {
	return func() lrm.Env {
		w := &waterWorld{waterRules: rules}
		w.Reset(0)
		return w
	}
}

type waterWorld struct {
	waterRules
	waterBodies
	touchedBalls ballSet
	labelColors  colorSet
	taskState    int
	stepCount    int
	plan         waterPlan
}

func (w *waterWorld) Actions() int { return len(accelerations) }

func (w *waterWorld) ActionNames() []string { return append(slices.Clone(gridActionNames), "coast") }

func (w *waterWorld) Propositions() []string { return strings.Split(waterColors, "") }

func (w *waterWorld) Reset(seed uint64) lrm.Observation {
	*w = waterWorld{waterRules: w.waterRules}
	if w.fixedStart != nil {
		w.waterBodies = *w.fixedStart
	} else {
		w.waterBodies = sampleWaterStart(seed)
	}
	return w.observe()
}

func (w *waterWorld) Step(action int) (lrm.Observation, float64, lrm.Status) {
	followsPlan := action == w.agent.steerToward(w.plan.targetVelocity)
	w.agent.accelerate(action)
	w.agent.move()
	w.balls.move()
	before := w.touchedBalls
	w.touchedBalls = w.balls.findTouched(w.agent.position)
	w.labelColors = w.detectColors(before, w.touchedBalls)
	w.stepCount++
	if !followsPlan || w.completesSubtask(w.labelColors) {
		w.plan = waterPlan{}
	}

	switch next := w.task.nextStates[w.taskState][w.labelColors]; next {
	case taskComplete:
		return w.observe(), 1, lrm.Terminal
	case taskFailed:
		return w.observe(), 0, lrm.Terminal
	default:
		w.taskState = next
	}
	if w.stepCount == w.maxSteps {
		return w.observe(), 0, lrm.CutOff
	}
	return w.observe(), 0, lrm.Running
}

func (w *waterWorld) observe() lrm.Observation {
	observation := make(lrm.Observation, 0, 4*(1+ballCount))
	appendVector := func(v vector, scale float64) {
		observation = append(observation, float32(v.x/scale), float32(v.y/scale))
	}
	appendVector(w.agent.position, boxSide)
	appendVector(w.agent.velocity, maxAgentSpeed)
	for _, ball := range &w.balls {
		appendVector(ball.position.subtract(w.agent.position), boxSide)
		appendVector(ball.velocity.subtract(w.agent.velocity), maxAgentSpeed+ballSpeed)
	}
	return observation
}

func (w *waterWorld) Label() lrm.Label { return colorLabels[w.labelColors] }

func (w *waterWorld) Position() lrm.Position {
	return lrm.Position{X: w.agent.position.x, Y: w.agent.position.y}
}

func (w *waterWorld) PerfectMachine() *lrm.Machine { return w.task.perfectMachine }

// sampleWaterStart returns an agent at rest and balls with uniform headings. No ball
// is within one diameter of another, or within two of the agent.
func sampleWaterStart(seed uint64) (start waterBodies) {
	rng := rand.New(rand.NewPCG(seed, seed))
	samplePosition := func() vector {
		return vector{ballDiameter + rng.Float64()*(boxSide-ballDiameter), ballDiameter + rng.Float64()*(boxSide-ballDiameter)}
	}
	start.agent.position = samplePosition()
	for i := 0; i < ballCount; {
		position := samplePosition()
		overlaps := func(ball body) bool { return position.isWithin(ballDiameter, ball.position) }
		if !position.isWithin(2*ballDiameter, start.agent.position) && !slices.ContainsFunc(start.balls[:i], overlaps) {
			sin, cos := math.Sincos(2 * math.Pi * rng.Float64())
			start.balls[i] = body{position, vector{ballSpeed * cos, ballSpeed * sin}}
			i++
		}
	}
	return start
}
