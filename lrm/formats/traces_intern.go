package formats

import (
	"errors"
	"unicode/utf8"
)

// An internTable maps the text of a field to its value, and parses each distinct text once.
type internTable[T any] struct {
	parse       func(key string) (T, error)
	sizeLimit   limitError
	maxKeyBytes int
	entries     map[string]*entry[T]
	// cache is direct-mapped. A log repeats a few short keys, and the cache
	// finds them in a third of the time that the map takes.
	cache [256]*entry[T]
}

type entry[T any] struct {
	key   string
	value T
}

// newInternTable returns a table that fails with sizeLimit when it is full.
func newInternTable[T any](sizeLimit limitError, parse func(key string) (T, error)) *internTable[T] {
	return &internTable[T]{parse: parse, sizeLimit: sizeLimit, maxKeyBytes: MaxName, entries: map[string]*entry[T]{}}
}

var (
	errNotUTF8       = errors.New("not UTF-8 text (save the file as UTF-8, or give -encoding)")
	errNameTooLong   = limitError{"bytes in a label or a name", MaxName}
	errTooManyLabels = limitError{"distinct labels", MaxLabels}
	errTooManyTraces = limitError{"traces", MaxTraces}
)

// intern returns the value of key.
func (t *internTable[T]) intern(key []byte) (value T, err error) {
	hash := len(key)
	if hash > 0 {
		hash += 5*int(key[0]) + 11*int(key[hash/2]) + 23*int(key[hash-1])
	}
	cached := &t.cache[uint(hash)%uint(len(t.cache))]
	if e := *cached; e != nil && e.key == string(key) {
		return e.value, nil
	}
	if *cached = t.entries[string(key)]; *cached != nil {
		return (*cached).value, nil
	}
	switch {
	case len(key) > t.maxKeyBytes:
		return value, errNameTooLong
	case int64(len(t.entries)) >= t.sizeLimit.limit:
		return value, t.sizeLimit
	case !utf8.Valid(key):
		return value, errNotUTF8
	}
	text := string(key)
	if value, err = t.parse(text); err == nil {
		t.entries[text] = &entry[T]{text, value}
	}
	return value, err
}
