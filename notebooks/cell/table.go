package cell

import (
	"fmt"
	"html"
	"strconv"
	"strings"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/lrm-go/rewardmachines/lrm/dataframe"
)

// A Table is an HTML table that is built row by row.
type Table struct{ rows strings.Builder }

// NewTable returns a table with the given column headings.
func NewTable(headings ...string) *Table {
	t := new(Table)
	t.appendRow("th", headings)
	return t
}

// Row appends a row. A float64 is written with two decimal places, and any other value as by [fmt.Print].
func (t *Table) Row(values ...any) {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
		if x, ok := value.(float64); ok {
			texts[i] = strconv.FormatFloat(x, 'f', 2, 64)
		}
	}
	t.appendRow("td", texts)
}

func (t *Table) appendRow(cellTag string, texts []string) {
	t.rows.WriteString("<tr>")
	for _, text := range texts {
		fmt.Fprintf(&t.rows, `<%s style="text-align:left">%s</%[1]s>`, cellTag, html.EscapeString(text))
	}
	t.rows.WriteString("</tr>\n")
}

// HTML returns the table's markup. Its classes stop MathJax from reading $ as the start of a formula.
func (t *Table) HTML() string {
	return `<table class="tex2jax_ignore mathjax_ignore" style="margin-left:0">` + "\n" + t.rows.String() + "</table>"
}

// ShowTable displays the first [dataframe.MaxDisplayRows] rows of a table, or ends the cell if it has an error.
func ShowTable(table dataframe.Table) {
	Check(table.Err())
	markup := newTextTable(table.Columns(), table.Preview()).HTML()
	display("", mimeBundle{protocol.MIMETextHTML: markup, protocol.MIMETextPlain: table.String()})
	gonbui.Sync()
}

func newTextTable(headings []string, rows [][]string) *Table {
	table := NewTable(headings...)
	for _, row := range rows {
		table.appendRow("td", row)
	}
	return table
}

// Show displays the table.
func (t *Table) Show() { showHTML(t.HTML()) }
