package runs

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm/formats"
)

// maxEntryBytes is the size of the largest entry that [Store.Import] accepts.
const maxEntryBytes = 4 << 30

// Export writes entries to a bundle: one file that [Store.Import] reads on any computer.
func (s *Store) Export(file string, entries []Entry) error {
	return formats.WriteFile(file, func(w io.Writer) error {
		bundle := zip.NewWriter(w)
		for _, e := range entries {
			if err := s.exportEntry(bundle, e); err != nil {
				return err
			}
		}
		return bundle.Close()
	})
}

func (s *Store) exportEntry(bundle *zip.Writer, e Entry) error {
	if _, err := s.verifyEntry(e.ID); err != nil {
		return err
	}
	data, err := os.ReadFile(s.path(e.ID, entryFile))
	if err != nil {
		return err
	}
	return writeMember(bundle, &zip.FileHeader{Name: path.Join(e.ID, entryFile), Comment: e.Name, Method: zip.Deflate}, writeBytes(data))
}

// Import adds the entries of a bundle, and returns how many it added. It
// replaces neither a finished entry nor a name that the store already has.
func (s *Store) Import(ctx context.Context, file string) (addedCount int, err error) {
	bundle, err := zip.OpenReader(file)
	if err != nil {
		return 0, fmt.Errorf("%s is not an exported store: %w", file, err)
	}
	defer bundle.Close()
	for _, member := range bundle.File {
		id, ok := strings.CutSuffix(member.Name, "/"+entryFile)
		if !ok || !isValidID(id) || member.UncompressedSize64 > maxEntryBytes {
			return 0, fmt.Errorf("%s is not an exported store: it holds %q, which is not an entry of at most 4 GiB", file, member.Name)
		}
	}
	for _, member := range bundle.File {
		isAdded, err := s.importEntry(ctx, member)
		if err != nil {
			return addedCount, fmt.Errorf("importing %s: %w", filepath.Base(file), err)
		}
		if isAdded {
			addedCount++
		}
	}
	return addedCount, nil
}

func (s *Store) importEntry(ctx context.Context, member *zip.File) (isAdded bool, err error) {
	id, name := path.Dir(member.Name), member.Comment
	lock, err := s.acquireLock(ctx, id)
	if err != nil {
		return false, err
	}
	defer lock.Close()
	if e, err := s.verifyEntry(id); err == nil && e.Done {
		return false, nil
	}
	r, err := member.Open()
	if err != nil {
		return false, err
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	if err != nil {
		return false, fmt.Errorf("entry %s is corrupt: %w", id, err)
	}
	if err := s.replaceEntryFile(id, writeBytes(data)); err != nil {
		return false, err
	}
	if _, findErr := s.Find(name); name != "" && findErr != nil {
		err = s.Rename(id, name)
	}
	return err == nil, err
}
