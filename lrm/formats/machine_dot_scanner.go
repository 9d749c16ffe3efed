package formats

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"
)

// These limits bound the stack and the memory of gonum's parser, which recurses
// once for each nested subgraph and each edge of a chain.
const (
	maxDOTDepth    = 100             // nested braces
	maxDOTEdges    = 1 << 20         // edges, and transitions of a completed DFA
	maxDOTVertices = 2 * maxDOTEdges // mentions of a node or a subgraph
)

var errTooManyEdges = limitError{"edges", maxDOTEdges}

// A dotOperator joins two nodes or subgraphs in an edge statement.
type dotOperator struct {
	line    int
	isComma bool // it joins a list of nodes, and creates no edge
}

// parseDOT returns gonum's syntax tree of a digraph, and its operators in source order.
func parseDOT(text string) (*ast.Graph, []dotOperator, error) {
	scanner := dotScanner{unread: text, line: 1, output: make([]byte, 0, len(text))}
	if err := scanner.scanAll(); err != nil {
		return nil, nil, addLineNumber(scanner.line, err)
	}
	file, err := dot.ParseBytes(scanner.output)
	if err != nil {
		position, message, _ := strings.Cut(err.Error(), ": error: ") // line:column: error: message
		line, _, _ := strings.Cut(position, ":")
		if lineNumber, parseErr := strconv.Atoi(line); parseErr == nil {
			err = addLineNumber(lineNumber, fmt.Errorf("invalid DOT: %.200s", message))
		}
		return nil, nil, err
	}
	if len(file.Graphs) > 1 {
		return nil, nil, fmt.Errorf("the file has %d graphs, and a machine is one", len(file.Graphs))
	}
	return file.Graphs[0], scanner.operators, nil
}

// A dotScanner prepares text for gonum's parser. It enforces the limits, records
// the line numbers that gonum's syntax tree lacks, and rewrites what gonum does not
// accept: "joined" + "strings", lists of nodes, keywords in mixed case, and
// unquoted names such as q1.a. Every token stays on its line.
type dotScanner struct {
	unread    string
	line      int
	output    []byte
	operators []dotOperator

	depth        int
	vertexCount  int
	inAttributes bool // between [ and ]
	hasHeader    bool // the keyword digraph has been read
}

func (s *dotScanner) scanAll() error {
	for {
		lineBreaks, err := s.skipSpace()
		if err != nil {
			return err
		}
		s.output = append(append(s.output, ' '), strings.Repeat("\n", lineBreaks)...)
		if !s.hasHeader {
			err = s.scanHeaderKeyword()
		} else if s.unread == "" {
			return nil
		} else {
			err = s.scanToken()
		}
		if err != nil {
			return err
		}
	}
}

// consume removes length bytes from the input and returns them.
func (s *dotScanner) consume(length int) string {
	consumed := s.unread[:length]
	s.unread, s.line = s.unread[length:], s.line+strings.Count(consumed, "\n")
	return consumed
}

// skipSpace consumes white space and comments, and returns the number of line breaks in them.
func (s *dotScanner) skipSpace() (lineBreaks int, err error) {
	for firstLine := s.line; ; {
		s.consume(len(s.unread) - len(strings.TrimLeftFunc(s.unread, unicode.IsSpace)))
		switch {
		case strings.HasPrefix(s.unread, "/*"):
			length := strings.Index(s.unread[2:], "*/")
			if length < 0 {
				return 0, errors.New("the comment has no closing */")
			}
			s.consume(length + len("/**/"))
		case strings.HasPrefix(s.unread, "//"), strings.HasPrefix(s.unread, "#"):
			comment, _, _ := strings.Cut(s.unread, "\n")
			s.consume(len(comment))
		default:
			return s.line - firstLine, nil
		}
	}
}

func (s *dotScanner) scanHeaderKeyword() error {
	keyword := strings.ToLower(s.consumeWord())
	switch keyword {
	case "strict", "digraph":
		s.output, s.hasHeader = append(s.output, keyword...), keyword == "digraph"
		return nil
	case "graph":
		return errors.New("the graph is undirected, and a machine must be a digraph")
	}
	return errors.New("not a machine: JSON starts with {, the reward_machines format with a number, and DOT with digraph")
}

