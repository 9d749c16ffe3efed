//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"
)

func printRow(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }

func computeMedian(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// formatMedianAndRange returns "median (min-max)", with each number formatted by verb.
func formatMedianAndRange(values []float64, verb string) string {
	return fmt.Sprintf(verb+" ("+verb+"-"+verb+")", computeMedian(values), slices.Min(values), slices.Max(values))
}

// formatPassCount returns "k of n", where k of the n values are at least threshold.
func formatPassCount(values []float64, threshold float64) string {
	passed := slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return value < threshold })
	return fmt.Sprintf("%d of %d", len(passed), len(values))
}
