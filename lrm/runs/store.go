package runs

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/gofrs/flock"

	"github.com/lrm-go/rewardmachines/lrm/formats"
)

// A Store is a directory with a subdirectory for each entry.
type Store struct {
	Dir string
	// Source is the directory of the running program's main package. If it is empty, a hash of
	// the executable identifies all libraries, and the code of package main cannot be identified.
	Source string
	// Notify, if set, receives a message when a computation resumes, waits for a lock, or is not cached.
	Notify func(message string)

	name       string // see Named
	beforeWait func() // if set, is called before waiting for a lock
}

// An Entry describes one stored result.
type Entry struct {
	Format      int       `json:"format"`
	ID          string    `json:"id"`
	Name        string    `json:"name,omitzero"`
	Kind        string    `json:"kind"` // the result's Go type
	Description string    `json:"about"`
	Done        bool      `json:"done"` // false for a checkpoint
	Saved       time.Time `json:"saved"`
	Bytes       int64     `json:"bytes,omitzero"`
	// Steps and Seconds measure a run's training so far.
	Steps   int     `json:"steps,omitzero"`
	Seconds float64 `json:"seconds,omitzero"`
	// Failure is the error of a job's last attempt. Only [Store.Status] sets it.
	Failure string `json:"failure,omitzero"`
	// Problem is the error from reading the entry. Only [Store.List] sets it.
	Problem string `json:"problem,omitzero"`
}

// Open opens the store in dir, and creates it if necessary. If dir is "", it
// uses $LRM_STORE, or else lrm/runs in the user's cache directory.
func Open(dir string) (*Store, error) {
	if dir = cmp.Or(dir, os.Getenv("LRM_STORE")); dir == "" {
		cacheDir, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("choose a store with LRM_STORE: %w", err)
		}
		dir = filepath.Join(cacheDir, "lrm", "runs")
	}
	if err := os.MkdirAll(filepath.Join(dir, lockDirectory), 0o777); err != nil {
		return nil, fmt.Errorf("opening the store: %w", err)
	}
	return &Store{Dir: dir}, nil
}

// Named returns a view of the store that gives its results a name. The name is also the
// cache key of any code that cannot be identified, so change it when that code changes.
func (s *Store) Named(name string) *Store {
	named := *s
	named.name = name
	return &named
}

func (s *Store) notify(format string, values ...any) {
	if s.Notify != nil {
		s.Notify(fmt.Sprintf(format, values...))
	}
}

func (s *Store) path(id, file string) string { return filepath.Join(s.Dir, id, file) }

// List returns the entries, oldest first.
func (s *Store) List() ([]Entry, error) {
	directories, err := os.ReadDir(s.Dir)
	var entries []Entry
	for _, directory := range directories {
		id := directory.Name()
		info, err := os.Stat(s.path(id, entryFile))
		if err != nil || !isValidID(id) {
			continue
		}
		e, err := s.readEntry(id, nil)
		if err != nil {
			e.Problem = err.Error()
		}
		e.ID, e.Name, e.Bytes = id, s.readOptionalFile(id, nameFile), info.Size()
		entries = append(entries, e)
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Saved.Compare(b.Saved) })
	return entries, err
}

// minPrefixLength is the length of the shortest prefix of an ID that [Store.Find] accepts.
const minPrefixLength = 4

// Find returns the entry whose name is nameOrID, or else the only one whose ID has that prefix.
func (s *Store) Find(nameOrID string) (Entry, error) {
	if isValidID(nameOrID) { // a full ID needs no listing
		if e, err := s.readEntry(nameOrID, nil); err == nil {
			e.ID, e.Name = nameOrID, s.readOptionalFile(nameOrID, nameFile)
			return e, nil
		}
	}
	entries, err := s.List()
	if err != nil {
		return Entry{}, err
	}
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == nameOrID }); i >= 0 && nameOrID != "" {
		return entries[i], nil
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return len(nameOrID) < minPrefixLength || !strings.HasPrefix(e.ID, nameOrID) })
	switch len(entries) {
	case 0:
		return Entry{}, fmt.Errorf("nothing in %s has the name or ID prefix %q (a prefix needs at least %d digits)", s.Dir, nameOrID, minPrefixLength)
	case 1:
		return entries[0], nil
	}
	return Entry{}, fmt.Errorf("%d IDs start with %q: give more digits", len(entries), nameOrID)
}

func checkName(name string) error {
	isInvalid := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune(" ._+-", r)
	}
	if length := utf8.RuneCountInString(name); length < 1 || length > 100 || name[0] == '-' || strings.ContainsFunc(name, isInvalid) {
		return fmt.Errorf("%q cannot be a name: use up to 100 letters, digits, spaces and . _ + -, with no - at the start", name)
	}
	return nil
}

// Rename sets an entry's name. Another entry that had the name stays in the store without one.
func (s *Store) Rename(nameOrID, name string) error {
	e, err := s.Find(nameOrID)
	if err := cmp.Or(checkName(name), err); err != nil || e.Name == name {
		return err
	}
	if previous, err := s.Find(name); err == nil && previous.Name == name {
		if err := os.RemoveAll(s.path(previous.ID, nameFile)); err != nil {
			return err
		}
	}
	return formats.WriteFile(s.path(e.ID, nameFile), writeBytes([]byte(name)))
}

// Delete removes an entry, unless a process holds its lock.
func (s *Store) Delete(nameOrID string) error {
	e, err := s.Find(nameOrID)
	if err != nil {
		return err
	}
	lock := s.newLock(e.ID)
	defer lock.Close()
	if isAcquired, err := lock.TryLock(); !isAcquired {
		return cmp.Or(err, fmt.Errorf("%s is being computed: stop that process first", e.ID))
	}
	return os.RemoveAll(filepath.Join(s.Dir, e.ID))
}

func (s *Store) newLock(id string) *flock.Flock {
	return flock.New(filepath.Join(s.Dir, lockDirectory, id))
}

// acquireLock waits for an entry's lock. The operating system releases the locks of a process that dies.
func (s *Store) acquireLock(ctx context.Context, id string) (io.Closer, error) {
	lock := s.newLock(id)
	isAcquired, err := lock.TryLock()
	if err == nil && !isAcquired {
		s.notify("Waiting for another process that is computing the same result.")
		if s.beforeWait != nil {
			s.beforeWait()
		}
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("locking %s in the store: %w", id, err)
	}
	return lock, nil
}

func (s *Store) replaceEntryFile(id string, write func(io.Writer) error) error {
	if err := s.replaceFile(id, entryFile, write); err != nil {
		return fmt.Errorf("cannot save to the store, which is unchanged: %w. If the disk is full, "+
			`delete entries (see "lrm runs list") or set LRM_STORE to a directory on another disk`, err)
	}
	return nil
}

// replaceFile atomically writes a file in an entry's directory, which it creates if necessary.
func (s *Store) replaceFile(id, file string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Join(s.Dir, id), 0o777); err != nil {
		return err
	}
	return formats.WriteFile(s.path(id, file), write)
}

// readOptionalFile returns the content of a file in an entry's directory, or "" if it cannot be read.
func (s *Store) readOptionalFile(id, file string) string {
	content, _ := os.ReadFile(s.path(id, file))
	return string(content)
}

func writeBytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}
