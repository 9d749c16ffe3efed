package envs

import (
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A labelEncoder is an environment whose observations end with an entry for each proposition.
type labelEncoder interface{ countLabelEntries() int }

// countLabelEntriesOf returns the number of entries, at the end of env's observations, that repeat its label.
func countLabelEntriesOf(env lrm.Env) int {
	if encoder, ok := env.(labelEncoder); ok {
		return encoder.countLabelEntries()
	}
	return 0
}

func (w *wrapper) countLabelEntries() int { return countLabelEntriesOf(w.inner) - w.removedEntryCount }

// EntryNames implements [lrm.NamedEntries]. It returns nil if the inner environment has no names.
func (w *wrapper) EntryNames() []string {
	named, ok := lrm.EnvAs[lrm.NamedEntries](w.inner)
	if !ok {
		return nil
	}
	names := named.EntryNames()
	return names[:len(names)-w.removedEntryCount]
}

func (w *gridWorld[S]) countLabelEntries() int { return len(w.listLabelEntries()) }

// listLabelEntries returns the propositions that have an entry in the observation, in the order of the entries.
func (w *gridWorld[S]) listLabelEntries() []string {
	if w.layout.positionOnly {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(w.layout.roomNames, w.layout.propositions), func(p string) bool { return p == "" })
}

// EntryNames implements [lrm.NamedEntries], with names such as row=2 or, for a matrix's row and column, cookie[2,5].
func (w *gridWorld[S]) EntryNames() (names []string) {
	if w.layout.positionOnly {
		for row := range w.layout.rooms {
			names = append(names, fmt.Sprint("row=", row))
		}
		for column := range w.layout.rooms[0] {
			names = append(names, fmt.Sprint("column=", column))
		}
		return names
	}
	for _, matrix := range w.Matrices() {
		for _, c := range w.visibleCells {
			names = append(names, fmt.Sprintf("%s[%d,%d]", matrix.Name, c.row, c.column))
		}
	}
	return append(names, w.listLabelEntries()...)
}
