package formats

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WriteFile replaces a file with what write produces, gzipped if the name ends in .gz.
//
// The replacement is atomic: the content goes to a temporary file in the same
// directory, which is renamed only if every step succeeds. WriteFile also
// removes the temporary files that killed processes left in that directory.
func WriteFile(path string, write func(io.Writer) error) error {
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		writeUncompressed := write
		write = func(w io.Writer) error {
			compressor := gzip.NewWriter(w)
			return errors.Join(writeBuffered(compressor, writeUncompressed), compressor.Close())
		}
	}
	return wrapWriteError(path, replaceFile(path, write))
}

// CheckWritable returns the error that [WriteFile] would return for a path that
// it cannot write, such as one in a missing or read-only directory. It leaves
// an existing file unchanged, and creates none. It cannot predict a full disk.
func CheckWritable(path string) error {
	return wrapWriteError(path, probeDestination(path))
}

func probeDestination(path string) error {
	target, err := resolveDestination(path)
	if err != nil || target.isStream {
		return err
	}
	temporary, err := createTemporaryFile(target.directory())
	if err == nil {
		temporary.discard()
	}
	return err
}

func replaceFile(path string, write func(io.Writer) error) error {
	target, err := resolveDestination(path)
	if err != nil {
		return err
	}
	if target.isStream {
		stream, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(writeBuffered(stream, write), stream.Close())
	}
	removeAbandonedFiles(target.directory())
	temporary, err := createTemporaryFile(target.directory())
	if err != nil {
		return err
	}
	defer temporary.discard()
	if target.existing != nil {
		err = temporary.Chmod(target.existing.Mode().Perm())
	}
	if err := errors.Join(err, writeBuffered(temporary, write), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), target.path)
}

// A destination is the file that a write creates or replaces.
type destination struct {
	path     string      // with symbolic links resolved, if it is an existing regular file
	existing fs.FileInfo // nil for a new file
	isStream bool        // a pipe or a device, which is written in place
}

// directory returns the directory with its final separator, or "" for the working directory.
// Unlike [filepath.Dir] it keeps "..", whose meaning depends on symbolic links.
func (d destination) directory() string {
	directory, _ := filepath.Split(d.path)
	return directory
}

// resolveDestination fails if path is invalid, is a directory, or is a read-only file.
func resolveDestination(path string) (destination, error) {
	existing, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && path != "":
		return destination{path: path}, nil
	case err != nil:
		return destination{}, err
	case !existing.Mode().IsRegular() && !existing.IsDir():
		// Opening a pipe would block, and closing it would end its reader's input.
		return destination{path: path, existing: existing, isStream: true}, nil
	}
	// A rename ignores the permissions of the file that it replaces, so test them by opening it.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return destination{}, err
	}
	path, err = filepath.EvalSymlinks(path)
	return destination{path: path, existing: existing}, errors.Join(err, file.Close())
}

// wrapWriteError names path in err, in place of the temporary file.
func wrapWriteError(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("writing %s: %w", path, err)
}

func writeBuffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// getExtension returns the extension of path in lower case, without the dot and ignoring a final .gz.
func getExtension(path string) string {
	return strings.TrimPrefix(filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")), ".")
}
