package dataframe

import (
	"io"
	"strings"
	"text/tabwriter"
)

// MaxDisplayRows is the most rows that [Table.Preview] returns.
const MaxDisplayRows = 30

// Preview returns the first [MaxDisplayRows] rows as text. If there are more, it adds a row of ellipses.
func (t Table) Preview() (rows [][]string) {
	for row := range t.Head(MaxDisplayRows + 1).Rows() {
		texts := make([]string, len(row))
		for i, value := range row {
			if texts[i] = value.String(); len(rows) == MaxDisplayRows {
				texts[i] = "…"
			}
		}
		rows = append(rows, texts)
	}
	return rows
}

// String returns the column names and the [Table.Preview] in aligned columns, or else the error.
func (t Table) String() string {
	if t.err != nil {
		return "error: " + t.err.Error()
	}
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{t.columns}, t.Preview()...) {
		_, _ = io.WriteString(aligned, strings.Join(row, "\t")+"\n") // a Builder cannot fail
	}
	_ = aligned.Flush()
	return strings.TrimSuffix(text.String(), "\n")
}
