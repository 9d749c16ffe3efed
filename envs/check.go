package envs

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A Report is the result of [Check].
type Report struct {
	// Errors are violations of the contract of [lrm.Env]. They are printed as mistakes.
	Errors []string
	// Warnings are behaviours that are valid, but often unintended. They are printed as doubts.
	Warnings []string

	Actions  int // the number of actions
	Features int // the length of an observation
	Labels   int // the number of distinct labels observed
}

// Err joins r.Errors into one error. It returns nil if there are none.
func (r *Report) Err() error {
	if len(r.Errors) == 0 {
		return nil
	}
	return errors.New(strings.Join(r.Errors, "\n"))
}

// String lists the errors and then the warnings, one on each line.
func (r *Report) String() string {
	var lines []string
	for _, message := range r.Errors {
		lines = append(lines, "Mistake: "+message+".")
	}
	if lines == nil {
		lines = []string{fmt.Sprintf("No mistakes: %d actions, observations of length %d, %d labels met.", r.Actions, r.Features, r.Labels)}
	}
	for _, message := range r.Warnings {
		lines = append(lines, "Doubt: "+message+".")
	}
	return strings.Join(lines, "\n")
}

const (
	checkSteps        = 20_000 // the minimum number of random steps
	checkEpisodeSteps = 5_000  // the maximum length of an episode
	replaySeedCount   = 10     // the number of episodes that checkDeterminism replays
	replaySteps       = 300    // their maximum length
)

// Check runs a random policy and reports common errors in the implementation of an
// environment: an observation that changes its length or is overwritten, a NaN,
// an ignored seed, state shared between the factory's environments, and a panic.
func Check(newEnv lrm.EnvFactory) (report *Report) {
	c := &checker{
		currentCall: "the factory", reportedFormats: map[string]bool{},
		labels: map[lrm.Label]bool{}, unlabeledRewards: map[lrm.Label]rewardKinds{},
	}
	defer func() {
		if cause := recover(); cause != nil {
			c.addError("%s panics: %v", c.currentCall, cause)
		}
		report = &c.Report
	}()
	env := newEnv()
	if c.Actions = env.Actions(); c.Actions < 1 {
		c.addError("Actions returns %d, but must return at least 1", c.Actions)
		return
	}
	c.Features = -1
	for seed, stepCount := uint64(0), 0; stepCount < checkSteps; seed++ {
		stepCount += len(c.runEpisode(env, seed, seed, checkEpisodeSteps, nil))
	}
	c.Labels = len(c.labels)
	c.checkDeterminism(newEnv, env)
	c.warnIf(c.Labels == 1, "the label never changes, so a machine depends on propositions found in the observations")
	c.warnIf(!c.sawReward, "a random policy received no reward in 20,000 steps: this is expected if a given machine provides the rewards")
	c.warnIf(slices.Contains(slices.Collect(maps.Values(c.unlabeledRewards)), rewardKinds{zero: true, nonzero: true}),
		"the reward varies while the label stays the same, so a machine does not see the rewarded event: a proposition for it may help")
	c.warnIf(!c.sawEpisodeEnd, "no episode ended within 5,000 steps, so training will apply its own time limit")
	return
}

// A checker accumulates a Report.
type checker struct {
	Report
	currentCall              string // names the call to the environment in error messages
	reportedFormats          map[string]bool
	labels                   map[lrm.Label]bool
	unlabeledRewards         map[lrm.Label]rewardKinds // of the steps that did not change the label
	sawReward, sawEpisodeEnd bool
}

// rewardKinds records which kinds of reward have occurred.
type rewardKinds struct{ zero, nonzero bool }

// addError records the first error of each format.
func (c *checker) addError(format string, args ...any) {
	if !c.reportedFormats[format] {
		c.reportedFormats[format], c.Errors = true, append(c.Errors, fmt.Sprintf(format, args...))
	}
}

func (c *checker) warnIf(condition bool, message string) {
	if condition {
		c.Warnings = append(c.Warnings, message)
	}
}

// A stepDigest is a comparable summary of the results of one Reset or Step.
type stepDigest struct {
	observationHash uint64
	label           lrm.Label
	rewardBits      uint64 // so that a NaN equals itself
	status          lrm.Status
}

