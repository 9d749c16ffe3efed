package formats

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// FlexFringe's symbols and classes match [A-Za-z0-9_]+. Any other run of bytes is
// escaped as its hexadecimal digits between _x and _, so a space is _x20_.
var (
	escapePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x(?:[0-9A-F]{2})+_`) })
	unsafePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\W+|_x`) })
)

// maxSymbolBytes bounds the encoding of MaxName bytes.
const maxSymbolBytes = len("_x20_") * MaxName

// percentDecoder decodes the escapes that the first release wrote.
var percentDecoder = strings.NewReplacer("%20", " ", "%25", "%")

// encodeSymbol returns text unchanged if it is a valid symbol that contains no escape.
func encodeSymbol(text string) string {
	isUnsafe := func(r rune) bool { return r != '_' && uint32(r-'0') > 9 && uint32(r|0x20-'a') > 'z'-'a' }
	if !strings.ContainsFunc(text, isUnsafe) && !escapePattern().MatchString(text) {
		return text
	}
	return unsafePattern().ReplaceAllStringFunc(text, func(run string) string { return fmt.Sprintf("_x%X_", run) })
}

// decodeSymbol is the inverse of encodeSymbol.
func decodeSymbol(symbol string) (string, error) {
	text := escapePattern().ReplaceAllStringFunc(percentDecoder.Replace(symbol), func(escape string) string {
		run, err := hex.DecodeString(escape[len("_x") : len(escape)-len("_")])
		if err != nil || !utf8.Valid(run) {
			return escape
		}
		return string(run)
	})
	if len(text) > MaxName {
		return "", errNameTooLong
	}
	return text, nil
}

// trimAttributes removes FlexFringe's suffixes :attributes and /data from a symbol or a length.
func trimAttributes(word []byte) []byte {
	if i := bytes.IndexAny(word, ":/"); i > 0 {
		return word[:i]
	}
	return word
}
