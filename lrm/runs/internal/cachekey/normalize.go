package cachekey

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// normalizeGoFile is normalizeGo for a whole file. It returns a file that uses
// cgo unchanged, since its comments hold C code.
func normalizeGoFile(source []byte) []byte {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ImportsOnly|parser.SkipObjectResolution)
	if err != nil || slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }) {
		return source
	}
	return normalizeGo(source)
}

// normalizeGo returns the tokens and compiler directives of Go source, one on
// each line. The result does not depend on other comments, or on formatting.
func normalizeGo(source []byte) []byte {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, scanner.ScanComments)
	normalized, previous := make([]byte, 0, len(source)), token.ILLEGAL
	for {
		_, tok, text := s.Scan()
		switch {
		case tok == token.EOF:
			return normalized
		case tok == token.COMMENT && !isDirective(text):
			continue
		case tok == token.SEMICOLON:
			text = ";" // and not the newline that implied it
		case (tok == token.RBRACE || tok == token.RPAREN) && (previous == token.SEMICOLON || previous == token.COMMA):
			normalized = normalized[:len(normalized)-len(";\n")] // a line break before the bracket requires this separator
		}
		normalized, previous = append(append(normalized, cmp.Or(text, tok.String())...), '\n'), tok
	}
}

// isDirective reports whether a comment affects compilation, as //go:build and //go:embed do.
func isDirective(comment string) bool {
	return strings.HasPrefix(comment, "//go:") && !strings.HasPrefix(comment, "//go:generate")
}

// normalizeGoMod returns a go.mod file without its comments and formatting.
func normalizeGoMod(source []byte) (normalized []byte) {
	for line := range bytes.Lines(source) {
		line, _, _ = bytes.Cut(line, []byte("//"))
		if words := bytes.Fields(line); len(words) > 0 {
			normalized = append(append(normalized, bytes.Join(words, []byte(" "))...), '\n')
		}
	}
	return normalized
}
