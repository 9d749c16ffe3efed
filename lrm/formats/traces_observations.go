package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/lrm-go/rewardmachines/lrm"
)

// The columns that the writer gives to observations. The names are in the first row only.
const (
	observationColumn = "observation"
	entryNamesColumn  = "entry_names"
)

// observationNamePattern matches a default name of an observation's column, after [normalizeName], and captures its number.
var observationNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^obs(?:ervations?)?(?:\[?(\d{1,9})\]?)?$`)
})

// observationColumns builds observations from the columns that hold their entries.
// Whether they do so in every row is known only at the end of the file.
type observationColumns struct {
	columns     []int // in the order of their entries; nil if the table has no observations
	namesColumn int
	widths      []int // the number of entries in each column; nil before the first observation
	set         lrm.ObservationSet
	entries     lrm.Observation // of the current row
	entryNames  []string

	// invalid holds the fields that are not observations. They are bad rows unless the table can do without observations.
	invalid       BadRows
	invalidTraces []*partialTrace
}

// findObservationColumns selects among the columns of header that have no role.
func (c *Columns) findObservationColumns(header []string, assigned roleColumns) (o observationColumns, err error) {
	o.namesColumn = slices.IndexFunc(header, func(name string) bool { return equalNames(name, entryNamesColumn) })
	if slices.Equal(c.Observations, []string{None}) {
		return o, nil
	}
	for _, name := range c.Observations {
		column := slices.IndexFunc(header, func(other string) bool { return equalNames(other, name) })
		if column == noColumn {
			return o, fmt.Errorf("no observation column %q: the columns are %s", name, quoteNames(header))
		}
		o.columns = append(o.columns, column)
	}
	if o.columns != nil {
		return o, nil
	}
	numbers := map[int]int{} // by column
	for column, name := range header {
		if match := observationNamePattern().FindStringSubmatch(normalizeName(name)); match != nil && !slices.Contains(assigned[:], column) && !c.isProposition(name) {
			numbers[column], _ = strconv.Atoi(match[1]) // 0 if it has none
			o.columns = append(o.columns, column)
		}
	}
	slices.SortStableFunc(o.columns, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
	return o, nil
}

// usesColumn reports whether a column holds entries or their names.
func (o *observationColumns) usesColumn(column int) bool {
	return slices.Contains(o.columns, column) || o.columns != nil && column == o.namesColumn
}

var (
	errNotObservation       = errors.New("not a finite number or a list of them")
	errObservationLength    = errors.New("the number of entries differs from that of the first observation")
	errUnbracketedComma     = errors.New("the comma may separate entries or mark decimals (put brackets around a list, or give -decimal-comma)")
	errParenthesizedNumber  = errors.New("the parentheses may mark a negative number (write its sign, or remove them)")
	errEntryNameCount       = errors.New("the number of names differs from that of the observation's entries")
	errObservationsTooLarge = limitError{"entries in distinct observations", MaxObservationEntries}
)

// parseObservation returns the ID of a row's observation, which is [lrm.NoObservation] if its fields are blank.
func (o *observationColumns) parseObservation(t *tableParser, fields [][]byte) int32 {
	isBlank := !slices.ContainsFunc(o.columns, func(column int) bool { return len(bytes.TrimSpace(fields[column])) > 0 })
	if isBlank {
		return lrm.NoObservation
	}
	widths := o.widths
	o.entries = o.entries[:0]
	for i, column := range o.columns {
		start := len(o.entries)
		err := o.appendEntries(fields[column], t.DecimalComma)
		if o.widths == nil {
			widths = append(widths, len(o.entries)-start)
		}
		if err == nil && len(o.entries)-start != widths[i] {
			err = errObservationLength
		}
		if err != nil {
			return o.rejectField(t, fields, column, err)
		}
	}
	o.widths = widths
	if o.namesColumn != noColumn && o.entryNames == nil && len(bytes.TrimSpace(fields[o.namesColumn])) > 0 {
		names := strings.Fields(t.parseText(string(fields[o.namesColumn])))
		if !utf8.Valid(fields[o.namesColumn]) {
			return o.rejectField(t, fields, o.namesColumn, errNotUTF8)
		}
		if len(names) != len(o.entries) {
			return o.rejectField(t, fields, o.namesColumn, errEntryNameCount)
		}
		o.entryNames = names
	}
	if len(o.set.List)*max(len(o.entries), minCountedEntries) >= MaxObservationEntries {
		if t.labelTable == nil || len(t.Columns.Observations) > 0 {
			t.fatalErr = errObservationsTooLarge
		}
		o.columns = nil // the labels suffice
		return lrm.NoObservation
	}
	return o.set.Intern(o.entries)
}

func (o *observationColumns) rejectField(t *tableParser, fields [][]byte, column int, err error) (id int32) {
	o.invalid.addRow(t.line, strings.TrimSpace(t.header[column]), err.Error(), fields[column])
	if n := len(o.invalidTraces); n == 0 || o.invalidTraces[n-1] != t.current {
		o.invalidTraces = append(o.invalidTraces, t.current)
	}
	return lrm.NoObservation
}

// arrayTypePattern matches what NumPy and PyTorch print around numbers.
var arrayTypePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(array|tensor|np\.\w+\d|dtype=.*)$`) })

