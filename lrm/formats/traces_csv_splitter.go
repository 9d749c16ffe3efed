package formats

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"slices"
)

// A csvSplitter yields the records of a CSV file. Unlike encoding/csv it splits a
// line in place, which leaves time to parse the fields, and it limits the size
// of a record. A quote that does not start its field is text.
type csvSplitter struct {
	lines          *lineReader
	separator      byte
	fields         [][]byte
	clonedCount    int  // fields that were copied out of the lineReader's buffer
	remainingBytes int  // until the record exceeds MaxRow
	line           int  // the first line of the record
	quoted         bool // the record has a quoted field
}

var errQuote = errors.New("unterminated quote, or text after a closing quote")

// readRecord returns fields that are valid until the next call. With errQuote they are those before the error.
func (s *csvSplitter) readRecord() ([][]byte, error) {
	s.line, s.clonedCount, s.quoted = s.lines.line+1, 0, false
	text, err := s.lines.readLine(MaxRow)
	if err != nil {
		return nil, err
	}
	if s.splitPlain(text) {
		return s.fields, nil
	}
	return s.splitQuoted(text)
}

// splitPlain splits a line eight bytes at a time, and returns false if the line has a quote.
func (s *csvSplitter) splitPlain(text []byte) bool {
	fields, start := s.fields[:0], 0
	padded := slices.Grow(text, 8)[:len(text)+8]
	for i := 0; i < len(text); i += 8 {
		word, validMask := binary.LittleEndian.Uint64(padded[i:]), uint64(1)<<(8*uint(len(text)-i))-1
		if matchBytes(word, '"')&validMask != 0 {
			return false
		}
		for separators := matchBytes(word, s.separator) & validMask; separators != 0; separators &= separators - 1 {
			end := i + bits.TrailingZeros64(separators)/8
			fields, start = append(fields, text[start:end]), end+1
		}
	}
	s.fields = append(fields, text[start:])
	return true
}

// matchBytes sets the top bit of each byte of word that equals c.
func matchBytes(word uint64, c byte) uint64 {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	x := word ^ ones*uint64(c)
	return ^(x&low + low | x | low)
}

func (s *csvSplitter) splitQuoted(text []byte) (_ [][]byte, err error) {
	s.remainingBytes = MaxRow - len(text)
	fields, start, separator := s.fields[:0], 0, s.separator
	for i := 0; i < len(text); i++ {
		if c := text[i]; c == separator {
			fields, start = append(fields, text[start:i]), i+1
		} else if c == '"' && (i == start || len(bytes.TrimSpace(text[start:i])) == 0) {
			var field []byte
			if field, text, err = s.readQuotedField(fields, text[i+1:]); err != nil {
				return fields, err
			}
			for i = 0; i < len(text) && text[i] != separator; i++ {
				if text[i] != ' ' {
					return fields, errQuote
				}
			}
			if fields, start, s.quoted = append(fields, field), i+1, true; i == len(text) {
				s.fields = fields
				return fields, nil
			}
		}
	}
	s.fields = append(fields, text[start:])
	return s.fields, nil
}

// readQuotedField reads a field up to its closing quote, which may be on a later line.
func (s *csvSplitter) readQuotedField(previousFields [][]byte, text []byte) (field, rest []byte, err error) {
	for {
		switch i := bytes.IndexByte(text, '"'); {
		case i < 0:
			field = append(append(field, text...), '\n')
			for ; s.clonedCount < len(previousFields); s.clonedCount++ {
				previousFields[s.clonedCount] = bytes.Clone(previousFields[s.clonedCount])
			}
			text, err = s.lines.readLine(MaxRow)
			if s.remainingBytes -= len(text) + 1; s.remainingBytes < 0 {
				return nil, nil, limitError{"bytes in a row; is a quote unterminated?", MaxRow}
			} else if errors.Is(err, io.EOF) {
				return nil, nil, errQuote
			} else if err != nil {
				return nil, nil, err
			}
		case i+1 < len(text) && text[i+1] == '"':
			field, text = append(field, text[:i+1]...), text[i+2:]
		case field == nil:
			return text[:i], text[i+1:], nil
		default:
			return append(field, text[:i]...), text[i+1:], nil
		}
	}
}
