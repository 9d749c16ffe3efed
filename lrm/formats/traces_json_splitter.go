package formats

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
)

// An objectSplitter splits JSON objects into fields, with a column for each key so far.
type objectSplitter struct {
	decoder     *jsontext.Decoder
	input       bytes.Buffer
	text        []byte // the storage of the fields
	columnByKey map[string]int
	labelColumn int

	// These are indexed by column.
	keys     []string
	fields   [][]byte // nil for a key that the last object lacks
	isNested []bool   // the value contains an object, or a list within a list
	wasSeen  []bool   // some object has the key
}

func newObjectSplitter() *objectSplitter {
	return &objectSplitter{decoder: jsontext.NewDecoder(new(bytes.Buffer)), columnByKey: map[string]int{}, labelColumn: noColumn}
}

// findColumn returns the column of key, which it adds if it is new. It tries the column hint first.
func (s *objectSplitter) findColumn(key []byte, hint int) int {
	if hint < len(s.keys) && s.keys[hint] == string(key) {
		return hint
	}
	column, ok := s.columnByKey[string(key)]
	if !ok {
		column, s.keys = len(s.keys), append(s.keys, string(key))
		s.columnByKey[s.keys[column]] = column
		s.fields, s.isNested, s.wasSeen = append(s.fields, nil), append(s.isNested, false), append(s.wasSeen, false)
	}
	return column
}

// splitObject sets the fields to the values of object. After an error they are those before it.
func (s *objectSplitter) splitObject(object []byte) error {
	clear(s.fields)
	s.input = *bytes.NewBuffer(object)
	s.decoder.Reset(&s.input)
	s.text = append(s.text[:0], 0) // so that an empty field is not nil
	if token, err := s.decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return errors.New("it does not start with {")
	}
	for column := -1; s.decoder.PeekKind() != '}' && len(s.keys) <= MaxColumns; {
		start := len(s.text)
		if _, err := s.appendValue(); err != nil {
			return err
		}
		column, s.text = s.findColumn(s.text[start:], column+1), s.text[:start]
		itemTerminator := byte(' ')
		if column == s.labelColumn {
			itemTerminator = jsonItemTerminator
		}
		isNested, err := s.appendField(itemTerminator)
		if err != nil {
			return err
		}
		s.fields[column], s.isNested[column], s.wasSeen[column] = s.text[start:], isNested, true
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	if _, err := s.decoder.ReadToken(); err != io.EOF {
		return errors.New("text follows the object")
	}
	return nil
}

// appendField appends the next value to the text, with itemTerminator after each item of a list.
func (s *objectSplitter) appendField(itemTerminator byte) (isNested bool, err error) {
	if s.decoder.PeekKind() != '[' {
		return s.appendValue()
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return false, err
	}
	for s.decoder.PeekKind() != ']' {
		isComposite, err := s.appendValue()
		if err != nil {
			return false, err
		}
		isNested, s.text = isNested || isComposite, append(s.text, itemTerminator)
	}
	_, err = s.decoder.ReadToken()
	return isNested, err
}

// appendValue appends a string without its quotes, nothing for null, and any other value verbatim.
func (s *objectSplitter) appendValue() (isComposite bool, err error) {
	value, err := s.decoder.ReadValue()
	if err != nil {
		return false, err
	}
	kind := value.Kind()
	if kind == '"' {
		s.text, err = jsontext.AppendUnquote(s.text, value)
	} else if kind != 'n' {
		s.text = append(s.text, value...)
	}
	return kind == '{' || kind == '[', err
}
