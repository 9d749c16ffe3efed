package train

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"sync"
)

const (
	// FormatVersion is the version of the files that [Session.Save] writes.
	FormatVersion = 1
	// PolicyVersion is the version of the files that [Policy.Save] writes.
	PolicyVersion = 1
)

var (
	runFormat    = fileFormat[storedCheckpoint]{"run", FormatVersion}
	policyFormat = fileFormat[storedPolicy]{"policy", PolicyVersion}
)

// A fileFormat reads and writes files that hold a T. A header line gives the name
// and version. The rest is a gob inside gzip, whose checksum detects corruption.
type fileFormat[T any] struct {
	name    string
	version int
}

func (f fileFormat[T]) headerTemplate() string { return "lrm " + f.name + ", format %d\n" }

func (f fileFormat[T]) write(w io.Writer, content *T) error {
	if _, err := fmt.Fprintf(w, f.headerTemplate(), f.version); err != nil {
		return err
	}
	compressor := must(gzip.NewWriterLevel(w, gzip.BestSpeed))
	return errors.Join(gob.NewEncoder(compressor).Encode(content), compressor.Close())
}

func (f fileFormat[T]) read(r io.Reader) (*T, error) {
	var version int
	if _, err := fmt.Fscanf(r, f.headerTemplate(), &version); err != nil {
		return nil, fmt.Errorf("this is not a saved %s", f.name)
	}
	if version > f.version {
		return nil, fmt.Errorf("the %s has format %d, and this release reads up to %d: upgrade to open it", f.name, version, f.version)
	}
	content := new(T)
	decompressor, err := gzip.NewReader(r)
	if err == nil {
		err = gob.NewDecoder(decompressor).Decode(content)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, decompressor) // the checksum is at the end
	}
	if err != nil {
		return nil, fmt.Errorf("the saved %s is corrupt: %w", f.name, err)
	}
	return content, nil
}

var flateWriters = sync.Pool{New: func() any { return must(flate.NewWriter(nil, flate.BestSpeed)) }}

// compressBlock returns a storedBlock, as a gob inside flate.
func compressBlock(b block) []byte {
	var data bytes.Buffer
	compressor := flateWriters.Get().(*flate.Writer)
	defer flateWriters.Put(compressor)
	compressor.Reset(&data)
	err := errors.Join(gob.NewEncoder(compressor).Encode(encodeBlock(b)), compressor.Close())
	return must(bytes.Clone(data.Bytes()), err)
}

func decompressBlock(data []byte) block {
	var stored storedBlock
	err := gob.NewDecoder(flate.NewReader(bytes.NewReader(data))).Decode(&stored)
	return must(stored, err).decode()
}

// must panics on an error from an operation that cannot fail: it performs no
// I/O, and a stored block has passed its file's checksum.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
