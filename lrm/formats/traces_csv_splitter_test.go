package formats

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

// The splitter gives the records and lines that encoding/csv gives.
func FuzzReadRecord(f *testing.F) {
	f.Add("a,b\r\n\n\"c\nd\", \"e\"\"\"\nf,\n\"g\"h\ni")
	f.Fuzz(checkSplitter)
}

func TestReadRecord_AcrossBufferEnd(t *testing.T) {
	checkSplitter(t, strings.Repeat("some,\"ro\nws\"\nof two,kinds\n", 20_000))
	checkSplitter(t, strings.Repeat("long,", 40_000)+"\nshort")
}

func checkSplitter(t *testing.T, text string) {
	if strings.Contains(text, "\r\r") {
		return // the splitter takes CR CR LF as one line terminator
	}
	splitter, reference := &csvSplitter{lines: &lineReader{source: strings.NewReader(text)}, separator: ','}, csv.NewReader(strings.NewReader(text))
	reference.FieldsPerRecord, reference.TrimLeadingSpace = -1, true
	for {
		expected, expectedErr := reference.Read()
		actual, err := splitter.readRecord()
		for err == nil && !splitter.quoted && len(actual) == 1 && len(actual[0]) == 0 { // encoding/csv skips empty lines
			actual, err = splitter.readRecord()
		}
		if errors.Is(expectedErr, csv.ErrBareQuote) || errors.Is(expectedErr, io.EOF) && errors.Is(err, io.EOF) {
			return // a quote within a field is text to the splitter
		}
		if errors.Is(expectedErr, csv.ErrQuote) && strings.Contains(text, `" `) {
			return // and spaces may follow a closing one
		}
		if (err == nil) != (expectedErr == nil) {
			t.Fatalf("got %v, expected %v", err, expectedErr)
		}
		if err != nil {
			continue
		}
		equalFields := func(a []byte, b string) bool { return strings.TrimSpace(string(a)) == strings.TrimSpace(b) }
		if line, _ := reference.FieldPos(0); line != splitter.line || !slices.EqualFunc(actual, expected, equalFields) {
			t.Fatalf("got %q on line %d, expected %q on line %d", actual, splitter.line, expected, line)
		}
	}
}
