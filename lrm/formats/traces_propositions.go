package formats

import (
	"bytes"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// propositionColumns builds labels from Boolean columns. Which columns are
// Boolean is known only at the end of the file.
type propositionColumns struct {
	candidates []propositionCandidate
	labels     *internTable[lrm.Label]
	trueNames  []byte // the propositions that hold in the current row, each followed by a space
}

// A propositionCandidate is a column that has no role.
type propositionCandidate struct {
	column     int
	name       string
	isBool     bool // the column is known to be Boolean, so any other value makes a bad row
	isExcluded bool // the column is known not to be Boolean
	hasTrue    bool
	boolCount  int // Boolean fields that are not blank
	textCount  int // fields that are not Booleans, numbers or markers of a missing value
	// invalid holds the fields that are not Booleans, which are bad rows if the column proves to be Boolean.
	invalid       Cause
	invalidTraces []*partialTrace
}

func newPropositionColumns() *propositionColumns {
	return &propositionColumns{labels: newInternTable(errTooManyLabels, func(text string) (lrm.Label, error) {
		return lrm.NewLabel(text), nil
	})}
}

func (p *propositionColumns) addCandidate(column int, heading string, isBool bool) {
	if name := strings.Join(strings.Fields(heading), "_"); name != "" {
		invalid := Cause{Column: strings.TrimSpace(heading), Problem: errNotBool.Error()}
		p.candidates = append(p.candidates, propositionCandidate{column: column, name: name, isBool: isBool, invalid: invalid})
	}
}

// parseLabel returns the label of a row, and reports its bad fields to t.
func (p *propositionColumns) parseLabel(t *tableParser, fields [][]byte) lrm.Label {
	p.trueNames = p.trueNames[:0]
	lastColumn := 0
	for i := range p.candidates {
		c := &p.candidates[i]
		if c.isExcluded {
			continue
		}
		field, err := parseBool(fields[c.column])
		if err != nil {
			c.addInvalidField(t.line, t.current, fields[c.column])
			continue
		}
		if !field.isBlank {
			c.boolCount++
		}
		if field.isKeyword && c.textCount == 0 {
			c.isBool = true
		}
		if field.value {
			p.trueNames, lastColumn, c.hasTrue = append(append(p.trueNames, c.name...), ' '), c.column, true
		}
	}
	label, err := p.labels.intern(p.trueNames)
	if err != nil {
		t.rejectField(fields, lastColumn, err)
	}
	return label
}

// addInvalidField records a field that is not a Boolean. A number, or a clear majority
// of text, shows that the column has another type. NaN and occasional typos do not.
func (c *propositionCandidate) addInvalidField(line int, trace *partialTrace, field []byte) {
	c.invalid.addRow(line, field)
	if n := len(c.invalidTraces); n == 0 || c.invalidTraces[n-1] != trace {
		c.invalidTraces = append(c.invalidTraces, trace)
	}
	if c.isBool || isMissingMarker(string(field)) {
		return
	}
	const clearMajority = 100
	_, err := parseNumber(field, true)
	isStructured := bytes.ContainsAny(field, "[{")
	c.textCount++
	c.isExcluded = err == nil || isStructured || c.textCount > c.boolCount+clearMajority
}

// isProposition reports, at the end of the file, whether the column is Boolean.
func (c *propositionCandidate) isProposition() bool {
	return c.isBool || !c.isExcluded && c.boolCount > c.textCount && (c.hasTrue || c.invalid.RowCount == 0)
}

// resolveColumns returns the columns that are propositions, and reports their invalid
// fields to builder. It removes the names of the other columns from the labels.
func (p *propositionColumns) resolveColumns(builder *traceBuilder) (columns []int) {
	isRemoved := map[string]bool{}
	for _, c := range p.candidates {
		if !c.isProposition() {
			if c.hasTrue {
				isRemoved[c.name] = true
			}
			continue
		}
		if columns = append(columns, c.column); c.invalid.RowCount > 0 {
			builder.badRows.Causes = append(builder.badRows.Causes, c.invalid)
		}
		for _, trace := range c.invalidTraces {
			trace.isInvalid = true
		}
	}
	if len(isRemoved) > 0 {
		replacements := map[lrm.Label]lrm.Label{}
		for _, e := range p.labels.entries {
			replacements[e.value] = lrm.NewLabel(slices.DeleteFunc(e.value.Propositions(), func(name string) bool { return isRemoved[name] })...)
		}
		builder.replaceLabels(replacements)
	}
	return columns
}
