package main

import (
	"context"
	"flag"
	"io"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
)

// stdioPath is the path that means standard input and output.
const stdioPath = "-"

func defineFormatFlag(flags *flag.FlagSet, format *formats.Format, name, usage string) {
	flags.Func(name, usage, func(text string) (err error) {
		*format, err = formats.ParseFormat(text)
		return err
	})
}

// cancellableStdin returns standard input as a reader that fails when ctx is cancelled, even during a blocked Read.
func (c console) cancellableStdin(ctx context.Context) io.Reader {
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(context.Canceled) })
	go func() {
		_, err := io.Copy(w, c.stdin)
		w.CloseWithError(err)
	}()
	return r
}

// readMachine reads a machine from a file or standard input.
func (c console) readMachine(ctx context.Context, path string) (lrm.Automaton, error) {
	if path == stdioPath {
		return formats.DecodeMachine(c.cancellableStdin(ctx), "standard input")
	}
	return formats.ReadMachine(path)
}

// writeOutput writes atomically to a file, or to standard output.
func (c console) writeOutput(path string, write func(io.Writer) error) error {
	if path == stdioPath {
		return write(c.stdout)
	}
	return formats.WriteFile(path, write)
}
