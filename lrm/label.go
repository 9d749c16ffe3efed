package lrm

import (
	"slices"
	"strings"
	"unique"
)

// A Label is the set of propositions that hold at one step. Labels are equal,
// by ==, when their sets are. The zero Label is the empty set.
type Label struct {
	text unique.Handle[string] // interned, so that a Label is one word and == takes constant time
}

// NewLabel returns the set of the given propositions. A proposition is one
// word, so NewLabel("door open") and NewLabel("open", "door") are the same.
func NewLabel(propositions ...string) Label {
	words := strings.Fields(strings.Join(propositions, " "))
	if len(words) == 0 {
		return Label{}
	}
	slices.Sort(words)
	return Label{unique.Make(strings.Join(slices.Compact(words), " "))}
}

// Text returns the sorted propositions separated by spaces, as files hold them.
func (l Label) Text() string {
	if l == (Label{}) {
		return ""
	}
	return l.text.Value()
}

// Propositions returns the propositions that hold, sorted.
func (l Label) Propositions() []string { return strings.Fields(l.Text()) }

// Has reports whether the proposition holds.
func (l Label) Has(proposition string) bool {
	for word := range strings.FieldsSeq(l.Text()) {
		if word == proposition {
			return true
		}
	}
	return false
}

// String formats the label as a set: {cookie, north}.
func (l Label) String() string { return "{" + strings.Join(l.Propositions(), ", ") + "}" }

// Compare orders labels by their text.
func (l Label) Compare(other Label) int { return strings.Compare(l.Text(), other.Text()) }

// MarshalText returns [Label.Text].
func (l Label) MarshalText() ([]byte, error) { return []byte(l.Text()), nil }

// UnmarshalText parses propositions separated by spaces.
func (l *Label) UnmarshalText(text []byte) error {
	*l = NewLabel(string(text))
	return nil
}

// GobEncode is [Label.MarshalText].
func (l Label) GobEncode() ([]byte, error) { return l.MarshalText() }

// GobDecode is [Label.UnmarshalText].
func (l *Label) GobDecode(text []byte) error { return l.UnmarshalText(text) }
