// Package diagram draws reward machines as gonum plots.
//
//	p := diagram.Machine(m, traces.Labels()...)
//	err := plots.Save(p, "machine.svg")
//
// States are arranged in columns by their distance from the initial state. A
// state and its outgoing edges have the colour that the state has in other plots.
// An edge is taken when any line of its caption holds. A line is a formula, or a
// whole label in braces, followed by its reward unless that is 0. Self-loops
// with no reward are omitted. If a state's edges are numbered, it takes the first
// that holds. An edge on which a table's episodes end leads to a node marked "end".
//
// A machine of more than 12 states is wrapped into rows if it is wide. An edge between
// rows, or one that would cross many others, is a line of text that ends in its target: "key → u7".
//
// The package computes the layout itself, and needs no external program.
package diagram
