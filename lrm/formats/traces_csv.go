package formats

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

// readCSV reads a table whose fields are separated by commas, semicolons, tabs or bars.
func readCSV(lines *lineReader, t *tableParser) error {
	header := findHeader(lines, t.Format, &t.Columns)
	t.DecimalComma = t.DecimalComma || header.separator == ';'
	splitter := &csvSplitter{lines: lines, separator: header.separator}
	for {
		fields, err := splitter.readRecord()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, errQuote):
		case splitter.line < header.line:
			err = nil
		case t.header == nil:
			if err == nil {
				err = t.setHeader(toStrings(fields))
			}
		case errors.Is(err, errQuote):
			if lines.line > splitter.line { // the quoted field has consumed rows of unknown traces
				t.orphanRowCount++
			}
			err = t.rejectRow(splitter.line, fields, err.Error(), nil)
		default:
			err = t.parseRecord(splitter, fields)
		}
		if err != nil {
			return addLineNumber(splitter.line, err)
		}
	}
}

// parseRecord parses a record below the header.
func (t *tableParser) parseRecord(splitter *csvSplitter, fields [][]byte) error {
	width := len(t.header)
	switch {
	case areBlank(fields) && (width > 1 || !splitter.quoted): // in a table of one column, "" is the empty label
		return nil
	case len(fields) < width && strings.TrimSpace(strings.Join(t.header[len(fields):], "")) == "":
		fields = append(fields, make([][]byte, width-len(fields))...)
	case len(fields) < width:
		return t.rejectRow(splitter.line, fields, "fewer fields than the header has", bytes.Join(fields, []byte{splitter.separator}))
	case len(fields) > width && !areBlank(fields[width:]):
		return t.rejectRow(splitter.line, fields, "more fields than the header has", bytes.Join(fields, []byte{splitter.separator}))
	}
	// The first field of a concatenated file may start with a byte-order mark.
	if width > 1 && string(fields[1]) == t.header[1] && slices.Equal(toStrings(fields[2:width]), t.header[2:]) &&
		strings.Trim(string(fields[0]), "\ufeff\"") == t.header[0] {
		t.repeatedHeaderLine = splitter.line
		return nil
	}
	return t.parseRow(splitter.line, fields)
}

func toStrings(fields [][]byte) []string {
	texts := make([]string, len(fields))
	for i, field := range fields {
		texts[i] = string(field)
	}
	return texts
}

func areBlank(fields [][]byte) bool {
	for _, field := range fields {
		// A field that starts with a visible ASCII character needs no trimming.
		if len(field) > 0 && (field[0]-'!' < 0x7f-'!' || len(bytes.TrimSpace(field)) > 0) {
			return false
		}
	}
	return true
}
