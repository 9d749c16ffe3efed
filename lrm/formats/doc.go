// Package formats reads and writes traces and machines.
//
// Traces come as a table with one row for each step (CSV, TSV or JSON) or
// in the Abbadingo format. [ReadTraces] reads a file whose columns have the
// default names, and a [Reader] any other. Machines come as JSON, in the text
// format of the reward_machines tool, or as a Mealy machine in DOT; see
// [ReadMachine]. Any file may be gzipped.
//
// Readers detect the format from the content, and writers from the file's extension.
// A failed write leaves an existing file unchanged.
package formats
