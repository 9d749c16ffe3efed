package gym

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// A Batch is several instances of an environment in one Python process. They are
// stepped by one message, which divides the cost of the pipes among them.
type Batch struct {
	environment *Environment
	process     *process
	size        int
	request     []byte // reused
	err         error  // the first failure
}

// A Command resets or steps one instance of a [Batch].
type Command struct {
	Reset  bool
	Seed   uint64 // if Reset is true; Python receives it modulo 2³¹
	Action int    // if Reset is false
}

// seedModulus keeps seeds within the range of NumPy's legacy generator and of a C int.
const seedModulus = 1 << 31

// A Result is the outcome of a [Command]. After a reset, Reward is 0 and Status is [lrm.Running].
type Result struct {
	Observation lrm.Observation
	Reward      float64
	Status      lrm.Status // [lrm.Terminal] if terminated, or else [lrm.CutOff] if truncated
	Label       lrm.Label
}

// MaxBatchSize is the maximum number of instances in a [Batch].
const MaxBatchSize = 1024

// NewBatch starts a process with size instances of the environment. The caller must close the batch.
func (e *Environment) NewBatch(ctx context.Context, size int) (*Batch, error) {
	if err := validate.InRange("size", size, 1, MaxBatchSize); err != nil {
		return nil, err
	}
	p, d, err := e.openProcess(ctx, size, false)
	if err != nil {
		return nil, e.wrapError(errors.Join(ctx.Err(), err))
	}
	b := &Batch{environment: e, process: p, size: size}
	runtime.AddCleanup(b, (*processGroup).kill, p.group)
	if err := e.checkDataFiles(); err != nil {
		return nil, b.fail(err)
	}
	if loaded := e.description; d.ActionCount != loaded.ActionCount || d.FeatureCount != loaded.FeatureCount {
		return nil, b.fail(fmt.Errorf("this instance has %d actions and observations of length %d, but the first had %d and %d",
			d.ActionCount, d.FeatureCount, loaded.ActionCount, loaded.FeatureCount))
	}
	return b, nil
}

// Step runs commands[i] in instance i. An error closes the batch, and every later call returns it.
func (b *Batch) Step(commands []Command) ([]Result, error) {
	if len(commands) != b.size {
		return nil, b.fail(fmt.Errorf("%d commands for a batch of size %d", len(commands), b.size))
	}
	b.request = b.request[:0]
	for _, command := range commands {
		code, actionCount := int64(command.Action), b.environment.description.ActionCount
		if command.Reset {
			code = -1 - int64(command.Seed%seedModulus)
		} else if command.Action < 0 || command.Action >= actionCount {
			return nil, b.fail(fmt.Errorf("action %d is out of range: the actions are 0 to %d", command.Action, actionCount-1))
		}
		b.request = binary.LittleEndian.AppendUint64(b.request, uint64(code))
	}
	reply, err := b.call(stepRequest, b.request)
	if err != nil {
		return nil, err
	}
	return decodeResults(reply, b.size, b.environment.description.FeatureCount), nil
}

// decodeResults parses the reply of Server.step in bridge.py.
func decodeResults(reply []byte, count, featureCount int) []Result {
	take := func(size int) (field []byte) {
		field, reply = reply[:size], reply[size:]
		return field
	}
	results := make([]Result, count)
	for i := range results {
		r := &results[i]
		r.Reward = math.Float64frombits(binary.LittleEndian.Uint64(take(8)))
		r.Status = lrm.Status(take(1)[0])
		labelSize := int(binary.LittleEndian.Uint32(take(4)))
		r.Observation = make(lrm.Observation, featureCount)
		for j := range r.Observation {
			r.Observation[j] = math.Float32frombits(binary.LittleEndian.Uint32(take(4)))
		}
		r.Label = lrm.NewLabel(string(take(labelSize)))
	}
	return results
}

func (b *Batch) call(kind byte, payload []byte) ([]byte, error) {
	if b.err != nil {
		return nil, b.err
	}
	reply, err := b.process.call(kind, payload)
	if err != nil {
		return nil, b.fail(err)
	}
	return reply, nil
}

// fail ends the process, and returns the batch's first failure.
func (b *Batch) fail(err error) error {
	if b.err == nil {
		b.err = b.environment.wrapError(err)
		b.process.close()
	}
	return b.err
}

var errClosed = errors.New("the environment is closed")

// Close closes the instances, and returns nil once their process has exited.
func (b *Batch) Close() error {
	_ = b.fail(errClosed)
	return nil
}
