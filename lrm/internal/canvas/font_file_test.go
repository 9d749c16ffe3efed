package canvas

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// newUnalignedCollection returns a font collection that holds Go Regular at an odd offset.
func newUnalignedCollection() []byte {
	const header = "ttcf\x00\x01\x00\x00" + "\x00\x00\x00\x01" + "\x00\x00\x00\x11" + "\x00" // one font, at offset 17
	data := slices.Clone(goregular.TTF)
	for i := range int(binary.BigEndian.Uint16(data[4:])) {
		offset := data[fontHeaderSize+i*tableRecordSize+8:]
		binary.BigEndian.PutUint32(offset, binary.BigEndian.Uint32(offset)+uint32(len(header)))
	}
	return append([]byte(header), data...)
}

func writeFontFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "font.ttc")
	testkit.Must(0, os.WriteFile(path, data, 0o666))
	return path
}

func TestParseFontFile_UnalignedCollection(t *testing.T) {
	f := testkit.Must(parseFontFile(writeFontFile(t, newUnalignedCollection())))
	reference := testkit.Must(sfnt.Parse(goregular.TTF))
	for _, r := range "aé" + gopher {
		if actual, expected := loadOutline(f, r), loadOutline(reference, r); len(actual) == 0 || !slices.Equal(actual, expected) {
			t.Errorf("the outline of %q is %v, expected %v", r, actual, expected)
		}
	}
}

// No file may cause a panic.
func FuzzParseFontFile(f *testing.F) {
	f.Add([]byte("ttcf"))
	f.Add(newUnalignedCollection()[:1000])
	f.Fuzz(func(t *testing.T, data []byte) {
		if parsed, err := parseFontFile(writeFontFile(t, data)); err == nil {
			loadOutline(parsed, 'a')
		}
	})
}
