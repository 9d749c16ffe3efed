package formats

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// A lineReader reads text line by line, without copying the lines.
type lineReader struct {
	source io.Reader
	buffer []byte
	offset int // of the first unread byte in buffer
	err    error
	line   int  // the number of the line that was read last
	crOnly bool // lines end in a carriage return alone, as in Excel's "CSV (Macintosh)"
}

// sampleSize is the number of bytes that are searched for a file's format and header.
const sampleSize = 128 << 10

// loadSample returns the start of the text, without consuming it.
func (r *lineReader) loadSample() ([]byte, error) {
	for len(r.buffer) < sampleSize && r.err == nil {
		r.fillBuffer()
	}
	if r.err != nil && !errors.Is(r.err, io.EOF) {
		return nil, r.err
	}
	r.crOnly = bytes.IndexByte(r.buffer, '\n') < 0 && bytes.IndexByte(r.buffer, '\r') >= 0
	return r.buffer, nil
}

// newSampleReader returns an independent reader of the lines that loadSample loaded.
func (r *lineReader) newSampleReader() *lineReader {
	return &lineReader{buffer: r.buffer, err: io.EOF, crOnly: r.crOnly}
}

func (r *lineReader) fillBuffer() {
	if r.offset > 0 {
		r.buffer, r.offset = append(r.buffer[:0], r.buffer[r.offset:]...), 0
	}
	if len(r.buffer) == cap(r.buffer) {
		r.buffer = slices.Grow(r.buffer, max(len(r.buffer), sampleSize))
	}
	var n int
	n, r.err = r.source.Read(r.buffer[len(r.buffer):cap(r.buffer)])
	r.buffer = r.buffer[:len(r.buffer)+n]
}

// readLine returns the next line without its terminator. The line is valid until the next call.
func (r *lineReader) readLine(maxBytes int) ([]byte, error) {
	terminator := byte('\n')
	if r.crOnly {
		terminator = '\r'
	}
	for searched := 0; ; r.fillBuffer() {
		unread := r.buffer[r.offset:]
		end := bytes.IndexByte(unread[searched:], terminator)
		if end < 0 {
			end = len(unread)
		} else {
			end += searched
		}
		switch searched = end; {
		case end > maxBytes+len("\r"):
			return nil, limitError{"bytes in a line", int64(maxBytes)}
		case end < len(unread) || errors.Is(r.err, io.EOF) && end > 0:
			r.offset, r.line = r.offset+min(end+1, len(unread)), r.line+1
			for end > 0 && unread[end-1] == '\r' { // Python's csv module writes CR CR LF on Windows
				end--
			}
			return unread[:end], nil
		case r.err != nil:
			return nil, r.err
		}
	}
}

// forEachLine calls visit on each line that is not blank, with surrounding space removed.
func (r *lineReader) forEachLine(maxBytes int, visit func(line int, text []byte) error) error {
	for {
		line := r.line + 1
		text, err := r.readLine(maxBytes)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if text = bytes.TrimSpace(text); len(text) > 0 {
			err = visit(line, text)
		}
		if err != nil {
			return addLineNumber(line, err)
		}
	}
}
