package formats

import (
	"fmt"
	"slices"
	"strings"
)

// BadRows reports the rows of a file that could not be read, by cause.
type BadRows struct {
	File      string
	Causes    []Cause
	Traces    []string // the names of the traces that contain a bad row
	StepCount int      // the steps in those traces
	// Droppable reports whether [Reader.DropBad] can read the file: every bad
	// row belongs to a known trace, and some trace has no bad row.
	Droppable bool
}

// A Cause is one problem, with the rows that have it.
type Cause struct {
	Column   string // "" if the problem concerns the whole row
	Problem  string
	RowCount int
	Examples []Example // the first five rows
}

// An Example is the line of a bad row, with the invalid value.
type Example struct {
	Line  int
	Value string
}

const maxExamples = 5

// addRow records a bad row under its cause.
func (b *BadRows) addRow(line int, column, problem string, value []byte) {
	i := slices.IndexFunc(b.Causes, func(c Cause) bool { return c.Column == column && c.Problem == problem })
	if i < 0 {
		i, b.Causes = len(b.Causes), append(b.Causes, Cause{Column: column, Problem: problem})
	}
	b.Causes[i].addRow(line, value)
}

func (c *Cause) addRow(line int, value []byte) {
	if c.RowCount++; c.RowCount <= maxExamples {
		c.Examples = append(c.Examples, Example{line, string(value[:min(len(value), 60)])})
	}
}

// Error returns one line for each cause.
func (b *BadRows) Error() string {
	lines := make([]string, len(b.Causes))
	for i, cause := range b.Causes {
		lines[i] = b.File + ": " + cause.String()
	}
	return strings.Join(lines, "\n")
}

// Summary lists the traces that contain a bad row.
func (b *BadRows) Summary() string {
	names := fmt.Sprintf("%q", b.Traces[:min(len(b.Traces), maxExamples)])
	if len(b.Traces) > maxExamples {
		names = strings.TrimSuffix(names, "]") + " …]"
	}
	return fmt.Sprintf("%d of its traces, with %d steps: %s", len(b.Traces), b.StepCount, names)
}

// String names the line, the column and the value of the first bad row, and the lines of the next.
func (c Cause) String() string {
	var text strings.Builder
	for i, example := range c.Examples {
		switch {
		case i > 0:
			fmt.Fprintf(&text, "; also line %d", example.Line)
		case c.Column != "":
			fmt.Fprintf(&text, "line %d: column %q: %s", example.Line, c.Column, c.Problem)
		default:
			fmt.Fprintf(&text, "line %d: %s", example.Line, c.Problem)
		}
		if example.Value != "" {
			fmt.Fprintf(&text, ": %q", example.Value)
		}
	}
	if remaining := c.RowCount - len(c.Examples); remaining > 0 {
		fmt.Fprintf(&text, "; and %d more", remaining)
	}
	return text.String()
}
