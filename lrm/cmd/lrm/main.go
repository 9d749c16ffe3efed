// Command lrm learns reward machines from traces and trains agents on them.
// Run "lrm help" for its commands.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// commands are in the order of a typical workflow, which the help follows.
var commands = []command{
	collectCommand,
	learnCommand,
	scoreCommand,
	drawCommand,
	plotCommand,
	convertCommand,
	trainCommand,
	evaluateCommand,
	sweepCommand,
	runsCommand,
}

func main() {
	// The first signal cancels ctx. That restores the default handler, so a second signal kills the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], console{os.Stdin, os.Stdout, os.Stderr}))
}

// The exit statuses.
const (
	exitSuccess     = 0
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// run executes the command that args name, and returns the exit status.
func run(ctx context.Context, args []string, c console) int {
	if len(args) == 0 {
		printOverview(c.stderr)
		return exitUsage
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		if len(args) == 1 {
			printOverview(c.stdout)
			return exitSuccess
		}
		args = []string{args[1], "-h"}
	}
	i := slices.IndexFunc(commands, func(cmd command) bool { return cmd.name == args[0] })
	if i < 0 {
		fmt.Fprintf(c.stderr, "lrm: unknown command %q\n\n", args[0])
		printOverview(c.stderr)
		return exitUsage
	}
	cmd := commands[i]
	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	runCommand := cmd.defineFlags(flags)
	operands, err := parseArgs(flags, args[1:])
	if errors.Is(err, flag.ErrHelp) {
		cmd.printHelp(c.stdout, flags)
		return exitSuccess
	}
	if err == nil {
		err = cmd.checkOperands(operands)
	}
	if err == nil {
		err = runCommand(ctx, c, operands)
	}
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(c.stderr, "lrm %s: %v\nRun \"lrm help %[1]s\" for its flags and examples.\n", cmd.name, err)
		return exitUsage
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		fmt.Fprintf(c.stderr, "lrm %s: %v\n", cmd.name, err)
		return exitFailure
	}
	if ctx.Err() != nil {
		fmt.Fprintf(c.stderr, "lrm %s: interrupted\n", cmd.name)
		return exitInterrupted
	}
	return exitSuccess
}

func printOverview(w io.Writer) {
	fmt.Fprint(w, "lrm learns reward machines from traces and trains agents on them.\n\nUsage: lrm COMMAND [flags] [FILE...]\n\n")
	for _, cmd := range commands {
		summary, _, _ := strings.Cut(cmd.description, "\n")
		fmt.Fprintf(w, "  %-9s %s\n", cmd.name, summary)
	}
	fmt.Fprint(w, "\nRun \"lrm help COMMAND\" for its flags and examples. A FILE of - is standard input or output.\n")
}
