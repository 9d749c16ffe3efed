// Package dataframe is a small table with named columns, to group, sort and plot.
//
//	returns := run.Select().EpisodeTable().Bin("end step", 50_000).GroupBy("end step").Mean("return")
//	p := plots.LineChart(returns)
//
// A [Table] is immutable and lazy: its rows are computed each time that they are read, so a table
// of millions of steps takes no memory. An operation that fails returns a table with no rows,
// whose [Table.Err] says why. Later operations keep that error.
package dataframe
