package canvas

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"

	"golang.org/x/image/font/sfnt"
)

// Sizes in an OpenType file, in bytes.
const (
	fontHeaderSize  = 12
	tableRecordSize = 16 // a tag, a checksum, an offset and a length
)

// An alignedFont reads one font of a file as if each table began at a multiple
// of four bytes. Package sfnt requires that, and some widespread CJK fonts, such
// as WenQuanYi's, do not comply.
type alignedFont struct {
	path      string
	directory []byte // the header and the table records, with the aligned offsets
	// The offsets of each table, in increasing order of alignedOffsets.
	alignedOffsets, fileOffsets []int64
}

// parseFontFile returns the first font in a file. Its tables are read on demand.
func parseFontFile(path string) (*sfnt.Font, error) {
	header, start := make([]byte, fontHeaderSize+4), int64(0)
	if _, err := readFileAt(path, header, 0); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(header, []byte("ttcf")) { // a collection, whose header precedes the offset of each font
		start = int64(binary.BigEndian.Uint32(header[fontHeaderSize:]))
		if _, err := readFileAt(path, header, start); err != nil {
			return nil, err
		}
	}
	tableCount := int(binary.BigEndian.Uint16(header[4:]))
	f := &alignedFont{path: path, directory: make([]byte, fontHeaderSize+tableCount*tableRecordSize)}
	if _, err := readFileAt(path, f.directory, start); err != nil {
		return nil, err
	}
	offset := int64(len(f.directory))
	for record := range slices.Chunk(f.directory[fontHeaderSize:], tableRecordSize) {
		f.alignedOffsets = append(f.alignedOffsets, offset)
		f.fileOffsets = append(f.fileOffsets, int64(binary.BigEndian.Uint32(record[8:])))
		binary.BigEndian.PutUint32(record[8:], uint32(offset))
		offset += int64(binary.BigEndian.Uint32(record[12:]))&^3 + 4
	}
	return sfnt.ParseReaderAt(f)
}

// ReadAt reads from the directory, or from the one table that contains offset.
func (f *alignedFont) ReadAt(buffer []byte, offset int64) (int, error) {
	next, _ := slices.BinarySearch(f.alignedOffsets, offset+1)
	if next == 0 {
		return bytes.NewReader(f.directory).ReadAt(buffer, offset)
	}
	return readFileAt(f.path, buffer, f.fileOffsets[next-1]+offset-f.alignedOffsets[next-1])
}

// readFileAt opens the file for each read, since a system may have more fonts than a process may have open files.
func readFileAt(path string, buffer []byte, offset int64) (int, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(buffer, offset)
}