func (s *dotScanner) scanToken() error {
	c := s.unread[0]
	if !s.inAttributes && (c == '{' || c == '"' || c == '<' || c != '-' && isDOTWordByte(c)) {
		if s.vertexCount++; s.vertexCount > maxDOTVertices {
			return limitError{"mentions of a node or a subgraph", maxDOTVertices}
		}
	}
	switch {
	case c == '"':
		return s.scanQuotedString()
	case c == '<':
		return s.scanHTMLString()
	case strings.HasPrefix(s.unread, "--"):
		return errors.New("-- is an undirected edge: use ->")
	case strings.HasPrefix(s.unread, "->"), c == ',' && !s.inAttributes:
		return s.scanOperator(c == ',')
	case isDOTWordByte(c):
		s.scanWord()
		return nil
	case c == '[', c == ']':
		s.inAttributes = c == '['
	case c == '}':
		s.depth--
	case c == '{':
		if s.depth++; s.depth > maxDOTDepth {
			return limitError{"nested subgraphs", maxDOTDepth}
		}
	}
	s.output = append(s.output, s.consume(1)...)
	return nil
}

// scanOperator passes a comma to gonum as the undirected edge operator, which a digraph does not use.
func (s *dotScanner) scanOperator(isComma bool) error {
	if s.operators = append(s.operators, dotOperator{s.line, isComma}); len(s.operators) > maxDOTEdges {
		return errTooManyEdges
	}
	if isComma {
		s.consume(len(","))
		s.output = append(s.output, "--"...)
	} else {
		s.output = append(s.output, s.consume(len("->"))...)
	}
	return nil
}

var dotKeywords = []string{"node", "edge", "graph", "digraph", "subgraph", "strict"}

func (s *dotScanner) scanWord() {
	word := s.consumeWord()
	if i := slices.IndexFunc(dotKeywords, func(keyword string) bool { return strings.EqualFold(word, keyword) }); i >= 0 {
		word = dotKeywords[i]
	} else if isASCIIDigit(word[0]) || strings.ContainsAny(word, ".-") {
		word = `"` + word + `"`
	}
	s.output = append(s.output, word...)
}

func isDOTWordByte(c byte) bool {
	return isASCIIAlphanumeric(c) || c >= utf8.RuneSelf || c == '_' || c == '.' || c == '-'
}

func (s *dotScanner) consumeWord() string {
	for i, r := range s.unread {
		rest := s.unread[i:]
		if !isDOTWordByte(rest[0]) || unicode.IsSpace(r) || strings.HasPrefix(rest, "->") || strings.HasPrefix(rest, "--") {
			return s.consume(i)
		}
	}
	return s.consume(len(s.unread))
}

// scanQuotedString copies one quoted string, or several that + joins.
func (s *dotScanner) scanQuotedString() error {
	s.output = append(s.output, '"')
	for {
		end := 1
		for ; end < len(s.unread) && s.unread[end] != '"'; end++ {
			if s.unread[end] == '\\' {
				end++
			}
		}
		if end >= len(s.unread) {
			return errors.New("the string has no closing quote")
		}
		// gonum refuses U+FFFD, which it takes for invalid UTF-8.
		s.output = append(s.output, strings.ReplaceAll(s.consume(end + 1)[1:end], "\uFFFD", "&#65533;")...)

		lineBreaks, err := s.skipSpace()
		if err != nil || !strings.HasPrefix(s.unread, "+") {
			s.output = append(append(s.output, '"'), strings.Repeat("\n", lineBreaks)...)
			return err
		}
		s.consume(len("+"))
		moreLineBreaks, err := s.skipSpace()
		if err != nil || !strings.HasPrefix(s.unread, `"`) {
			return errors.New("expected a quoted string after +")
		}
		s.output = append(s.output, strings.Repeat("\\\n", lineBreaks+moreLineBreaks)...) // line continuations
	}
}

func (s *dotScanner) scanHTMLString() error {
	depth := 0
	for i := range len(s.unread) {
		switch s.unread[i] {
		case '<':
			depth++
		case '>':
			if depth--; depth == 0 {
				s.output = append(s.output, s.consume(i+1)...)
				return nil
			}
		}
	}
	return errors.New("the HTML label has no closing >")
}
