package formats

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// A headerCandidate is a line that may be a table's header, when split at separator.
type headerCandidate struct {
	separator  byte
	line       int
	knownCount int // names that imply a role or a proposition
	fieldCount int // fields that are not blank
}

func (h headerCandidate) compare(other headerCandidate) int {
	return cmp.Or(cmp.Compare(h.knownCount, other.knownCount), cmp.Compare(h.fieldCount, other.fieldCount))
}

// maxTitleRows is the maximum number of rows above the header.
const maxTitleRows = 30

// findHeader returns the best candidate over all the separators that format allows.
func findHeader(lines *lineReader, format Format, columns *Columns) headerCandidate {
	if format == TSV {
		return findHeaderWithSeparator(lines, '\t', columns)
	}
	best := findHeaderWithSeparator(lines, ',', columns)
	for _, separator := range []byte(";\t|") {
		if candidate := findHeaderWithSeparator(lines, separator, columns); candidate.compare(best) > 0 {
			best = candidate
		}
	}
	return best
}

func findHeaderWithSeparator(lines *lineReader, separator byte, columns *Columns) headerCandidate {
	splitter := &csvSplitter{lines: lines.newSampleReader(), separator: separator}
	best := headerCandidate{separator: separator, line: 1}
	for range maxTitleRows + 1 {
		record, err := splitter.readRecord()
		if err != nil && !errors.Is(err, errQuote) {
			break
		}
		candidate := headerCandidate{separator: separator, line: splitter.line}
		nameCount := 0
		for _, name := range toStrings(record[:min(len(record), MaxColumns)]) {
			if match, ok := columns.matchName(name); ok && match.role < xRole || columns.isProposition(name) {
				candidate.knownCount++
			}
			if strings.TrimSpace(name) != "" {
				candidate.fieldCount++
			}
			if field, err := parseBool([]byte(name)); err != nil || !field.isBlank && !isDataValue(name) { // y and t are also names
				nameCount++
			}
		}
		// A title has fewer fields than the header. Below a row with as many, one known name is more likely data.
		isWider := candidate.fieldCount > best.fieldCount && nameCount > 0
		if candidate.knownCount > best.knownCount && (candidate.knownCount > 1 || isWider) ||
			best.fieldCount == 0 && candidate.fieldCount > 0 || best.knownCount == 0 && isWider && nameCount > best.fieldCount {
			best = candidate
		}
	}
	return best
}

// isDataValue reports whether a column's name is a number, or a word for true or false.
func isDataValue(name string) bool {
	_, err := parseNumber([]byte(name), true)
	field, _ := parseBool([]byte(name))
	return err == nil || field.isKeyword
}

// isNumberedHeader reports whether header is 0, 1, 2, … or 1, 2, 3, …, as pandas names
// the columns of an array. The name of an index column is blank, and is skipped.
func isNumberedHeader(header []string) bool {
	header = slices.DeleteFunc(slices.Clone(header), func(name string) bool { return name == "" })
	for i, name := range header {
		if header[0] == "1" {
			i++
		}
		if name != strconv.Itoa(i) {
			return false
		}
	}
	return true
}
