package gym

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// An Env is one instance of an [Environment]. Its Python process starts at the first
// Reset, and exits on Close, on a failure, or when the Env is garbage collected.
//
// After a failure, which [Env.Err] returns, observations and rewards are NaN.
type Env struct {
	environment *Environment
	batch       *Batch // nil before the first Reset
	label       lrm.Label
	err         error
}

// New returns an [*Env]. The method value environment.New is an [lrm.EnvFactory].
func (e *Environment) New() lrm.Env { return &Env{environment: e} }

// Actions returns the number of actions.
func (e *Env) Actions() int { return e.environment.description.ActionCount }

// EntryNames implements [lrm.NamedEntries], with names such as obs=2, obs[0] and image[1,2,0].
func (e *Env) EntryNames() []string { return slices.Clone(e.environment.description.EntryNames) }

// Reset starts an episode. Python receives seed modulo 2³¹.
func (e *Env) Reset(seed uint64) lrm.Observation {
	if e.batch == nil && e.err == nil {
		e.batch, e.err = e.environment.NewBatch(context.Background(), 1)
	}
	return e.runCommand(Command{Reset: true, Seed: seed}).Observation
}

// Step takes an action.
func (e *Env) Step(action int) (lrm.Observation, float64, lrm.Status) {
	result := e.runCommand(Command{Action: action})
	return result.Observation, result.Reward, result.Status
}

func (e *Env) runCommand(command Command) Result {
	var results []Result
	if e.isReady() {
		results, e.err = e.batch.Step([]Command{command})
	}
	if e.err != nil {
		observation := slices.Repeat(lrm.Observation{float32(math.NaN())}, e.environment.description.FeatureCount)
		results = []Result{{Observation: observation, Reward: math.NaN(), Status: lrm.Terminal}}
	}
	e.label = results[0].Label
	return results[0]
}

// isReady reports whether the process is running. If it is not, e.err is set.
func (e *Env) isReady() bool {
	if e.batch == nil && e.err == nil {
		e.err = e.environment.wrapError(errors.New("the first call must be Reset"))
	}
	return e.err == nil
}

// Label returns the label of the latest step or reset.
func (e *Env) Label() lrm.Label { return e.label }

// Err implements [lrm.Fallible]. The error includes Python's traceback, if there is one.
func (e *Env) Err() error { return e.err }

// Close closes the environment, and returns nil once its process has exited.
func (e *Env) Close() error {
	if e.batch == nil {
		return nil
	}
	return e.batch.Close()
}

// CacheKey implements [lrm.CacheKeyer]. It covers the ID, the arguments, the labels,
// the version of Python, [Environment.Files] and the imported modules of installed packages.
func (e *Env) CacheKey() string { return e.environment.cacheKey }

// CheckSeed implements [lrm.SeedChecker]. It runs the start of several random episodes twice.
func (e *Env) CheckSeed() error {
	const seedCount = 20
	for seed := range uint64(seedCount) {
		first, second := e.runRandomEpisode(seed), e.runRandomEpisode(seed)
		if e.err != nil {
			return e.err
		}
		if !reflect.DeepEqual(first, second) {
			return e.environment.wrapError(fmt.Errorf("the environment ignores its seed: two episodes with seed %d and the same actions differ; "+
				"call super().reset(seed=seed), and draw every random number from self.np_random", seed))
		}
	}
	return nil
}

func (e *Env) runRandomEpisode(seed uint64) []Result {
	const maxSteps = 50
	rng := rand.New(rand.NewPCG(seed, 0))
	observation := e.Reset(seed)
	results := []Result{{Observation: observation, Label: e.label}}
	for len(results) <= maxSteps && results[len(results)-1].Status == lrm.Running {
		results = append(results, e.runCommand(Command{Action: rng.IntN(e.Actions())}))
	}
	return results
}

// Render implements [lrm.Renderer]. The environment must have been loaded with [Options.Render].
func (e *Env) Render() (*image.RGBA, error) {
	var reply []byte
	if e.isReady() {
		reply, e.err = e.batch.call(renderRequest, nil)
	}
	if e.err != nil {
		return nil, e.err
	}
	width, height, rgb := int(binary.LittleEndian.Uint32(reply)), int(binary.LittleEndian.Uint32(reply[4:])), reply[8:]
	frame := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		copy(frame.Pix[4*i:], rgb[3*i:3*i+3])
		frame.Pix[4*i+3] = math.MaxUint8
	}
	return frame, nil
}
