package runs

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"
	"maps"
	"reflect"
	"slices"
)

// Gob decodes a field that the stream lacks as zero, with no error. So before a
// result is decoded, the type definitions that start its stream are compared with
// the Go type. "Encoding Details" in the documentation of encoding/gob defines the stream.

var errOutdatedType = errors.New("the result was stored with other fields than its type now has")

// decodeResult decodes a gob into the value that target points to. It returns errOutdatedType,
// and decodes nothing, if a field was stored under neither its name nor one in formerFieldNames.
func decodeResult(r io.Reader, target any) error {
	stream := bufio.NewReader(r)
	schema, valueID, err := readGobSchema(stream)
	if err != nil {
		return err
	}
	if !schema.migrateType(valueID, reflect.TypeOf(target)) {
		return errOutdatedType
	}
	var definitions []byte
	for _, id := range slices.Sorted(maps.Keys(schema)) {
		definitions = appendGobMessage(definitions, -id, schema[id].encoded)
	}
	return gob.NewDecoder(io.MultiReader(bytes.NewReader(definitions), stream)).Decode(target)
}

// A gobSchema holds the type definitions of a stream, by type ID.
type gobSchema map[int]*gobDefinition

// A gobDefinition mirrors gob's wireType. One of its pointers is set.
type gobDefinition struct {
	ArrayT *struct {
		CommonType gobName
		Elem, Len  int
	}
	SliceT *struct {
		CommonType gobName
		Elem       int
	}
	MapT *struct {
		CommonType gobName
		Key, Elem  int
	}
	StructT *struct {
		CommonType gobName
		Field      []gobName
	}
	GobEncoderT, BinaryMarshalerT, TextMarshalerT *struct{ CommonType gobName }

	encoded    []byte
	isMigrated bool
}

type gobName struct {
	Name string
	Id   int
}

// wireTypeID is gob's predefined ID for the type of a type definition.
const wireTypeID = 16

// readGobSchema reads up to the first message that holds a value, and returns that value's type ID.
func readGobSchema(stream *bufio.Reader) (schema gobSchema, valueID int, err error) {
	schema = gobSchema{}
	for {
		header, _ := stream.Peek(2 * maxGobUintBytes) // a short message may end the stream
		length, lengthBytes := parseGobUint(header)
		id, idBytes := parseGobUint(header[lengthBytes:])
		if id%2 == 0 { // the lowest bit is the sign
			return schema, int(id / 2), nil
		}
		var message bytes.Buffer
		if _, err := io.CopyN(&message, stream, int64(lengthBytes)+int64(max(length, uint64(idBytes)))); err != nil {
			return nil, 0, err
		}
		definition := &gobDefinition{encoded: message.Bytes()[min(lengthBytes+idBytes, message.Len()):]}
		if err := gob.NewDecoder(bytes.NewReader(appendGobMessage(nil, wireTypeID, definition.encoded))).Decode(definition); err != nil {
			return nil, 0, err
		}
		schema[int(id/2)+1] = definition
	}
}

// migrateType renames the former fields in the definition of id, and in those that it refers to.
// It reports whether they then have every field of t.
func (schema gobSchema) migrateType(id int, t reflect.Type) bool {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	d := schema[id]
	if d == nil || d.isMigrated { // predefined, or recursive
		return true
	}
	d.isMigrated = true
	switch {
	case d.ArrayT != nil:
		return t.Kind() == reflect.Array && schema.migrateType(d.ArrayT.Elem, t.Elem())
	case d.SliceT != nil:
		return t.Kind() == reflect.Slice && schema.migrateType(d.SliceT.Elem, t.Elem())
	case d.MapT != nil:
		return t.Kind() == reflect.Map && schema.migrateType(d.MapT.Key, t.Key()) && schema.migrateType(d.MapT.Elem, t.Elem())
	case d.StructT != nil:
		return t.Kind() == reflect.Struct && schema.migrateStruct(d, t)
	}
	return true // the type decodes itself
}

func (schema gobSchema) migrateStruct(d *gobDefinition, t reflect.Type) bool {
	for field := range t.Fields() {
		i := slices.IndexFunc(d.StructT.Field, func(stored gobName) bool {
			return stored.Name == field.Name || stored.Name == formerFieldNames[t][field.Name]
		})
		if i < 0 && slices.Contains(addedFields[t], field.Name) {
			continue
		}
		if i < 0 || !schema.migrateType(d.StructT.Field[i].Id, field.Type) {
			return false
		}
		d.encoded = bytes.Replace(d.encoded, encodeGobString(d.StructT.Field[i].Name), encodeGobString(field.Name), 1)
	}
	return true
}

const maxGobUintBytes = 9

// parseGobUint returns the unsigned integer that starts data, and its size in bytes. Both are 0 if data is too short.
func parseGobUint(data []byte) (n uint64, size int) {
	if len(data) > 0 && data[0] < 0x80 {
		return uint64(data[0]), 1
	}
	if len(data) == 0 || len(data) <= int(-data[0]) {
		return 0, 0
	}
	size = 1 + int(-data[0])
	for _, b := range data[1:size] {
		n = n<<8 | uint64(b)
	}
	return n, size
}

func appendGobUint(data []byte, n uint64) []byte {
	if n < 0x80 {
		return append(data, byte(n))
	}
	digits := bytes.TrimLeft(binary.BigEndian.AppendUint64(nil, n), "\x00")
	return append(append(data, byte(-len(digits))), digits...)
}

func encodeGobString(s string) []byte { return append(appendGobUint(nil, uint64(len(s))), s...) }

// appendGobMessage appends a value of type id, or the definition of type -id if id is negative.
func appendGobMessage(data []byte, id int, body []byte) []byte {
	encodedID := appendGobUint(nil, uint64(max(2*id, -2*id-1)))
	return slices.Concat(appendGobUint(data, uint64(len(encodedID)+len(body))), encodedID, body)
}
