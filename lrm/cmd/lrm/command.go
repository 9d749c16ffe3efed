package main

import (
	"context"
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
)

// A command is a subcommand of lrm.
type command struct {
	name        string
	operands    string // their names, separated by spaces; [OPTIONAL] ones come last
	description string // the first line is the summary
	examples    []string
	// defineFlags declares the flags, and returns the function to call once they are parsed.
	defineFlags func(flags *flag.FlagSet) runFunc
}

// A runFunc executes a command. The number of operands has been checked.
type runFunc func(ctx context.Context, c console, operands []string) error

// A console holds the standard streams. Results go to stdout, and progress to stderr.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

// printJSON writes result to standard output as one line.
func (c console) printJSON[T any](result T) error {
	text, err := json.Marshal(result, json.Deterministic(true))
	if err == nil {
		_, err = fmt.Fprintf(c.stdout, "%s\n", text)
	}
	return err
}

// A usageError is an error in the command line.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// parseArgs accepts flags before, between and after the operands.
func parseArgs(flags *flag.FlagSet, args []string) (operands []string, err error) {
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, usageError{err}
		}
		rest := flags.Args()
		if parsedCount := len(args) - len(rest); len(rest) == 0 || parsedCount > 0 && args[parsedCount-1] == "--" {
			return append(operands, rest...), nil
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
}

// isFlagSet reports whether the command line contains the named flag.
func isFlagSet(flags *flag.FlagSet, name string) (found bool) {
	flags.Visit(func(f *flag.Flag) { found = found || f.Name == name })
	return found
}

// checkOperands returns a usage error if there are too many operands or too few.
func (cmd command) checkOperands(operands []string) error {
	names := strings.Fields(cmd.operands)
	if len(operands) > len(names) && !strings.HasSuffix(cmd.operands, "...]") {
		return usageErrorf("unexpected argument %q", operands[len(names)])
	}
	if missing := names[min(len(operands), len(names)):]; len(missing) > 0 && !strings.HasPrefix(missing[0], "[") {
		return usageErrorf("%s is missing", missing[0])
	}
	return nil
}

func (cmd command) printHelp(w io.Writer, flags *flag.FlagSet) {
	fmt.Fprintf(w, "%s\n\n%s\n\nExamples:\n", strings.TrimSpace("Usage: lrm "+cmd.name+" [flags] "+cmd.operands), cmd.description)
	for _, example := range cmd.examples {
		fmt.Fprintln(w, " ", example)
	}
	fmt.Fprint(w, "\nFlags:\n")
	flags.SetOutput(w)
	flags.PrintDefaults()
}
