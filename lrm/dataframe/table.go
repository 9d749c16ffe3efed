package dataframe

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
)

// A Table has named columns and a sequence of rows. The zero Table has neither.
type Table struct {
	Title   string // what the rows are; plots use it
	columns []string
	rows    iter.Seq[[]Value]
	err     error
}

// New returns a table whose rows have one value for each of columns.
// The sequence may reuse its slice, and must yield the same rows each time that it is read.
func New(title string, columns []string, rows iter.Seq[[]Value]) Table {
	return Table{Title: title, columns: slices.Clone(columns), rows: rows}
}

// NewFailed returns a table with no rows, whose [Table.Err] is err.
func NewFailed(err error) Table { return Table{err: err} }

// Err returns the first error of the operations that produced t.
func (t Table) Err() error { return t.err }

// Columns returns the names of the columns.
func (t Table) Columns() []string { return slices.Clone(t.columns) }

// Rows yields each row. The slice is valid only until the next one.
func (t Table) Rows() iter.Seq[[]Value] {
	if t.rows == nil {
		return func(func([]Value) bool) {}
	}
	return t.rows
}

// findColumns returns the index of each of names, or t's error.
func (t Table) findColumns(names ...string) ([]int, error) {
	indexes := make([]int, len(names))
	for i, name := range names {
		if indexes[i] = slices.Index(t.columns, name); indexes[i] < 0 {
			return nil, cmp.Or(t.err, fmt.Errorf("there is no column %q: the columns are %s", name, strings.Join(t.columns, ", ")))
		}
	}
	return indexes, t.err
}

// findNumericColumn returns the index of the named column, unless its first value is text.
func (t Table) findNumericColumn(name string) (int, error) {
	indexes, err := t.findColumns(name)
	if err != nil {
		return 0, err
	}
	for row := range t.Head(1).Rows() {
		if value := row[indexes[0]]; value.IsText() {
			return 0, fmt.Errorf("the column %q holds text such as %q: expected numbers", name, value.Text)
		}
	}
	return indexes[0], nil
}

// mapRows returns a table with the given columns. fill computes each of its rows from a row of t.
func (t Table) mapRows(columns []string, fill func(target, source []Value)) Table {
	return New(t.Title, columns, func(yield func([]Value) bool) {
		target := make([]Value, len(columns))
		for source := range t.Rows() {
			if fill(target, source); !yield(target) {
				return
			}
		}
	})
}

// Select returns the named columns, in the given order.
func (t Table) Select(columns ...string) Table {
	indexes, err := t.findColumns(columns...)
	if err != nil {
		return NewFailed(err)
	}
	return t.mapRows(columns, func(target, source []Value) {
		for i, index := range indexes {
			target[i] = source[index]
		}
	})
}

// Bin rounds each number of a column up to a multiple of width. As on a learning curve, a bin is named by its last step.
func (t Table) Bin(column string, width float64) Table {
	index, err := t.findNumericColumn(column)
	if err != nil {
		return NewFailed(err)
	}
	if !(width > 0) || math.IsInf(width, 0) {
		return NewFailed(fmt.Errorf("the bin width is %v: expected a positive number", width))
	}
	return t.mapRows(t.columns, func(target, source []Value) {
		const tolerance = 1e-9 // 2.1 / 0.3 is just over 7
		copy(target, source)
		target[index].Number = math.Ceil(source[index].Number/width-tolerance)*width + 0 // adding 0 turns -0 into 0
	})
}

// Head returns the first rowCount rows.
func (t Table) Head(rowCount int) Table {
	rows := t.Rows()
	t.rows = func(yield func([]Value) bool) {
		remaining := rowCount
		if remaining <= 0 {
			return
		}
		for row := range rows {
			if remaining--; !yield(row) || remaining == 0 {
				return
			}
		}
	}
	return t
}

// SortBy sorts the rows by a column, in ascending order. Equal rows keep their order. It holds all rows in memory.
func (t Table) SortBy(column string) Table { return t.sortRows(column, 1) }

// SortDescendingBy is [Table.SortBy] in descending order.
func (t Table) SortDescendingBy(column string) Table { return t.sortRows(column, -1) }

func (t Table) sortRows(column string, sign int) Table {
	indexes, err := t.findColumns(column)
	if err != nil {
		return NewFailed(err)
	}
	var rows [][]Value
	for row := range t.Rows() {
		rows = append(rows, slices.Clone(row))
	}
	slices.SortStableFunc(rows, func(a, b []Value) int { return sign * a[indexes[0]].Compare(b[indexes[0]]) })
	return New(t.Title, t.columns, slices.Values(rows))
}

// Concat returns the rows of all tables, which must have the same columns. It adds a first
// column with the name keyColumn, which holds each table's key. Keys are in ascending order.
func Concat(keyColumn string, tables map[string]Table) Table {
	keys := slices.Sorted(maps.Keys(tables))
	if len(keys) == 0 {
		return NewFailed(errors.New("there are no tables to concatenate"))
	}
	first, parts := tables[keys[0]], make([]Table, len(keys))
	columns := append([]string{keyColumn}, first.columns...)
	for i, key := range keys {
		table, keyValue := tables[key], Value{Text: cmp.Or(key, `""`)}
		if table.err != nil {
			return NewFailed(fmt.Errorf("%s: %w", key, table.err))
		}
		if !slices.Equal(table.columns, first.columns) {
			return NewFailed(fmt.Errorf("%s has the columns %q, but %s has %q", keys[0], first.columns, key, table.columns))
		}
		if table.Title != first.Title {
			first.Title = ""
		}
		parts[i] = table.mapRows(columns, func(target, source []Value) {
			target[0] = keyValue
			copy(target[1:], source)
		})
	}
	return New(first.Title, columns, func(yield func([]Value) bool) {
		for _, part := range parts {
			for row := range part.Rows() {
				if !yield(row) {
					return
				}
			}
		}
	})
}
