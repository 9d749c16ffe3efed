package formats

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
)

// temporaryPrefix starts the name of every temporary file.
const temporaryPrefix = ".lrm-temporary-"

// A temporaryFile is locked until it is discarded. The operating system releases
// the locks of a killed process, so an unlocked temporary file is an abandoned one.
type temporaryFile struct {
	*os.File
	lock *flock.Flock
}

// createTemporaryFile creates and locks a file in directory, which is empty or ends in a separator.
func createTemporaryFile(directory string) (temporaryFile, error) {
	for {
		file, err := os.OpenFile(directory+temporaryPrefix+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return temporaryFile{}, err
		}
		lock, locked, err := tryLockFile(file.Name())
		temporary := temporaryFile{file, lock}
		// Another process may have removed the file as abandoned before it was locked. On
		// a file system without locks (err != nil), no process can lock it to remove it.
		if _, statErr := os.Stat(file.Name()); (locked || err != nil) && !errors.Is(statErr, fs.ErrNotExist) {
			return temporary, nil
		}
		temporary.discard()
	}
}

// discard closes the file, removes it unless it was renamed, and releases the lock.
func (t temporaryFile) discard() {
	_ = t.Close()
	_ = os.Remove(t.Name())
	_ = t.lock.Close()
}

// removeAbandonedFiles removes the temporary files in directory that no process
// has locked. It ignores errors, since a file that remains only uses disk space.
func removeAbandonedFiles(directory string) {
	entries, _ := os.ReadDir(cmp.Or(directory, "."))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), temporaryPrefix) || !entry.Type().IsRegular() {
			continue
		}
		lock, locked, _ := tryLockFile(directory + entry.Name())
		if locked {
			_ = os.Remove(lock.Path())
		}
		_ = lock.Close()
	}
}

// tryLockFile takes an exclusive lock on an existing file, without blocking.
func tryLockFile(path string) (lock *flock.Flock, locked bool, err error) {
	lock = flock.New(path, flock.SetFlag(os.O_WRONLY))
	if runtime.GOOS == "windows" {
		// A lock would block the owner's own writes, and an open file cannot be removed anyway.
		return lock, true, nil
	}
	locked, err = lock.TryLock()
	return lock, locked, err
}
