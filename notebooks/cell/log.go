package cell

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// Traces returns the traces in a file. It is OpenLog(path, reader).Traces().
func Traces(path string, reader formats.Reader) *lrm.Traces { return OpenLog(path, reader).Traces() }

// A Log is a file of traces, cached in the store. It decodes only the traces that are requested.
type Log struct {
	key     logKey
	encoded *encodedLog
}

// A logKey identifies a log's traces in a cache key, in constant space.
type logKey struct {
	Path     string
	Reader   formats.Reader
	Checksum []byte
}

// An encodedLog holds traces in blocks that can be decoded separately.
type encodedLog struct {
	Blocks         [][]byte // each is an encoded lrm.Traces; only the first has the observations
	BlockEnds      []int    // the index after each block's last trace
	Checksum       []byte   // SHA-256 of Blocks
	DroppedSummary string   // of the traces that the reader dropped, if any
}

// minBlockSteps is the number of steps after which a block ends with its current trace.
const minBlockSteps = 50_000

// OpenLog parses the file at path, once for each content and reader. It prints which traces the reader drops, if any.
func OpenLog(path string, reader formats.Reader) *Log {
	encoded := Keep(parseLog, parseInput{runs.File(path), reader})
	if encoded.DroppedSummary != "" {
		fmt.Printf("%s has bad rows. Left out %s.\n", path, encoded.DroppedSummary)
	}
	return &Log{logKey{path, reader, encoded.Checksum}, encoded}
}

type parseInput struct {
	Path   runs.File
	Reader formats.Reader
}

func parseLog(ctx context.Context, input parseInput) (*encodedLog, error) {
	log, err := input.Reader.ReadFile(ctx, string(input.Path))
	if err != nil {
		return nil, err
	}
	encoded, hash, traces := new(encodedLog), sha256.New(), log.Traces.List
	if log.Dropped != nil {
		encoded.DroppedSummary = log.Dropped.Summary()
	}
	for start, end := 0, 0; end < len(traces); start = end {
		for stepCount := 0; end < len(traces) && stepCount < minBlockSteps; end++ {
			stepCount += len(traces[end].Steps)
		}
		part := lrm.Traces{List: traces[start:end], Actions: log.Traces.Actions}
		if start == 0 {
			part.Observations, part.EntryNames = log.Traces.Observations, log.Traces.EntryNames
		}
		block, err := part.GobEncode()
		if err != nil {
			return nil, err
		}
		hash.Write(block)
		encoded.Blocks, encoded.BlockEnds = append(encoded.Blocks, block), append(encoded.BlockEnds, end)
	}
	encoded.Checksum = hash.Sum(nil)
	return encoded, nil
}

func (e *encodedLog) decodeBlock(index int) *lrm.Traces {
	block := new(lrm.Traces)
	Check(block.GobDecode(e.Blocks[index]))
	return block
}

// Len returns the number of traces.
func (l *Log) Len() int { return slices.Max(append([]int{0}, l.encoded.BlockEnds...)) }

// Trace returns the trace at index, counting from 0.
func (l *Log) Trace(index int) lrm.Trace {
	Check(validate.InRange("the trace index for "+l.key.Path, index, 0, l.Len()-1))
	blockIndex, _ := slices.BinarySearch(l.encoded.BlockEnds, index+1)
	traces := l.encoded.decodeBlock(blockIndex).List
	return traces[index-l.encoded.BlockEnds[blockIndex]+len(traces)]
}

// Traces returns all the traces.
func (l *Log) Traces() *lrm.Traces {
	all := new(lrm.Traces)
	for i := range l.encoded.Blocks {
		block := l.encoded.decodeBlock(i)
		if i == 0 {
			all.Observations, all.EntryNames = block.Observations, block.EntryNames
		}
		all.List, all.Actions = append(all.List, block.List...), block.Actions
	}
	return all
}

// Learn is [Learn] with the log's traces as problem.Traces. If the result is cached, it decodes no trace.
func (l *Log) Learn(learner lrm.Learner, problem lrm.Problem) *lrm.Result {
	problem.Traces = nil
	return Keep(learnFromLog, learnInput{l.key, learner, problem})
}

type learnInput struct {
	Log     logKey
	Learner lrm.Learner
	Problem lrm.Problem
}

func learnFromLog(ctx context.Context, input learnInput) (*lrm.Result, error) {
	encoded := Keep(parseLog, parseInput{runs.File(input.Log.Path), input.Log.Reader})
	if !slices.Equal(encoded.Checksum, input.Log.Checksum) {
		return nil, fmt.Errorf("%s has changed since it was opened", input.Log.Path)
	}
	input.Problem.Traces = (&Log{encoded: encoded}).Traces()
	return input.Learner.Learn(ctx, input.Problem)
}
