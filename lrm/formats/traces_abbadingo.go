package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// An abbadingoHeader is the first line of an Abbadingo or PAutomaC file.
type abbadingoHeader struct {
	traceCount, alphabetSize int64
	hasAttributes            bool // FlexFringe's declarations follow a number, as in 2:d/gap or 2:0
}

func parseAbbadingoHeader(line []byte) (header abbadingoHeader, ok bool) {
	words := bytes.Fields(line)
	if len(words) != 2 {
		return header, false
	}
	for i, number := range []*int64{&header.traceCount, &header.alphabetSize} {
		digits, _, hasAttributes := bytes.Cut(words[i], []byte(":"))
		if *number, ok = parseDigits(digits); !ok {
			return header, false
		}
		header.hasAttributes = header.hasAttributes || hasAttributes
	}
	return header, true
}

// detectAbbadingoDialect returns Abbadingo if more lines of sample have their length as
// the second word, and PAutomaC if more have it as the first. The file's name breaks a tie.
func detectAbbadingoDialect(sample *lineReader, name string) (Format, error) {
	var matchCounts [2]int // indexed by the position of the length
	for line, err := sample.readLine(MaxTraceLine); err == nil; line, err = sample.readLine(MaxTraceLine) {
		words := bytes.Fields(line)
		for i, word := range words[:min(len(words), len(matchCounts))] {
			if length, ok := parseDigits(trimAttributes(word)); ok && length == int64(len(words)-1-i) {
				matchCounts[i]++
			}
		}
	}
	format, _ := FormatOf(name)
	switch {
	case matchCounts[0] > matchCounts[1]:
		return PAutomaC, nil
	case matchCounts[0] < matchCounts[1] || format == Abbadingo:
		return Abbadingo, nil
	case strings.Contains(strings.ToLower(filepath.Base(name)), ".pautomac"): // or, in the competition, 1.pautomac.train
		return PAutomaC, nil
	case matchCounts[0] == 0:
		return Abbadingo, nil
	}
	return "", errors.New("each line may start with a class or with a length: give -from abbadingo or -from pautomac")
}

// An abbadingoParser parses the lines of an Abbadingo or PAutomaC file.
type abbadingoParser struct {
	*traceBuilder
	header     abbadingoHeader
	headerLine int
	hasClass   bool
	symbols    *internTable[lrm.Label]
	classes    *internTable[string]
	// FlexFringe's symbols may have the suffixes :attributes and /data, but other files' symbols
	// may contain those characters. Only the header can tell which.
	hasSuffixes, trimsSuffixes bool
}

func readAbbadingo(lines *lineReader, format Format, builder *traceBuilder) error {
	p := &abbadingoParser{traceBuilder: builder, hasClass: format == Abbadingo}
	p.resetSymbols()
	p.classes = newInternTable(errTooManyClasses, decodeSymbol)
	p.classes.maxKeyBytes = maxSymbolBytes
	if err := lines.forEachLine(MaxTraceLine, p.parseLine); err != nil {
		return err
	}
	var err error
	switch symbolCount := int64(len(p.symbols.entries)); {
	case p.header.traceCount != int64(len(p.traces)):
		err = fmt.Errorf("the header declares %d traces, but the file has %d", p.header.traceCount, len(p.traces))
	case p.trimsSuffixes && !p.header.hasAttributes && symbolCount > p.header.alphabetSize:
		err = fmt.Errorf("the alphabet size %d is too small: set it to %d if the text after : or / is FlexFringe's attributes or data, "+
			"or to the number of distinct symbols if it is part of them", p.header.alphabetSize, symbolCount)
	default:
		return nil
	}
	return addLineNumber(p.headerLine, err)
}

func (p *abbadingoParser) resetSymbols() {
	p.symbols = newInternTable(errTooManyLabels, func(symbol string) (lrm.Label, error) {
		p.hasSuffixes = p.hasSuffixes || len(trimAttributes([]byte(symbol))) < len(symbol)
		text, err := decodeSymbol(symbol)
		return lrm.NewLabel(text), err
	})
	p.symbols.maxKeyBytes = maxSymbolBytes
}

func (p *abbadingoParser) parseLine(line int, text []byte) (err error) {
	if p.headerLine == 0 {
		header, ok := parseAbbadingoHeader(text)
		if !ok {
			return errors.New("an Abbadingo file starts with the number of traces and the alphabet size")
		}
		p.header, p.headerLine, p.trimsSuffixes = header, line, header.hasAttributes
		return nil
	}
	if err := p.startTrace(line); err != nil {
		return err
	}
	needsClass, length := p.hasClass, []byte(nil)
	for word := range bytes.FieldsSeq(text) {
		switch {
		case needsClass:
			p.current.class, err = p.classes.intern(word)
			needsClass = false
		case length == nil:
			length = trimAttributes(word)
		default:
			err = p.addSymbol(word)
		}
		if err == nil {
			continue
		}
		if !errors.Is(err, errNotUTF8) {
			return err
		}
		p.markInvalid(p.current, line, "", err.Error(), word)
		return nil
	}
	if n, ok := parseDigits(length); !ok || n != int64(len(p.pending.steps)) {
		p.markInvalid(p.current, line, "", "the stated length is not the number of symbols", text)
	}
	return nil
}

func (p *abbadingoParser) addSymbol(symbol []byte) error {
	if p.trimsSuffixes {
		symbol = trimAttributes(symbol)
	}
	label, err := p.symbols.intern(symbol)
	if err == nil {
		err = p.addStep(lrm.Step{Label: label, Action: lrm.NoAction})
	}
	if err == nil && p.hasSuffixes && !p.trimsSuffixes && int64(len(p.symbols.entries)) > p.header.alphabetSize {
		err = p.startTrimmingSuffixes()
	}
	return err
}

// startTrimmingSuffixes trims the symbols that were read so far, and all later ones.
func (p *abbadingoParser) startTrimmingSuffixes() (err error) {
	untrimmed, replacements := p.symbols, map[lrm.Label]lrm.Label{}
	p.resetSymbols()
	for symbol, e := range untrimmed.entries {
		if replacements[e.value], err = p.symbols.intern(trimAttributes([]byte(symbol))); err != nil {
			return err
		}
	}
	p.replaceLabels(replacements)
	p.trimsSuffixes = true
	return nil
}

func writeAbbadingo(w io.Writer, traces *lrm.Traces, format Format) error {
	symbols := map[lrm.Label]string{}
	for _, label := range traces.Labels() {
		symbols[label] = encodeSymbol(cmp.Or(label.Text(), " "))
	}
	if _, err := fmt.Fprintln(w, len(traces.List), len(symbols)); err != nil {
		return err
	}
	var line []byte
	for i, trace := range traces.List {
		if line = line[:0]; format == Abbadingo {
			line = append(append(line, encodeSymbol(cmp.Or(trace.Class, defaultClass))...), ' ')
		}
		line = strconv.AppendInt(line, int64(len(trace.Steps)), 10)
		for _, step := range trace.Steps {
			line = append(append(line, ' '), symbols[step.Label]...)
		}
		if len(line) > MaxTraceLine {
			return fmt.Errorf("trace %d: %w", i, limitError{"bytes in a line", MaxTraceLine})
		}
		if _, err := w.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}
