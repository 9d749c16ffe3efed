package formats

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A tableParser converts rows of fields, from CSV or JSON, to steps.
type tableParser struct {
	Reader
	*traceBuilder
	isJSON             bool
	header             []string
	columnOf           roleColumns
	propositions       *propositionColumns // nil if there is a label column
	observationColumns observationColumns

	traceTable  *internTable[*partialTrace]
	labelTable  *internTable[lrm.Label]
	actionTable *internTable[int]
	classTable  *internTable[string]
	timestamps  timestampParser

	line               int   // of the current row
	repeatedHeaderLine int   // the last line that repeated the header, or 0
	fatalErr           error // stops reading after the current row
}

func newTableParser(r Reader, builder *traceBuilder) *tableParser {
	t := &tableParser{Reader: r, traceBuilder: builder, isJSON: r.Format == JSONLines || r.Format == JSON}
	t.actionTable = newInternTable(limitError{"distinct actions", MaxLabels}, func(field string) (int, error) {
		name := t.parseText(field)
		if name == "" {
			return lrm.NoAction, nil
		}
		t.actionNames = append(t.actionNames, name)
		return len(t.actionNames) - 1, nil
	})
	t.classTable = newInternTable(errTooManyClasses, func(field string) (string, error) { return t.parseText(field), nil })
	t.traceTable = newInternTable(errTooManyTraces, func(field string) (*partialTrace, error) {
		switch name := strings.TrimSpace(field); name {
		case "":
			return nil, errMissing
		case field:
			return t.addTrace(t.parseText(name), t.line)
		default:
			return t.traceTable.intern([]byte(name))
		}
	})
	return t
}

// parseText returns the value of a field that holds a name.
func (t *tableParser) parseText(field string) string {
	if field = strings.TrimSpace(field); t.isJSON {
		return field
	}
	return unescapeFormula(field)
}

// setHeader assigns the roles of the columns.
func (t *tableParser) setHeader(header []string) (err error) {
	if len(header) > MaxColumns {
		return limitError{"columns", MaxColumns}
	}
	if t.columnOf, err = t.Columns.assignRoles(header); err != nil {
		return err
	}
	if t.observationColumns, err = t.Columns.findObservationColumns(header, t.columnOf); err != nil {
		return err
	}
	t.header, t.hasTraceColumn = header, t.columnOf[traceRole] != noColumn
	t.timestamps = timestampParser{layout: t.TimeLayout, fixedLayout: t.TimeLayout != "", decimalComma: t.DecimalComma}
	if column := t.columnOf[labelRole]; column != noColumn {
		parser := newLabelParser(t.LabelSyntax, header[column], t.isJSON)
		t.LabelSyntax, t.labelTable = parser.syntax, newInternTable(errTooManyLabels, parser.parseLabel)
		return nil
	}
	t.propositions = newPropositionColumns()
	for column := range header {
		t.addPropositionCandidate(column)
	}
	return nil
}

// addPropositionCandidate lets a column be a proposition, unless it has a role or the name of one.
func (t *tableParser) addPropositionCandidate(column int) {
	if t.propositions == nil || slices.Contains(t.columnOf[:], column) {
		return
	}
	name := t.header[column]
	if t.observationColumns.usesColumn(column) && !t.Columns.isProposition(name) {
		return
	}
	match, isReserved := t.Columns.matchName(name)
	isReserved = isReserved && match.role.isOptional()
	if isExplicit := t.Columns.isProposition(name); isExplicit || len(t.Columns.Propositions) == 0 && !isReserved {
		t.propositions.addCandidate(column, name, isExplicit)
	}
}

// rejectField reports a bad field of the current row.
func (t *tableParser) rejectField(fields [][]byte, column int, err error) {
	name := strings.TrimSpace(t.header[column])
	_, exceedsLimit := errors.AsType[limitError](err)
	if _, isAmbiguous := errors.AsType[ambiguityError](err); exceedsLimit || isAmbiguous {
		t.fatalErr = fmt.Errorf("column %q: %w", name, err)
	}
	t.markInvalid(t.current, t.line, name, err.Error(), fields[column])
}

// rejectRow reports a row that is bad as a whole. It has the fields that could be read.
func (t *tableParser) rejectRow(line int, fields [][]byte, problem string, value []byte) error {
	t.line = line
	t.selectRowTrace(fields)
	t.markInvalid(t.current, line, "", problem, value)
	return t.fatalErr
}

