package formats

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// openText returns the content of r as UTF-8: decompressed, decoded, and limited to maxBytes.
func openText(ctx context.Context, r io.Reader, encodingName string, maxBytes int64) (*limitReader, error) {
	decoder := encoding.Nop.NewDecoder()
	if encodingName != "" {
		named, err := htmlindex.Get(encodingName)
		if err != nil {
			return nil, fmt.Errorf("unknown encoding %q: give a name such as windows-1252 or shift_jis", encodingName)
		}
		decoder = named.NewDecoder()
	}
	source := &countingReader{reader: r}
	peeker := bufio.NewReader(source)
	r = peeker
	switch magic, _ := peeker.Peek(4); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		var err error
		if r, err = gzip.NewReader(peeker); err != nil {
			return nil, err
		}
	case string(magic) == "PK\x03\x04":
		return nil, errors.New("the file is a workbook or a zip archive: export or extract it as CSV")
	}
	text := countingReader{reader: transform.NewReader(r, unicode.BOMOverride(decoder))}
	return &limitReader{ctx: ctx, source: source, text: text, maxBytes: maxBytes}, nil
}

// A countingReader counts the bytes that are read through it.
type countingReader struct {
	reader    io.Reader
	byteCount int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.reader.Read(p)
	c.byteCount += int64(n)
	return n, err
}

// A limitReader fails once its context is cancelled, or its text exceeds maxBytes
// or [MaxExpansion]. After an error, every Read returns that error.
type limitReader struct {
	ctx      context.Context
	source   *countingReader // the file before decompression
	text     countingReader
	maxBytes int64
	err      error
}

func (l *limitReader) Read(p []byte) (n int, err error) {
	switch {
	case l.err != nil:
	case l.ctx.Err() != nil:
		l.err = l.ctx.Err()
	case l.text.byteCount > l.maxBytes:
		l.err = limitError{"bytes in a file", l.maxBytes}
	case l.text.byteCount > max(exemptBytes, MaxExpansion*l.source.byteCount):
		l.err = limitError{"times the compressed size" + decompressHint, MaxExpansion}
	default:
		n, l.err = l.text.Read(p)
		if errors.Is(l.err, io.ErrUnexpectedEOF) {
			l.err = fmt.Errorf("the file is truncated: %w", l.err)
		}
	}
	return n, l.err
}

// addLineNumber prefixes err with the line at which it occurred.
func addLineNumber(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }
