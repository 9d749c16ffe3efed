package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
)

// A traceReader reads traces with the options that its flags set.
type traceReader struct{ formats.Reader }

// defineTraceFlags defines the flags of every command that reads traces.
func defineTraceFlags(flags *flag.FlagSet) *traceReader {
	r := new(traceReader)
	defineFormatFlag(flags, &r.Format, "from", "the `format` of the input (default: detected from its content)")
	defineColumnFlag := func(name *string, role, usage string) {
		flags.StringVar(name, role+"-column", "", "the `column` "+usage)
	}
	defineColumnFlag(&r.Columns.Trace, "trace", "of the trace's name (default trace, episode, episode_id or case_id; - for none)")
	defineColumnFlag(&r.Columns.Label, "label", "of the label (default label, event or events)")
	defineColumnFlag(&r.Columns.Action, "action", "of the action (default action; - for none)")
	defineColumnFlag(&r.Columns.Reward, "reward", "of the reward (default reward; - for none)")
	defineColumnFlag(&r.Columns.Done, "done", "that marks a terminal state (default terminated or done; - for none)")
	defineColumnFlag(&r.Columns.Truncated, "truncated", "that marks where a trace was cut off (default truncated; - for none)")
	defineColumnFlag(&r.Columns.Class, "class", "of the trace's class (default trace_class; - for none)")
	defineColumnFlag(&r.Columns.Step, "step", "of the order within a trace (default step; - for none)")
	defineColumnFlag(&r.Columns.Time, "time", "of the timestamp that orders a trace")
	defineColumnFlag(&r.Columns.X, "x", "of the position's x (default x)")
	defineColumnFlag(&r.Columns.Y, "y", "of the position's y (default y)")
	flags.Func("proposition-columns", "the Boolean `columns` that form the label, separated by commas", func(list string) error {
		r.Columns.Propositions = strings.Split(list, ",")
		return nil
	})
	flags.Func("observation-columns", "the `columns` that form the observation, separated by commas (default obs or observation, with or without a number; - for none)", func(list string) error {
		r.Columns.Observations = strings.Split(list, ",")
		return nil
	})
	flags.StringVar((*string)(&r.LabelSyntax), "label-syntax", "",
		"the `syntax` of the label column: set (propositions separated by spaces) or name (one event name, kept whole)")
	flags.BoolVar(&r.ActionsFollow, "actions-follow", false, "a row's action and reward follow its label, and lead to the next row")
	flags.BoolVar(&r.ActionsLead, "actions-lead", false, "a row's action and reward led to it, although first rows hold actions")
	flags.BoolVar(&r.ClassRewards, "class-rewards", false, "end each trace with a step whose reward is the trace's class")
	flags.BoolVar(&r.DropBad, "drop-bad", false, "omit the traces that have bad rows, and list them")
	flags.BoolVar(&r.DecimalComma, "decimal-comma", false, "read 1,234 as 1.234")
	flags.StringVar(&r.TimeLayout, "time-layout", "", "how the file would write 2006-01-02 15:04:05, such as the `layout` \"02/01/2006 15:04\"")
	flags.StringVar(&r.Encoding, "encoding", "", "the `name` of the text's encoding, such as windows-1252 (default UTF-8)")
	return r
}

// readTraces reads a file or standard input, and reports on standard error how it was read.
func (r *traceReader) readTraces(ctx context.Context, c console, path string) (*lrm.Traces, error) {
	var log *formats.Log
	var err error
	if path == stdioPath {
		log, err = r.Read(ctx, c.cancellableStdin(ctx), "standard input")
	} else {
		log, err = r.ReadFile(ctx, path)
	}
	if badRows, ok := errors.AsType[*formats.BadRows](err); ok && badRows.Droppable {
		return nil, fmt.Errorf("%w\n-drop-bad would leave out %s", err, badRows.Summary())
	}
	if err != nil {
		return nil, err
	}
	printColumnRoles(c.stderr, log)
	if log.Dropped != nil {
		fmt.Fprintf(c.stderr, "%v\nleft out %s\n", log.Dropped, log.Dropped.Summary())
	}
	return log.Traces, nil
}

// printColumnRoles lists the columns of a table by role, and then the first 20 that have none.
func printColumnRoles(w io.Writer, log *formats.Log) {
	var descriptions, propositions, observations []string
	for _, column := range log.Roles {
		switch column.Role {
		case formats.PropositionRole:
			propositions = append(propositions, column.Column)
		case formats.ObservationRole:
			observations = append(observations, column.Column)
		default:
			descriptions = append(descriptions, fmt.Sprintf("%s %.40q", column.Role, column.Column))
		}
	}
	if propositions != nil {
		descriptions = append(descriptions, fmt.Sprintf("propositions %.40q", propositions))
	}
	if observations != nil {
		descriptions = append(descriptions, fmt.Sprintf("observation %.40q with %d entries", observations[:min(len(observations), 20)], log.Traces.EntryCount()))
	}
	if descriptions != nil {
		fmt.Fprintln(w, "columns:", strings.Join(descriptions, ", "))
	}
	if len(log.Ignored) > 0 {
		fmt.Fprintf(w, "ignored the columns %.40q\n", log.Ignored[:min(len(log.Ignored), 20)])
	}
}

// readAlphabet returns the labels in a file of traces, or nil if path is empty.
func (r *traceReader) readAlphabet(ctx context.Context, c console, path string) ([]lrm.Label, error) {
	if path == "" {
		return nil, nil
	}
	traces, err := r.readTraces(ctx, c, path)
	if err != nil {
		return nil, err
	}
	return traces.Labels(), nil
}