// selectRowTrace selects the trace of a row, or nil if the row lacks its trace field.
func (t *tableParser) selectRowTrace(fields [][]byte) {
	switch column := t.columnOf[traceRole]; {
	case column >= len(fields):
		t.selectTrace(nil)
	case column != noColumn:
		trace, err := t.traceTable.intern(fields[column])
		if t.selectTrace(trace); err != nil {
			t.rejectField(fields, column, err)
		}
	case t.current == nil || t.current.endLine > 0 && !t.isFinalObservation(fields):
		t.fatalErr = t.startTrace(t.line)
	}
}

// isFinalObservation reports whether a row holds the label that the current trace's last action led to.
func (t *tableParser) isFinalObservation(fields [][]byte) bool {
	column := t.columnOf[actionRole]
	return t.ActionsFollow && t.current.endIndex == t.lastRowIndex() &&
		column != noColumn && column < len(fields) && isNoAction(string(fields[column]))
}

// parseRow parses a row that has a field for each column.
func (t *tableParser) parseRow(line int, fields [][]byte) error {
	t.line = line
	if t.selectRowTrace(fields); t.current == nil {
		return t.fatalErr
	}
	step := lrm.Step{Action: lrm.NoAction}
	var err error
	if column := t.columnOf[labelRole]; column == noColumn {
		step.Label = t.propositions.parseLabel(t, fields)
	} else if step.Label, err = t.labelTable.intern(fields[column]); err != nil {
		t.rejectField(fields, column, err)
	}
	if column := t.columnOf[actionRole]; column != noColumn {
		if step.Action, err = t.actionTable.intern(fields[column]); err != nil {
			t.rejectField(fields, column, err)
		}
	}
	if column := t.columnOf[rewardRole]; column != noColumn {
		if step.Reward, err = parseNumber(fields[column], t.DecimalComma); err != nil && !errors.Is(err, errMissing) {
			t.rejectField(fields, column, err)
		}
	}
	if err := t.addStep(step); err != nil {
		return err
	}
	if isDone, isTruncated := t.parseFlag(fields, doneRole), t.parseFlag(fields, truncatedRole); isDone || isTruncated {
		t.markEnd(line, isDone && (!isTruncated || !t.doneIncludesTruncation()))
	}
	if t.columnOf[stepRole] != noColumn || t.columnOf[timeRole] != noColumn {
		t.parseSortKey(fields)
	}
	if t.columnOf[xRole] != noColumn {
		t.parsePosition(fields)
	}
	if t.observationColumns.columns != nil {
		t.pending.observationIDs = appendDoubling(t.pending.observationIDs, t.observationColumns.parseObservation(t, fields))
	}
	if t.columnOf[classRole] != noColumn {
		t.parseClass(fields)
	}
	if t.current.checkedLine < t.repeatedHeaderLine {
		t.checkContinuation()
	}
	return t.fatalErr
}

// doneIncludesTruncation reports whether a row that is both done and truncated is not terminal.
// Gym's done is also true at a time limit, whereas Gymnasium's terminated is not.
func (t *tableParser) doneIncludesTruncation() bool {
	return strings.HasPrefix(normalizeName(t.header[t.columnOf[doneRole]]), "done")
}

// parseFlag returns the Boolean in a role's column, and false if there is no such column.
func (t *tableParser) parseFlag(fields [][]byte, r role) bool {
	return t.columnOf[r] != noColumn && t.parseBoolField(fields, t.columnOf[r])
}

func (t *tableParser) parseBoolField(fields [][]byte, column int) bool {
	field, err := parseBool(fields[column])
	if err != nil {
		t.rejectField(fields, column, err)
	}
	return field.value
}

func (t *tableParser) parseSortKey(fields [][]byte) {
	key := sortKey{step: math.NaN(), line: t.line}
	var err error
	if column := t.columnOf[stepRole]; column != noColumn {
		if key.step, err = parseNumber(fields[column], t.DecimalComma); err != nil {
			t.rejectField(fields, column, err)
		}
	}
	if column := t.columnOf[timeRole]; column != noColumn {
		if key.time, err = t.timestamps.parseTimestamp(fields[column]); err != nil {
			t.rejectField(fields, column, err)
		}
	}
	t.addSortKey(key, t.columnOf[timeRole] != noColumn)
}

