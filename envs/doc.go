// Package envs provides environments for learning reward machines.
//
// The paper's three domains are [Cookie], [Symbol] and [Keys]. They share a layout
// of four rooms, of which the agent observes only the one that it is in. It starts
// in the hallway and moves up, right, down or left. With probability 0.05 an action
// slips: the agent stays, and interacts with its own cell again. An episode is cut
// off after 5,000 steps. An observation is a stack of binary matrices over the cells
// that are not walls (one for visibility, one for the agent, and one for each
// object name), followed by one entry for each proposition.
//
// [Gravity], [TMaze] and [ThreeKeys] are further grid worlds. The field's standard
// tasks are [Office], [Craft], [MemoryLength], [RepeatFirst], [RepeatPrevious] and
// [Tiger]. In [Water], [RandomStartWater] and [MemoryCorridor] few observations
// repeat, so an agent must generalise. [Named] returns any built-in task by name.
//
// [ParseMap] builds a grid world from a text map, and [Check] reports common errors
// in an environment written in Go. The wrappers [NoisyObservations], [NoisyLabels],
// [ScaledRewards] and [Endless] modify any environment, and keep its optional interfaces.
package envs