// appendEntries parses a number or a Boolean, or a list of them as JSON, Python or NumPy prints it. Nested lists are flattened.
func (o *observationColumns) appendEntries(field []byte, decimalComma bool) error {
	isBracketed, start := bytes.ContainsAny(field, "[("), len(o.entries)
	if !isBracketed && !decimalComma && len(o.columns) == 1 && bytes.ContainsRune(field, ',') {
		return errUnbracketedComma
	}
	isSeparator := func(r rune) bool {
		return r <= ' ' || r == '[' || r == ']' || r == '(' || r == ')' || r == ',' && isBracketed
	}
	for token := range bytes.FieldsFuncSeq(field, isSeparator) {
		x, err := parseNumber(token, decimalComma)
		if err != nil {
			boolean, _ := parseBool(token)
			switch {
			case isBracketed && arrayTypePattern().Match(token):
				continue
			case errors.Is(err, errAmbiguousComma):
				return err
			case !boolean.isKeyword:
				return errNotObservation
			case boolean.value:
				x = 1
			}
		}
		if math.IsInf(float64(float32(x)), 0) {
			return errNotObservation
		}
		o.entries = append(o.entries, float32(x))
	}
	switch entryCount := len(o.entries) - start; {
	case entryCount == 0:
		return errMissing
	case entryCount == 1 && bytes.TrimSpace(field)[0] == '(' && !bytes.ContainsRune(field, ','):
		return errParenthesizedNumber
	}
	return nil
}

// resolveColumns decides, after the last row, whether the table has observations. If they are optional,
// columns with an invalid field hold something else, and are ignored. Otherwise such a field makes a bad row.
func (o *observationColumns) resolveColumns(builder *traceBuilder, header []string, isOptional bool) {
	if o.columns == nil || isOptional && (o.widths == nil || o.invalidTraces != nil) {
		o.columns = nil
		return
	}
	builder.badRows.Causes = append(builder.badRows.Causes, o.invalid.Causes...)
	for _, trace := range o.invalidTraces {
		trace.isInvalid = true
	}
	builder.observations, builder.entryNames = o.set.List, o.entryNames
	if o.entryNames != nil {
		return
	}
	for i, width := range o.widths {
		name := strings.Join(strings.Fields(header[o.columns[i]]), "_")
		if width == 1 {
			builder.entryNames = append(builder.entryNames, name)
			continue
		}
		for index := range width {
			builder.entryNames = append(builder.entryNames, fmt.Sprintf("%s[%d]", name, index))
		}
	}
}

// renumberObservations gives traces those of observations that their steps have, numbered in
// order of appearance. So the IDs depend neither on the order of the rows nor on dropped traces.
func renumberObservations(traces *lrm.Traces, observations []lrm.Observation) {
	newIDs := slices.Repeat([]int32{lrm.NoObservation}, len(observations))
	for i, trace := range traces.List {
		if observations == nil {
			traces.List[i].ObservationIDs = nil
			continue
		}
		for t, id := range trace.ObservationIDs {
			if id == lrm.NoObservation {
				continue
			}
			if newIDs[id] == lrm.NoObservation {
				newIDs[id], traces.Observations = int32(len(traces.Observations)), append(traces.Observations, observations[id])
			}
			trace.ObservationIDs[t] = newIDs[id]
		}
	}
}

// clearEndLabels removes [EndProposition] from traces that have observations and no other
// proposition, so that they remain unlabelled. An added step is still distinct, since it has no observation.
func clearEndLabels(traces *lrm.Traces) {
	if traces.Observations != nil && slices.Equal(traces.Propositions(), []string{EndProposition}) {
		for _, trace := range traces.List {
			for t := range trace.Steps {
				trace.Steps[t].Label = lrm.Label{}
			}
		}
	}
}

// An observationWriter formats the fields of observationColumn and entryNamesColumn.
type observationWriter struct {
	lists      []string // JSON, by observation ID
	entryNames []string // nil once they have been written
}

// newObservationWriter fails if a reader would refuse the observations.
func newObservationWriter(traces *lrm.Traces) (*observationWriter, error) {
	w := new(observationWriter)
	if len(traces.EntryNames) == traces.EntryCount() {
		for entry := range traces.EntryNames {
			w.entryNames = append(w.entryNames, traces.EntryName(entry))
		}
	}
	const otherFieldsSize = 4 * MaxName
	namesSize := len(strings.Join(w.entryNames, `","`))
	for id, o := range traces.Observations {
		entries := make([]string, len(o))
		for i, x := range o {
			if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
				return nil, fmt.Errorf("entry %d of observation %d is %v, which is not finite", i, id, x)
			}
			entries[i] = strconv.FormatFloat(float64(x), 'g', -1, 32)
		}
		if w.lists = append(w.lists, "["+strings.Join(entries, ",")+"]"); len(w.lists[id])+namesSize+otherFieldsSize > MaxRow {
			return nil, fmt.Errorf("an observation of %d entries is %w", len(o), limitError{"bytes in a row", MaxRow})
		}
	}
	return w, nil
}

// formatStep returns the observation of step t, or "" if it has none. With the first observation it also returns the names.
func (w *observationWriter) formatStep(trace lrm.Trace, t int) (list string, entryNames []string) {
	if id := trace.ObservationID(t); 0 <= id && int(id) < len(w.lists) {
		list, entryNames, w.entryNames = w.lists[id], w.entryNames, nil
	}
	return list, entryNames
}
