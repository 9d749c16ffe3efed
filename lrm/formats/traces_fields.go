package formats

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
)

var (
	errMissing        = errors.New("no value")
	errNotNumber      = errors.New("not a number")
	errNotBool        = errors.New("not true or false")
	errAmbiguousComma = errors.New("the comma may mark thousands or decimals (remove it, or give -decimal-comma)")
)

// parseNumber parses a finite number, with a decimal point or comma.
func parseNumber(field []byte, decimalComma bool) (float64, error) {
	if len(field) == 1 && field[0]-'0' <= 9 {
		return float64(field[0] - '0'), nil
	}
	if n, ok := parseDigits(field); ok {
		return float64(n), nil
	}
	if field = bytes.TrimSpace(field); len(field) == 0 {
		return 0, errMissing
	}
	var x float64
	var err error
	if integer, fraction, hasComma := bytes.Cut(field, []byte(",")); hasComma {
		x, err = strconv.ParseFloat(string(integer)+"."+string(fraction), 64)
		if _, isDigits := parseDigits(fraction); err == nil && !decimalComma && isDigits && len(fraction) == 3 && 1 <= math.Abs(x) && math.Abs(x) < 1000 {
			return 0, errAmbiguousComma
		}
	} else {
		x, err = strconv.ParseFloat(string(field), 64)
	}
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, errNotNumber
	}
	return x, nil
}

// parseDigits parses up to 15 decimal digits, which a float64 holds exactly.
func parseDigits(field []byte) (n int64, ok bool) {
	for _, c := range field {
		if c-'0' > 9 {
			return 0, false
		}
		n = 10*n + int64(c-'0')
	}
	return n, 0 < len(field) && len(field) <= 15
}

// formatFloat returns the shortest text that parses to x.
func formatFloat(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// A boolField is a parsed Boolean field.
type boolField struct {
	value     bool
	isBlank   bool
	isKeyword bool // a word for true or false, which only a Boolean column holds
}

// parseBool accepts the Booleans of programs, and of spreadsheets in the most common languages.
func parseBool(field []byte) (boolField, error) {
	switch string(field) { // these need no case folding
	case "0", "1":
		return boolField{value: field[0] == '1'}, nil
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return boolField{value: len(field) == len("true"), isKeyword: true}, nil
	}
	switch strings.ToLower(string(bytes.TrimSpace(field))) {
	case "":
		return boolField{isBlank: true}, nil
	case "true", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar":
		return boolField{value: true, isKeyword: true}, nil
	case "false", "falsch", "faux", "falso", "onwaar":
		return boolField{isKeyword: true}, nil
	case "yes", "y", "t":
		return boolField{value: true}, nil
	case "no", "n", "f":
		return boolField{}, nil
	}
	if x, err := parseNumber(field, true); err == nil && (x == 0 || x == 1) {
		return boolField{value: x == 1}, nil
	}
	return boolField{}, errNotBool
}

// isMissingMarker reports whether text is what Python, R, SQL or a spreadsheet writes for a missing value.
func isMissingMarker(text string) bool {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "nan", "na", "n/a", "#n/a", "<na>", "none", "null", "nil", "-", "?":
		return true
	}
	return false
}

// isFormula reports whether a spreadsheet would evaluate text, after any leading apostrophes.
func isFormula(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text != "" && strings.ContainsRune("=+-@", rune(text[0]))
}

// EscapeFormula prefixes the text of a CSV field with an apostrophe, if a spreadsheet would evaluate it.
func EscapeFormula(text string) string {
	if isFormula(text) {
		return "'" + text
	}
	return text
}

// unescapeFormula is the inverse of [EscapeFormula].
func unescapeFormula(text string) string {
	if isFormula(text) {
		return strings.TrimPrefix(text, "'")
	}
	return text
}