// runEpisode checks one episode of up to maxSteps random actions. It calls beforeStep, if not nil, before each step.
func (c *checker) runEpisode(env lrm.Env, seed, actionSeed uint64, maxSteps int, beforeStep func()) []stepDigest {
	rng := rand.New(rand.NewPCG(actionSeed, 0))
	c.currentCall = fmt.Sprintf("Reset(%d)", seed)
	observation := env.Reset(seed)
	previous := c.checkStep(env, observation, 0, lrm.Running)
	digests := []stepDigest{previous}
	for previous.status == lrm.Running && len(digests) <= maxSteps {
		if beforeStep != nil {
			beforeStep()
		}
		action := rng.IntN(c.Actions)
		c.currentCall = fmt.Sprintf("Step(%d), at step %d after Reset(%d),", action, len(digests), seed)
		nextObservation, reward, status := env.Step(action)
		if hashObservation(observation) != previous.observationHash {
			c.addError("%s overwrites the observation that the previous call returned: return a new slice each time", c.currentCall)
		}
		current := c.checkStep(env, nextObservation, reward, status)
		if current.label == previous.label {
			kinds := c.unlabeledRewards[current.label]
			c.unlabeledRewards[current.label] = rewardKinds{zero: kinds.zero || reward == 0, nonzero: kinds.nonzero || reward != 0}
		}
		observation, previous, digests = nextObservation, current, append(digests, current)
	}
	return digests
}

// checkStep checks the results of one Reset or Step.
func (c *checker) checkStep(env lrm.Env, observation lrm.Observation, reward float64, status lrm.Status) stepDigest {
	if c.Features < 0 {
		c.Features = len(observation)
	}
	if len(observation) == 0 {
		c.addError("%s returns an empty observation", c.currentCall)
	} else if len(observation) != c.Features {
		c.addError("%s changes the observation's length from %d to %d", c.currentCall, c.Features, len(observation))
	}
	if i := slices.IndexFunc(observation, func(x float32) bool { return !isFinite(float64(x)) }); i >= 0 {
		c.addError("%s returns %v in entry %d of the observation", c.currentCall, observation[i], i)
	}
	if !isFinite(reward) {
		c.addError("%s returns the reward %v", c.currentCall, reward)
	}
	if status > lrm.CutOff {
		c.addError("%s returns the status %d, which is not Running, Terminal or CutOff", c.currentCall, status)
	}
	if env.Actions() != c.Actions {
		c.addError("%s changes the number of actions from %d to %d", c.currentCall, c.Actions, env.Actions())
	}
	label := env.Label()
	if env.Label() != label {
		c.addError("after %s two calls of Label return different labels: compute the label in Step", c.currentCall)
	}
	c.labels[label] = true
	c.sawReward = c.sawReward || reward != 0
	c.sawEpisodeEnd = c.sawEpisodeEnd || status != lrm.Running
	return stepDigest{hashObservation(observation), label, math.Float64bits(reward), status}
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func hashObservation(observation lrm.Observation) (hash uint64) {
	for _, x := range observation {
		hash = (hash^hash>>29)*0x9e3779b97f4a7c15 + uint64(math.Float32bits(x)) + 1
	}
	return hash
}

// checkDeterminism checks that usedEnv repeats the episodes of a new environment, also while another one is being reset.
func (c *checker) checkDeterminism(newEnv lrm.EnvFactory, usedEnv lrm.Env) {
	dependsOnSeed := false
	for seed := range uint64(replaySeedCount) {
		expected := c.runEpisode(newEnv(), seed, seed, replaySteps, nil)
		if !slices.Equal(expected, c.runEpisode(usedEnv, seed, seed, replaySteps, nil)) {
			c.addError("Reset(%d) and the same actions give a different episode the second time: "+
				"draw every random number from the seed, and reset all state", seed)
			return
		}
		otherEnv := newEnv()
		if !slices.Equal(expected, c.runEpisode(usedEnv, seed, seed, replaySteps, func() { otherEnv.Reset(seed + 1) })) {
			c.addError("resetting one environment changes another: the factory must return a new one that shares no state")
			return
		}
		for offset := range uint64(3) {
			dependsOnSeed = dependsOnSeed || !slices.Equal(expected, c.runEpisode(usedEnv, 100+3*seed+offset, seed, replaySteps, nil))
		}
	}
	c.warnIf(!dependsOnSeed, "every seed gives the same episode: either the environment is deterministic, or Reset ignores its seed")
}
