package formats

import (
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A LabelSyntax says what the spaces in a label column mean.
type LabelSyntax string

// The syntaxes of a label column.
const (
	PropositionSet LabelSyntax = "set"  // "door open" is the set {door, open}
	EventName      LabelSyntax = "name" // "place order" is the one proposition place_order
)

// jsonItemTerminator follows each item of a JSON list in the label column, so that a
// labelParser can tell the list from a string.
const jsonItemTerminator = '\n'

// A labelParser parses the distinct fields of a label column.
type labelParser struct {
	syntax LabelSyntax // "" means PropositionSet, unless word order may matter
	isJSON bool
	// originals maps a label's text under the syntax "", and a proposition under
	// EventName, to the first field that produced it.
	originals map[string]string
}

// An ambiguityError stops reading at once: the input has two plausible readings.
type ambiguityError struct{ error }

// newLabelParser infers a syntax of "" from the name of the column, where the name implies one.
func newLabelParser(syntax LabelSyntax, column string, isJSON bool) *labelParser {
	if syntax == "" {
		switch normalizeName(column) {
		case "label", "labels", "events":
			syntax = PropositionSet
		case "concept:name", "activity":
			syntax = EventName
		}
	}
	return &labelParser{syntax: syntax, isJSON: isJSON, originals: map[string]string{}}
}

func (p *labelParser) parseLabel(field string) (lrm.Label, error) {
	items, isList := p.splitItems(field)
	for i, item := range items {
		words := strings.Fields(item)
		var err error
		switch original := strings.Join(words, " "); {
		case p.syntax == EventName:
			items[i] = strings.Join(words, "_")
			if other, collides := p.findCollision(items[i], original); collides {
				err = fmt.Errorf("the event names %q and %q would both become %s: rename one", other, original, items[i])
			}
		case p.syntax == "" && (!isList || len(words) > 1):
			if other, collides := p.findCollision(lrm.NewLabel(item).Text(), original); collides {
				err = fmt.Errorf("%q and %q have the same words: give -label-syntax name if they are two event names, "+
					"or -label-syntax set if they are one set of propositions", other, original)
			}
		}
		if err != nil {
			return lrm.Label{}, ambiguityError{err}
		}
	}
	return lrm.NewLabel(items...), nil
}

// findCollision records that original produced key, and returns any other text that did.
func (p *labelParser) findCollision(key, original string) (other string, collides bool) {
	if _, exists := p.originals[key]; !exists {
		p.originals[key] = original
	}
	return p.originals[key], p.originals[key] != original
}

// splitItems returns the items of a list, or any other field as one item.
func (p *labelParser) splitItems(field string) (items []string, isList bool) {
	if p.isJSON && strings.HasSuffix(field, string(jsonItemTerminator)) {
		return strings.Split(field, string(jsonItemTerminator)), true
	}
	field = strings.TrimSpace(field)
	if items, isList := parseList(field); isList {
		return items, true
	}
	if !p.isJSON && needsLabelEscape(field) {
		field = strings.TrimPrefix(field, "'")
	}
	return []string{field}, false
}

// needsLabelEscape reports whether text would be read from a CSV field as a formula or a list.
func needsLabelEscape(text string) bool {
	_, isList := parseList(strings.TrimLeft(text, "'"))
	return isList || isFormula(text)
}

// escapeLabel returns the CSV field that reads as label.
func escapeLabel(label lrm.Label) string {
	if needsLabelEscape(label.Text()) {
		return "'" + label.Text()
	}
	return label.Text()
}

// listItemPattern matches a string literal, bare or in NumPy's wrapper, and the separator after it.
var listItemPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:np\.str_\()?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\)?\s*,?\s*`)
})

// parseList parses a collection of strings as JSON, Python or NumPy prints it: a list,
// tuple, set, frozenset or array. A list of numbers is not one, since its order may matter.
func parseList(text string) (items []string, ok bool) {
	if text == "set()" || text == "frozenset()" {
		return nil, true
	}
	if inner, ok := strings.CutPrefix(text, "frozenset("); ok {
		text = strings.TrimSuffix(inner, ")")
	}
	if len(text) < 2 {
		return nil, false
	}
	if brackets := text[:1] + text[len(text)-1:]; brackets != "[]" && brackets != "()" && brackets != "{}" {
		return nil, false
	}
	for text = strings.TrimSpace(text[1 : len(text)-1]); text != ""; {
		match := listItemPattern().FindStringSubmatch(text)
		if match == nil {
			return nil, false
		}
		item, err := unquoteString(match[1])
		if err != nil {
			return nil, false
		}
		items, text = append(items, item), text[len(match[0]):]
	}
	return items, true
}

// pythonToJSON rewrites the content of a Python string literal with JSON's escapes.
var pythonToJSON = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `\'`, `'`, `"`, `\"`, `\x`, `\u00`)

// unquoteString returns the value of a JSON or Python string literal.
func unquoteString(literal string) (string, error) {
	value, err := jsontext.AppendUnquote(nil, `"`+pythonToJSON.Replace(literal[1:len(literal)-1])+`"`)
	return string(value), err
}