func (t *tableParser) parsePosition(fields [][]byte) {
	var xy [2]float64
	for i, column := range t.columnOf[xRole : yRole+1] {
		var err error
		if xy[i], err = parseNumber(fields[column], t.DecimalComma); err == nil {
			continue
		}
		if !t.Columns.hasExplicitPosition() { // the columns are called x and y, but hold something else
			t.columnOf[xRole], t.columnOf[yRole] = noColumn, noColumn
			t.discardPositions()
			return
		}
		t.rejectField(fields, column, err)
	}
	t.pending.positions = appendDoubling(t.pending.positions, lrm.Position{X: xy[0], Y: xy[1]})
}

var errClassChanges = errors.New("an earlier row of the trace has another class")

func (t *tableParser) parseClass(fields [][]byte) {
	column := t.columnOf[classRole]
	switch class, err := t.classTable.intern(fields[column]); {
	case err != nil:
		t.rejectField(fields, column, err)
	case t.current.class == "":
		t.current.class = class
	case class != "" && class != t.current.class:
		t.rejectField(fields, column, errClassChanges)
	}
}

// checkContinuation checks the first row that a trace gets after a repeated header. The
// row may continue the trace, or belong to a concatenated file that reuses the trace's
// name. Only a step column, where duplicates are bad rows, or a later time can tell.
func (t *tableParser) checkContinuation() {
	t.flushPending()
	trace := t.current
	trace.checkedLine = t.line
	if n := len(trace.sortKeys); t.columnOf[stepRole] != noColumn || n > 1 && trace.sortKeys[n-1].time.compare(trace.sortKeys[n-2].time) > 0 {
		return
	}
	t.fatalErr = fmt.Errorf("trace %q also has rows above the repeated header on line %d: "+
		"delete that header if the trace continues, or give each file's traces their own names", trace.name, t.repeatedHeaderLine)
}

// describeColumns returns the role of each column, and the names of the columns that have none.
func (t *tableParser) describeColumns(propositions []int) (roles []ColumnRole, ignored []string) {
	roleNames := make([]string, len(t.header))
	for r, column := range t.columnOf {
		if column != noColumn {
			roleNames[column] = role(r).String()
		}
	}
	if column := t.columnOf[labelRole]; column != noColumn && t.LabelSyntax == EventName {
		roleNames[column] = EventNameRole
	}
	for _, column := range t.observationColumns.columns {
		roleNames[column] = ObservationRole
	}
	if t.observationColumns.entryNames != nil && t.observationColumns.columns != nil {
		roleNames[t.observationColumns.namesColumn] = EntryNamesRole
	}
	for _, column := range propositions {
		roleNames[column] = PropositionRole
	}
	for column, name := range t.header {
		if name = strings.TrimSpace(name); roleNames[column] != "" {
			roles = append(roles, ColumnRole{name, roleNames[column]})
		} else if name != "" {
			ignored = append(ignored, name)
		}
	}
	return roles, ignored
}

// finishTable checks, after the last row, that the table has a header, and labels or observations.
// It returns the columns that are propositions.
func (t *tableParser) finishTable() (propositions []int, err error) {
	if t.propositions != nil {
		propositions = t.propositions.resolveColumns(t.traceBuilder)
	}
	hasLabels := t.propositions == nil || len(propositions) > 0
	t.observationColumns.resolveColumns(t.traceBuilder, t.header, hasLabels && len(t.Columns.Observations) == 0)
	if t.propositions == nil || t.observations != nil || !hasLabels && t.observationColumns.invalidTraces != nil {
		return propositions, nil
	}
	if t.isHeaderData(propositions) {
		return nil, fmt.Errorf("the file has no header: its first row is %s; add a row of column names, such as trace,label,reward", quoteNames(t.header))
	}
	if len(propositions) == 0 && len(t.traces) > 0 {
		return nil, fmt.Errorf("no labels: the columns are %s, and the table needs one called label, event or events, "+
			"one named by -label-column, a Boolean column for each proposition, or one called observation", quoteNames(t.header))
	}
	return propositions, nil
}

// isHeaderData reports whether the row that was taken for the header is more likely a row of data.
func (t *tableParser) isHeaderData(propositions []int) bool {
	switch {
	case t.isJSON || len(t.Columns.Propositions) > 0 || slices.Max(t.columnOf[:]) != noColumn:
		return false
	case len(propositions) == 0:
		return slices.ContainsFunc(t.header, isDataValue)
	}
	return !isNumberedHeader(t.header) && slices.ContainsFunc(propositions, func(column int) bool {
		_, err := parseBool([]byte(t.header[column]))
		return err == nil && isDataValue(t.header[column])
	})
}
