package runs

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm/runs/internal/cachekey"
)

// A File is the path of a file that a computation reads. Its content counts as part of the input.
type File string

const idBytes = 12

func isValidID(id string) bool {
	return len(id) == 2*idBytes && strings.Trim(id, "0123456789abcdef") == ""
}

// computeID returns the cache key of a computation: a hash of its inputs and of the code that they refer to.
func (s *Store) computeID(inputs ...any) (string, error) {
	if s.name != "" {
		if err := checkName(s.name); err != nil {
			return "", err
		}
	}
	cachekey.Preload(s.Source)
	f := newFingerprint()
	inputHash := f.computeDigest(func() { f.writeValue(reflect.ValueOf(inputs)) })
	if f.readErr != nil {
		return "", f.readErr
	}
	codeHash, codeErr := cachekey.HashCode(s.Source, f.symbols, f.hasFile)

	versionKey := "" // stands for the code that cannot be identified
	if reason := cmp.Or(f.opaqueErr, codeErr); reason != nil {
		if versionKey = s.name; versionKey == "" {
			s.notify("result not cached: %v; use cell.TrainAs or Store.Named to set a cache key", reason)
			versionKey = rand.Text()
		}
	}
	id := sha256.Sum256(slices.Concat(inputHash, codeHash, []byte(versionKey)))
	return hex.EncodeToString(id[:idBytes]), nil
}
