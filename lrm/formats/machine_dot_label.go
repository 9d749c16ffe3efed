package formats

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// compileLazily compiles a pattern on its first use, so that programs start without the cost.
func compileLazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	entityPattern    = compileLazily(`&#?\w+;`)
	htmlBreakPattern = compileLazily(`(?i)<br\b[^>]*>|</tr\s*>`)
	htmlCellPattern  = compileLazily(`(?i)</td\s*>\s*<td\b[^>]*>`)
	htmlTagPattern   = compileLazily(`<[^>]*>`)

	labelEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\l`, "\n", `\r`, "\n")
	// recordEscapes turns the escaped characters of a record's label into entities, which do not separate fields.
	recordEscapes = strings.NewReplacer(`\\`, `\\`, `\|`, "&#124;", `\{`, "&#123;", `\}`, "&#125;", `\<`, "&#60;", `\>`, "&#62;", `\ `, "&#32;")
)

// unquoteDOT returns the text of an identifier: a word, a "quoted string" or an <HTML string>.
func unquoteDOT(identifier string) string {
	if !strings.HasPrefix(identifier, `"`) && !strings.HasPrefix(identifier, "<") {
		return identifier
	}
	return strings.ReplaceAll(identifier[1:len(identifier)-1], `\"`, `"`)
}

// splitLabelLines returns the lines that Graphviz draws for the value of a label
// attribute, trimmed and without the blank ones. They keep their entities, so that
// an escaped separator does not separate: call decodeLabelField on each field.
func splitLabelLines(value string) []string {
	switch {
	case strings.HasPrefix(value, `"`):
		value = value[1 : len(value)-1]
		if strings.Contains(value, `\`) {
			value = labelEscapes.Replace(value)
		}
	case strings.HasPrefix(value, "<"):
		value = strings.ReplaceAll(value[1:len(value)-1], "\n", " ")
		value = htmlBreakPattern().ReplaceAllString(value, "\n")
		value = htmlCellPattern().ReplaceAllString(value, "|")
		value = htmlTagPattern().ReplaceAllString(value, "")
	}
	lines := strings.Split(value, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// decodeLabelField trims a field of a label and decodes its entities. As in
// Graphviz, and unlike in HTML, an entity must end in a semicolon: "key&center" has none.
func decodeLabelField(field string) string {
	if field = strings.TrimSpace(field); !strings.Contains(field, ";") {
		return field
	}
	return entityPattern().ReplaceAllStringFunc(field, func(entity string) string {
		if digits, isNumeric := strings.CutPrefix(entity[:len(entity)-1], "&#"); isNumeric {
			if code, err := strconv.ParseInt(digits, 10, 32); err == nil {
				return string(rune(code))
			}
		}
		// A longer result means that html decoded only a prefix, such as the &not of "&notice;".
		if decoded := html.UnescapeString(entity); utf8.RuneCountInString(decoded) == 1 {
			return decoded
		}
		return entity
	})
}

// encodeLabelField is the inverse of splitLabelLines and decodeLabelField, for text
// that must not be split at separators. It escapes as little as it can, since AALpy
// decodes nothing. A quote becomes an entity because AALpy ends a label at \".
func encodeLabelField(text, separators string) string {
	hasEntity := strings.Contains(text, ";") && entityPattern().MatchString(text)
	var encoded strings.Builder
	for i, r := range text {
		isOuterSpace := unicode.IsSpace(r) && (i == 0 || i+utf8.RuneLen(r) == len(text))
		switch {
		case r == '\\':
			encoded.WriteString(`\\`)
		case r < ' ', r == '"', r == '&' && hasEntity, isOuterSpace, strings.ContainsRune(separators, r):
			fmt.Fprintf(&encoded, "&#%d;", r)
		default:
			encoded.WriteRune(r)
		}
	}
	return encoded.String()
}
