package runs

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func openTestStore(t testing.TB) *Store {
	s := testkit.Must(Open(t.TempDir()))
	s.Source = "testdata/program"
	return s
}

// openStoreWithEntry returns a store whose one entry is duplicateInt of 7.
func openStoreWithEntry(t *testing.T) (*Store, Entry) {
	s := openTestStore(t)
	testkit.Must(s.Keep(t.Context(), duplicateInt, 7))
	return s, testkit.Must(s.List())[0]
}

func assertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("got the error %v, expected one with %q", err, expected)
	}
}

// writeZip writes an archive with one member.
func writeZip(path, member, content string) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	testkit.Must(io.WriteString(testkit.Must(archive.Create(member)), content))
	testkit.Must(0, errors.Join(archive.Close(), os.WriteFile(path, data.Bytes(), 0o666)))
}

func TestStore_CorruptEntry(t *testing.T) {
	s, e := openStoreWithEntry(t)
	path := s.path(e.ID, entryFile)
	original := testkit.Must(os.ReadFile(path))
	for i := range original {
		flipped := slices.Clone(original)
		flipped[i] ^= 0x10
		for _, corrupt := range [][]byte{original[:i], flipped} {
			testkit.Must(0, os.WriteFile(path, corrupt, 0o666))
			if actual, err := s.Keep(t.Context(), duplicateInt, 7); err != nil {
				assertErrorContains(t, err, "lrm runs delete "+e.ID)
			} else if len(corrupt) < len(original) || !slices.Equal(actual, []int{7, 7}) {
				t.Fatalf("corruption at byte %d gave %v", i, actual)
			}
		}
	}
	testkit.Must(0, errors.Join(os.Truncate(path, 10), s.Delete(e.ID)))
	testkit.Must(s.Keep(t.Context(), duplicateInt, 7))
}

func TestStore_FullDiskKeepsEntry(t *testing.T) {
	s, e := openStoreWithEntry(t)
	assertErrorContains(t, s.writeEntry(e, func(io.Writer) error { return syscall.ENOSPC }), "disk is full")
	if _, err := s.verifyEntry(e.ID); err != nil || testkit.Must(s.List())[0] != e {
		t.Errorf("the entry changed: %v", err)
	}
}

func TestStore_NewerFormat(t *testing.T) {
	s, e := openStoreWithEntry(t)
	writeZip(s.path(e.ID, entryFile), headerMember, `{"format": 2, "done": true}`)
	_, err := s.Keep(t.Context(), duplicateInt, 7)
	assertErrorContains(t, err, "upgrade")
}

func TestStore_RenameAndDelete(t *testing.T) {
	const name = "première"
	s := openTestStore(t)
	testkit.Must(s.Named(name).Keep(t.Context(), duplicateInt, 1))
	testkit.Must(s.Keep(t.Context(), duplicateInt, 2))
	second := testkit.Must(s.List())[1]
	if err := s.Rename(second.ID[:6], name); err != nil || testkit.Must(s.Find(name)).ID != second.ID || testkit.Must(s.List())[0].Name != "" {
		t.Errorf("the name did not move: %v, %v", err, testkit.Must(s.List()))
	}
	assertErrorContains(t, s.Rename(second.ID, "a/b"), "cannot be a name")
	assertErrorContains(t, s.Delete(""), "nothing in")
	lock := testkit.Must(s.acquireLock(t.Context(), second.ID))
	assertErrorContains(t, s.Delete(name), "being computed")
	if err := errors.Join(lock.Close(), s.Delete(name)); err != nil || len(testkit.Must(s.List())) != 1 {
		t.Errorf("got %v and %v", err, testkit.Must(s.List()))
	}
}

func TestStore_ExportImport(t *testing.T) {
	source, target, bundle := openTestStore(t), openTestStore(t), filepath.Join(t.TempDir(), "course.lrmruns")
	testkit.Must(source.Named("seven").Keep(t.Context(), duplicateInt, 7))
	testkit.Must(0, source.Export(bundle, testkit.Must(source.List())))
	firstCount, secondCount := testkit.Must(target.Import(t.Context(), bundle)), testkit.Must(target.Import(t.Context(), bundle))
	initialCallCount := duplicateCallCount.Load()
	testkit.Must(target.Keep(t.Context(), duplicateInt, 7))
	if firstCount != 1 || secondCount != 0 || duplicateCallCount.Load() != initialCallCount || testkit.Must(target.List())[0].Name != "seven" {
		t.Errorf("imported %d entries, then %d, and the store has %v", firstCount, secondCount, testkit.Must(target.List()))
	}

	writeZip(bundle, "../"+entryFile, "")
	_, err := target.Import(t.Context(), bundle)
	assertErrorContains(t, err, "not an exported store")
}
