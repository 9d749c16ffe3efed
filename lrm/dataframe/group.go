package dataframe

import (
	"fmt"
	"math"
	"slices"
)

// maxKeyColumns is the most columns that [Table.GroupBy] accepts.
const maxKeyColumns = 3

// Groups are the rows of a table, partitioned by their values in the key columns. Each method
// returns a table with the key columns and one more, and a row for each group, sorted by key.
type Groups struct {
	table      Table
	keyColumns []string
}

// GroupBy partitions the rows by their values in at most three columns. With none, all rows are one group.
func (t Table) GroupBy(columns ...string) Groups { return Groups{t, slices.Clone(columns)} }

// Count returns the number of rows in each group.
func (g Groups) Count() Table {
	return g.aggregate("count", noColumn, func(s summary) float64 { return s.count })
}

// Percent returns the percentage of all rows that are in each group.
func (g Groups) Percent() Table {
	return g.aggregate("percent", noColumn, func(s summary) float64 { return 100 * s.count / s.tableRowCount })
}

// Sum returns the sum of a column in each group.
func (g Groups) Sum(column string) Table {
	return g.aggregateColumn("total", column, func(s summary) float64 { return s.sum })
}

// Mean returns the mean of a column in each group.
func (g Groups) Mean(column string) Table {
	return g.aggregateColumn("mean", column, func(s summary) float64 { return s.sum / s.count })
}

// Min returns the minimum of a column in each group.
func (g Groups) Min(column string) Table {
	return g.aggregateColumn("min", column, func(s summary) float64 { return s.minimum })
}

// Max returns the maximum of a column in each group.
func (g Groups) Max(column string) Table {
	return g.aggregateColumn("max", column, func(s summary) float64 { return s.maximum })
}

type groupKey [maxKeyColumns]Value

// A summary accumulates one column over the rows of a group.
type summary struct {
	count, sum, minimum, maximum float64
	tableRowCount                float64
}

// noColumn is the column index of a statistic that only counts rows.
const noColumn = -1

func (g Groups) aggregateColumn(statisticName, column string, statistic func(summary) float64) Table {
	index, err := g.table.findNumericColumn(column)
	if err != nil {
		return NewFailed(err)
	}
	return g.aggregate(statisticName+" "+column, index, statistic)
}

// aggregate returns the key columns, and resultColumn with the statistic of the column at valueIndex.
func (g Groups) aggregate(resultColumn string, valueIndex int, statistic func(summary) float64) Table {
	keyIndexes, err := g.table.findColumns(g.keyColumns...)
	if err != nil {
		return NewFailed(err)
	}
	if len(keyIndexes) > maxKeyColumns {
		return NewFailed(fmt.Errorf("GroupBy has %d columns, and the limit is %d", len(keyIndexes), maxKeyColumns))
	}
	summaries, rowCount := g.summarize(keyIndexes, valueIndex)
	rows := make([][]Value, 0, len(summaries))
	for key, s := range summaries {
		s.tableRowCount = float64(rowCount)
		rows = append(rows, append(key[:len(keyIndexes):len(keyIndexes)], Number(statistic(*s))))
	}
	slices.SortFunc(rows, func(a, b []Value) int { return slices.CompareFunc(a, b, Value.Compare) })
	return New(g.table.Title, slices.Concat(g.keyColumns, []string{resultColumn}), slices.Values(rows))
}

func (g Groups) summarize(keyIndexes []int, valueIndex int) (summaries map[groupKey]*summary, rowCount int) {
	summaries = map[groupKey]*summary{}
	var key groupKey
	var current *summary // of key; consecutive rows often have the same one
	for row := range g.table.Rows() {
		for i, index := range keyIndexes {
			if key[i] != row[index] {
				key[i], current = row[index], nil
			}
		}
		if current == nil {
			if current = summaries[key]; current == nil {
				current = &summary{minimum: math.Inf(1), maximum: math.Inf(-1)}
				summaries[key] = current
			}
		}
		rowCount++
		if current.count++; valueIndex != noColumn {
			x := row[valueIndex].Number
			current.sum, current.minimum, current.maximum = current.sum+x, min(current.minimum, x), max(current.maximum, x)
		}
	}
	return summaries, rowCount
}
