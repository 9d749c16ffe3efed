package formats

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"sync"

	"github.com/lrm-go/rewardmachines/lrm"
)

// ReadTraces reads a file with the zero [Reader].
func ReadTraces(path string) (*lrm.Traces, error) {
	log, err := Reader{}.ReadFile(context.Background(), path)
	if err != nil {
		return nil, err
	}
	return log.Traces, nil
}

// A Reader holds the options for reading traces. Its zero value suits most files.
// Error messages name an option by its command-line flag: -actions-follow is
// ActionsFollow, -label-column is Columns.Label, and -from is Format.
type Reader struct {
	Format  Format // "" detects the format from the content
	Columns Columns
	// LabelSyntax says what the spaces in the label column mean. If it is "", a column
	// called activity or concept:name holds event names, and any other holds sets.
	LabelSyntax LabelSyntax
	// ActionsFollow says that a row's action and reward come after its label, and lead to
	// the next row. ActionsLead says that they led to the row. That is also the default,
	// but without either option it is an error if every trace starts with an action.
	ActionsFollow, ActionsLead bool
	// ClassRewards starts each trace with the empty label, and ends it with a terminal
	// step whose label is [EndProposition] and whose reward is the trace's class.
	ClassRewards bool
	DropBad      bool   // omit the traces that have a bad row, instead of failing
	DecimalComma bool   // read 1,234 as 1.234; implied if the separator is a semicolon
	TimeLayout   string // of the Time column, as in [time.Parse]; "" accepts numbers and year-first times
	Encoding     string // such as windows-1252; "" means UTF-8, unless there is a byte-order mark
}

// A Log is the result of reading a file.
type Log struct {
	Traces  *lrm.Traces
	Roles   []ColumnRole // the columns of a table that have a role, in the file's order
	Ignored []string     // the other columns
	Dropped *BadRows     // what DropBad omitted, or nil
}

// A ColumnRole is the role that a [Reader] gave to a column.
type ColumnRole struct {
	Column string
	Role   string // a field of [Columns] in lower case, such as "reward", or one of the constants below
}

// The roles that are not the name of a field of [Columns].
const (
	PropositionRole = "proposition" // one of the Boolean columns that form the label
	ObservationRole = "observation" // one of the columns that form the observation
	EntryNamesRole  = "entry names" // the column that names the observation's entries
	EventNameRole   = "event name"  // the label column, read with the syntax [EventName]
)

// ReadFile reads the traces in a file.
func (r Reader) ReadFile(ctx context.Context, path string) (*Log, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return r.Read(ctx, file, path)
}

// Read reads traces from source. Errors start with name, whose extension also tells
// PAutomaC from Abbadingo where the content fits both. If there are bad rows, the
// error is a [*BadRows] that reports them all.
func (r Reader) Read(ctx context.Context, source io.Reader, name string) (*Log, error) {
	log, err := r.readLog(ctx, source, name)
	if _, hasName := errors.AsType[*BadRows](err); err != nil && !hasName {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return log, err
}

func (r Reader) validateOptions() error {
	if r.ActionsFollow && r.ActionsLead {
		return errors.New("give either -actions-follow or -actions-lead, not both")
	}
	if !slices.Contains([]LabelSyntax{"", PropositionSet, EventName}, r.LabelSyntax) {
		return fmt.Errorf("unknown label syntax %q: expected %s or %s", r.LabelSyntax, PropositionSet, EventName)
	}
	return nil
}

func (r Reader) readLog(ctx context.Context, source io.Reader, name string) (*Log, error) {
	if err := r.validateOptions(); err != nil {
		return nil, err
	}
	text, err := openText(ctx, source, r.Encoding, MaxDecompressed)
	if err != nil {
		return nil, err
	}
	lines := &lineReader{source: text}
	if r.Format, err = r.detectFormat(lines, name); err != nil {
		return nil, err
	}
	builder, log := &traceBuilder{source: text.source, badRows: &BadRows{File: name}}, new(Log)
	if r.Format == Abbadingo || r.Format == PAutomaC {
		err = readAbbadingo(lines, r.Format, builder)
		builder.flushPending()
	} else {
		log.Roles, log.Ignored, err = r.readTable(lines, builder)
	}
	if err != nil {
		return nil, err
	}
	log.Traces = builder.buildTraces()
	if len(builder.badRows.Causes) > 0 {
		if !r.DropBad || !builder.badRows.Droppable {
			return nil, builder.badRows
		}
		log.Dropped = builder.badRows
	}
	if len(log.Traces.List) == 0 {
		return nil, errors.New("the file has a header but no traces")
	}
	if r.ClassRewards {
		if err := addClassRewards(log.Traces); err != nil {
			return nil, err
		}
	}
	if r.ClassRewards || r.ActionsFollow {
		clearEndLabels(log.Traces)
	}
	return log, nil
}

// readTable reads CSV or JSON into builder.
func (r Reader) readTable(lines *lineReader, builder *traceBuilder) (roles []ColumnRole, ignored []string, err error) {
	table := newTableParser(r, builder)
	switch r.Format {
	case CSV, TSV:
		err = readCSV(lines, table)
	case JSONLines:
		err = readJSONLines(lines, table)
	case JSON:
		err = readJSONArray(lines, table)
	default:
		err = fmt.Errorf("traces cannot be read as %s", r.Format)
	}
	if err != nil {
		return nil, nil, err
	}
	propositions, err := table.finishTable()
	if err != nil {
		return nil, nil, err
	}
	builder.sortTraces()
	if !r.ActionsFollow && !r.ActionsLead && !isWriterHeader(table.header) && builder.isActionOrderAmbiguous() {
		return nil, nil, errActionOrder
	}
	if builder.checkTraceEnds(r.ActionsFollow); r.ActionsFollow {
		builder.shiftActions()
	}
	roles, ignored = table.describeColumns(propositions)
	return roles, ignored, nil
}

// jsonArrayPattern matches the start of an array of objects, but not a title such as [run 4].
var jsonArrayPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*\[[\s\[\],]*(\{|$)`) })

// detectFormat loads the sample of lines. It returns r.Format if that is set.
func (r Reader) detectFormat(lines *lineReader, name string) (Format, error) {
	sample, err := lines.loadSample()
	switch {
	case err != nil:
		return "", err
	case errors.Is(lines.err, io.EOF) && len(bytes.TrimSpace(sample)) == 0:
		return "", errors.New("the file is empty")
	case r.Format != "":
		return r.Format, nil
	case jsonArrayPattern().Match(sample):
		return JSON, nil
	}
	sampleLines := lines.newSampleReader()
	var firstLine []byte
	for len(firstLine) == 0 && err == nil {
		firstLine, err = sampleLines.readLine(MaxTraceLine)
		firstLine = bytes.TrimSpace(firstLine)
	}
	if bytes.HasPrefix(firstLine, []byte("{")) {
		return JSONLines, nil
	}
	if _, ok := parseAbbadingoHeader(firstLine); ok {
		return detectAbbadingoDialect(sampleLines, name)
	}
	return CSV, nil
}
