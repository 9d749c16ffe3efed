package formats

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A jsonTable reads JSON objects as the rows of a table, whose columns are their keys. The
// first object assigns the roles. Any object may omit a proposition or an optional role.
type jsonTable struct {
	*tableParser
	splitter *objectSplitter
	required []int // the explicit columns that the first object lacks, which a later one must have
}

func newJSONTable(t *tableParser) *jsonTable {
	return &jsonTable{tableParser: t, splitter: newObjectSplitter()}
}

// readJSONLines reads one object from each line.
func readJSONLines(lines *lineReader, t *tableParser) error {
	table := newJSONTable(t)
	if err := lines.forEachLine(MaxRow, table.parseObject); err != nil {
		return err
	}
	return table.checkRequiredKeys()
}

// readJSONArray reads an array of objects, or an array that has one such array for each trace.
func readJSONArray(lines *lineReader, t *tableParser) error {
	source := &lineTracker{source: io.MultiReader(bytes.NewReader(lines.buffer), lines.source), line: 1}
	decoder, table := jsontext.NewDecoder(source), newJSONTable(t)
	for {
		var object jsontext.Value
		var err error
		switch kind := decoder.PeekKind(); {
		case kind == '[' && decoder.StackDepth() < 2 || kind == ']':
			_, err = decoder.ReadToken()
			t.selectTrace(nil)
		default:
			object, err = decoder.ReadValue()
		}
		if syntaxErr, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return addLineNumber(source.advanceTo(syntaxErr.ByteOffset), fmt.Errorf("invalid JSON: %w", syntaxErr.Err))
		}
		if errors.Is(err, io.EOF) {
			break
		}
		line := source.advanceTo(decoder.InputOffset() - int64(len(object)))
		if object != nil {
			err = table.parseObject(line, object)
		}
		if err != nil {
			return addLineNumber(line, err)
		}
	}
	if t.header == nil {
		return errors.New("the JSON array is empty")
	}
	return table.checkRequiredKeys()
}

// A lineTracker converts a decoder's offsets to line numbers, and limits a value to MaxRow bytes.
type lineTracker struct {
	source io.Reader
	ahead  bytes.Buffer // what was read beyond offset
	offset int64
	line   int // at offset
}

func (t *lineTracker) Read(p []byte) (int, error) {
	if t.ahead.Len() > 2*MaxRow { // the previous value and the current one
		return 0, limitError{"bytes in an object", MaxRow}
	}
	n, err := t.source.Read(p)
	t.ahead.Write(p[:n])
	return n, err
}

// advanceTo returns the line at offset, which must not decrease between calls.
func (t *lineTracker) advanceTo(offset int64) int {
	passed := t.ahead.Next(int(max(offset-t.offset, 0)))
	t.offset, t.line = t.offset+int64(len(passed)), t.line+bytes.Count(passed, []byte("\n"))
	return t.line
}

// parseObject parses the text of one row.
func (t *jsonTable) parseObject(line int, text []byte) error {
	if len(text) > MaxRow {
		return limitError{"bytes in an object", MaxRow}
	}
	s := t.splitter
	splitErr := s.splitObject(text)
	if len(s.keys) > MaxColumns {
		return limitError{"columns", MaxColumns}
	}
	if t.header == nil {
		if splitErr != nil {
			return fmt.Errorf("not one JSON object: %w", splitErr)
		}
		t.addRequiredKeys()
		if err := t.setHeader(append([]string{}, s.keys...)); err != nil {
			return err
		}
		s.labelColumn = t.columnOf[labelRole]
		return t.parseObject(line, text)
	}
	if err := t.addNewColumns(); err != nil {
		return err
	}
	if splitErr != nil {
		fields := s.fields
		if column := t.columnOf[traceRole]; column != noColumn && fields[column] == nil {
			fields = nil
		}
		return t.rejectRow(line, fields, "not one JSON object", text)
	}
	if column := s.labelColumn; column != noColumn && (s.fields[column] == nil || s.isNested[column]) {
		return t.rejectRow(line, s.fields, fmt.Sprintf("%q must be a string or a list of strings", t.header[column]), text)
	}
	return t.parseRow(line, s.fields)
}

// addRequiredKeys adds a column for each explicit name that the first object omits, if it may.
func (t *jsonTable) addRequiredKeys() {
	names := slices.Clone(t.Columns.Propositions)
	for r := range roleCount {
		if r.isOptional() && t.Columns.isExplicit(r) {
			names = append(names, t.Columns.getName(r))
		}
	}
	for _, name := range names {
		if !containsName(t.splitter.keys, name) {
			t.required = append(t.required, t.splitter.findColumn([]byte(name), 0))
		}
	}
}

func (t *jsonTable) checkRequiredKeys() error {
	for _, column := range t.required {
		if !t.splitter.wasSeen[column] {
			return fmt.Errorf("no object has the key %q", t.header[column])
		}
	}
	return nil
}

// addNewColumns adds the keys that no earlier object had.
func (t *jsonTable) addNewColumns() error {
	for column := len(t.header); column < len(t.splitter.keys); column++ {
		key := t.splitter.keys[column]
		t.header = append(t.header, key)
		match, ok := t.Columns.matchName(key)
		switch assigned := t.columnOf[match.role]; {
		case !ok || match.role >= xRole || match.rank >= xesRank || assigned != noColumn && match.rank == aliasRank:
			t.addPropositionCandidate(column)
		case assigned == noColumn && match.role.isOptional():
			t.columnOf[match.role] = column
		default:
			return fmt.Errorf("the key %q would give the %s, but the first object lacks it", key, match.role)
		}
	}
	return nil
}
