package formats

import "fmt"

// Input beyond these limits is refused. See also [lrm.MaxStates] and [lrm.MaxFormula].
const (
	MaxRow          = 1 << 20     // bytes in a row of a table
	MaxTraceLine    = 64 << 20    // bytes in a line of an Abbadingo file, which holds a whole trace
	MaxColumns      = 1 << 14     // columns of a table
	MaxName         = 1 << 12     // bytes in a label, or in the name of an action or a trace
	MaxLabels       = 1 << 16     // distinct labels in a file, and distinct actions
	MaxTraces       = 10_000_000  // traces in a file
	MaxSteps        = 100_000_000 // steps in a file
	MaxDecompressed = 4 << 30     // bytes in a file of traces, after decompression
	MaxMachineFile  = 16 << 20    // bytes in a file that holds a machine, after decompression

	// MaxObservationEntries limits the entries of a file's distinct observations. One counts as at least minCountedEntries.
	MaxObservationEntries = 1 << 26
	minCountedEntries     = 32
)

// A small gzip file must not be able to exhaust memory. Real logs expand about
// 20 times, and hold a step or two in each compressed byte.
const (
	MaxExpansion    = 700 // ratio of decompressed to compressed size, above 4 MiB
	MaxStepsPerByte = 10  // steps per compressed byte, above 6 million steps

	exemptBytes    = 4 << 20
	exemptSteps    = 6_000_000
	decompressHint = "; if the file is valid, decompress it first"
)

// A limitError stops reading at once, whereas a bad row is recorded and reading continues.
type limitError struct {
	unit  string // what the limit counts
	limit int64
}

func (e limitError) Error() string {
	return fmt.Sprintf("past the limit of %d %s", e.limit, e.unit)
}
