package formats

import (
	"cmp"
	"encoding/csv"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// WriteTraces writes traces to a file, in the format that the extension of path selects.
func WriteTraces(path string, traces *lrm.Traces) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	return WriteFile(path, func(w io.Writer) error { return EncodeTraces(w, traces, format) })
}

// EncodeTraces writes traces to a stream. A table has no row for an empty
// trace, and the Abbadingo format holds only labels and classes.
func EncodeTraces(w io.Writer, traces *lrm.Traces, format Format) error {
	return writeBuffered(w, func(w io.Writer) error {
		switch format {
		case CSV, TSV:
			return writeCSV(w, traces, format, nil)
		case JSONLines:
			return writeJSONLines(w, traces)
		case Abbadingo, PAutomaC:
			return writeAbbadingo(w, traces, format)
		}
		return fmt.Errorf("traces cannot be written as %s", format)
	})
}

// EncodeTrajectories writes traces as CSV with one more column, the machine's
// state: states[i][t] for step t of trace i, and nothing where there is none.
func EncodeTrajectories(w io.Writer, traces *lrm.Traces, states [][]int) error {
	if len(states) != len(traces.List) {
		return fmt.Errorf("there are %d traces, but states for %d", len(traces.List), len(states))
	}
	return writeCSV(w, traces, CSV, states)
}

// getTraceNames returns the traces' names if they are distinct and not empty, and otherwise their indices.
func getTraceNames(traces *lrm.Traces) []string {
	names, isUsed := make([]string, len(traces.List)), map[string]bool{"": true}
	for i, trace := range traces.List {
		if names[i] = strings.TrimSpace(trace.Name); isUsed[names[i]] {
			for i := range names {
				names[i] = strconv.Itoa(i)
			}
			break
		}
		isUsed[names[i]] = true
	}
	return names
}

func getActionName(traces *lrm.Traces, action int) string {
	switch {
	case action == lrm.NoAction:
		return ""
	case 0 <= action && action < len(traces.Actions):
		return traces.Actions[action]
	}
	return strconv.Itoa(action)
}

// hasPositions reports whether every step has a position.
func hasPositions(traces *lrm.Traces) bool {
	return traces.Len() > 0 && !slices.ContainsFunc(traces.List, func(t lrm.Trace) bool { return len(t.Positions) != len(t.Steps) })
}

// writerColumns are the first columns of every table that this package writes.
var writerColumns = []string{"trace", "action", "label", "reward"}

// isWriterHeader reports whether header starts with writerColumns. In such a table the actions lead.
func isWriterHeader(header []string) bool {
	return slices.Equal(header[:min(len(header), len(writerColumns))], writerColumns)
}

func writeCSV(w io.Writer, traces *lrm.Traces, format Format, states [][]int) error {
	out := csv.NewWriter(w)
	if format == TSV {
		out.Comma = '\t'
	}
	row, withPositions, withClasses := append(slices.Clone(writerColumns), "done"), hasPositions(traces), hasClasses(traces)
	if withPositions {
		row = append(row, "x", "y")
	}
	if withClasses {
		row = append(row, "trace_class")
	}
	observations, err := newObservationWriter(traces)
	if err != nil {
		return err
	}
	if observations.lists != nil {
		row = append(row, observationColumn, entryNamesColumn)
	}
	if states != nil {
		row = append(row, "state")
	}
	if err := out.Write(row); err != nil {
		return err
	}
	for i, name := range getTraceNames(traces) {
		trace := traces.List[i]
		for t, step := range trace.Steps {
			done := "0"
			if trace.Terminal && t == len(trace.Steps)-1 {
				done = "1"
			}
			row = append(row[:0], EscapeFormula(name), EscapeFormula(getActionName(traces, step.Action)), escapeLabel(step.Label), formatFloat(step.Reward), done)
			if withPositions {
				row = append(row, formatFloat(trace.Positions[t].X), formatFloat(trace.Positions[t].Y))
			}
			if withClasses {
				row = append(row, EscapeFormula(trace.Class))
			}
			if list, entryNames := observations.formatStep(trace, t); observations.lists != nil {
				row = append(row, list, EscapeFormula(strings.Join(entryNames, " ")))
			}
			if states != nil && t < len(states[i]) {
				row = append(row, strconv.Itoa(states[i][t]))
			} else if states != nil {
				row = append(row, "")
			}
			if err := out.Write(row); err != nil {
				return err
			}
		}
	}
	out.Flush()
	return out.Error()
}

func writeJSONLines(w io.Writer, traces *lrm.Traces) error {
	var row struct {
		Trace  string   `json:"trace"`
		Action string   `json:"action,omitzero"`
		Label  []string `json:"label"`
		Reward float64  `json:"reward"`
		Done   bool     `json:"done,omitzero"`
		X      *float64 `json:"x,omitzero"`
		Y      *float64 `json:"y,omitzero"`
		Class  *string  `json:"trace_class,omitzero"`

		Observation jsontext.Value `json:"observation,omitzero"`
		EntryNames  *[]string      `json:"entry_names,omitzero"`
	}
	observations, err := newObservationWriter(traces)
	if err != nil {
		return err
	}
	propositions := map[lrm.Label][]string{}
	for _, label := range traces.Labels() {
		propositions[label] = label.Propositions()
	}
	out, withPositions, withClasses := jsontext.NewEncoder(w), hasPositions(traces), hasClasses(traces)
	for i, name := range getTraceNames(traces) {
		trace := traces.List[i]
		for t, step := range trace.Steps {
			row.Trace, row.Action, row.Label, row.Reward = name, getActionName(traces, step.Action), propositions[step.Label], step.Reward
			row.Done = trace.Terminal && t == len(trace.Steps)-1
			if withPositions {
				row.X, row.Y = &trace.Positions[t].X, &trace.Positions[t].Y
			}
			if withClasses {
				row.Class = &traces.List[i].Class
			}
			if list, entryNames := observations.formatStep(trace, t); observations.lists != nil {
				// The first object has both keys even if they are empty, since it assigns the roles.
				if row.EntryNames = nil; entryNames != nil || row.Observation == nil {
					row.EntryNames = &entryNames
				}
				row.Observation = jsontext.Value(cmp.Or(list, "null"))
			}
			if err := json.MarshalEncode(out, &row); err != nil {
				return err
			}
		}
	}
	return nil
}
