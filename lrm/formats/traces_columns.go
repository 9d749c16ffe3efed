package formats

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Columns names the column that has each role. An empty field selects the column
// with one of the role's default names, if there is one; [None] selects no column.
type Columns struct {
	Trace        string   // by default trace, episode, episode_id or case_id
	Label        string   // by default label, event or events
	Propositions []string // Boolean columns, instead of Label; by default all that have no role
	Observations []string // columns of numbers or lists; by default obs or observation, with or without a number
	Action       string
	Reward       string
	Done         string // the row is a terminal state; by default terminated or done
	Truncated    string // the trace was cut off at the row
	Class        string // the class of the row's trace; by default trace_class
	Step         string // the order within a trace
	Time         string // the order by timestamp; it has a default only in a process-mining log
	X, Y         string // the position
}

// None, as a field of [Columns], gives the role to no column.
const None = "-"

// A role is the meaning of a column.
type role int

const (
	traceRole role = iota
	labelRole
	actionRole
	rewardRole
	doneRole
	truncatedRole
	classRole
	stepRole
	timeRole
	xRole
	yRole
	roleCount
)

func (r role) String() string {
	return [roleCount]string{"trace", "label", "action", "reward", "done", "truncated", "class", "step", "time", "x", "y"}[r]
}

// isOptional reports whether a JSON object may omit the role's key.
func (r role) isOptional() bool { return actionRole <= r && r <= truncatedRole }

// getName returns the field of c for the role.
func (c *Columns) getName(r role) string {
	return [roleCount]string{c.Trace, c.Label, c.Action, c.Reward, c.Done, c.Truncated, c.Class, c.Step, c.Time, c.X, c.Y}[r]
}

// isExplicit reports whether c names a column for the role.
func (c *Columns) isExplicit(r role) bool { return c.getName(r) != "" && c.getName(r) != None }

func (c *Columns) hasExplicitPosition() bool { return c.isExplicit(xRole) || c.isExplicit(yRole) }

func (c *Columns) isProposition(name string) bool { return containsName(c.Propositions, name) }

// A nameMatch is the role that a column's name implies. Of several columns that
// match one role, the one with the lowest rank gets it.
type nameMatch struct {
	role role
	rank nameRank
}

type nameRank int

const (
	preferredRank nameRank = iota // explicit names; and terminated, since a done beside it includes truncation
	standardRank
	aliasRank    // the names of RL libraries
	xesRank      // the XES standard's names, in process-mining logs
	eventLogRank // other names in process-mining logs
)

// standardNames are matched whatever their case.
var standardNames = map[string]role{
	"trace": traceRole, "episode": traceRole, "label": labelRole, "event": labelRole, "events": labelRole,
	"action": actionRole, "reward": rewardRole, "done": doneRole, "truncated": truncatedRole, "step": stepRole, "x": xRole, "y": yRole,
}

// aliases are keyed by [normalizeName].
var aliases = map[string]nameMatch{
	"terminated": {doneRole, preferredRank}, "terminateds": {doneRole, preferredRank}, "terminations": {doneRole, preferredRank},
	"dones": {doneRole, aliasRank}, "terminals": {doneRole, aliasRank}, "isterminal": {doneRole, aliasRank},
	"truncateds": {truncatedRole, aliasRank}, "truncations": {truncatedRole, aliasRank},
	"timeouts": {truncatedRole, aliasRank}, "timelimittruncated": {truncatedRole, aliasRank},
	"episodeid": {traceRole, aliasRank}, "episodeindex": {traceRole, aliasRank}, "episodeidx": {traceRole, aliasRank},
	"episodenumber": {traceRole, aliasRank}, "epsid": {traceRole, aliasRank}, "traceid": {traceRole, aliasRank},
	"actions": {actionRole, aliasRank}, "act": {actionRole, aliasRank},
	"rewards": {rewardRole, aliasRank}, "rew": {rewardRole, aliasRank},
	"labels": {labelRole, aliasRank}, "traceclass": {classRole, aliasRank},
	"case:concept:name": {traceRole, xesRank}, "concept:name": {labelRole, xesRank}, "time:timestamp": {timeRole, xesRank},
	"caseid": {traceRole, eventLogRank}, "activity": {labelRole, eventLogRank}, "timestamp": {timeRole, eventLogRank},
}

var separatorRemover = strings.NewReplacer("_", "", "-", "", ".", "", " ", "")

// normalizeName maps "Episode ID", episode_id and episodeId to one text.
func normalizeName(name string) string {
	return separatorRemover.Replace(strings.ToLower(strings.TrimSpace(name)))
}

// containsName reports whether names contains name, whatever their case and surrounding space.
func containsName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return equalNames(other, name) })
}

func equalNames(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}

// matchName returns the role that a column's name implies.
func (c *Columns) matchName(name string) (match nameMatch, ok bool) {
	for r := range roleCount {
		if c.isExplicit(r) && equalNames(c.getName(r), name) {
			return nameMatch{r, preferredRank}, true
		}
	}
	if r, isStandard := standardNames[strings.ToLower(strings.TrimSpace(name))]; isStandard {
		match = nameMatch{r, standardRank}
	} else if match, ok = aliases[normalizeName(name)]; !ok {
		return match, false
	}
	isOverridden := c.getName(match.role) != "" || c.isProposition(name) || match.role == labelRole && len(c.Propositions) > 0
	return match, !isOverridden
}

// noColumn is the index of the column of an unassigned role.
const noColumn = -1

// roleColumns holds the index of each role's column.
type roleColumns [roleCount]int

// assignRoles returns the column of header that has each role.
func (c *Columns) assignRoles(header []string) (columns roleColumns, err error) {
	type rankedColumn struct {
		index int
		rank  nameRank
	}
	var candidates [roleCount][]rankedColumn
	for i, name := range header {
		if match, ok := c.matchName(name); ok {
			candidates[match.role] = append(candidates[match.role], rankedColumn{i, match.rank})
		}
	}
	isEventLog := false
	for r := range roleCount {
		ranked := candidates[r]
		slices.SortStableFunc(ranked, func(a, b rankedColumn) int { return int(a.rank - b.rank) })
		switch columns[r] = noColumn; {
		case len(ranked) == 0 && c.isExplicit(r):
			return columns, fmt.Errorf("no %s column %q: the columns are %s", r, c.getName(r), quoteNames(header))
		case len(ranked) == 0:
		case r != traceRole && ranked[0].rank >= xesRank && !isEventLog: // activity and timestamp count only beside a case
		case len(ranked) > 1 && ranked[0].rank == ranked[1].rank:
			return columns, fmt.Errorf("both %q and %q could be the %s column: choose one with -%[3]s-column", header[ranked[0].index], header[ranked[1].index], r)
		default:
			columns[r], isEventLog = ranked[0].index, isEventLog || ranked[0].rank >= xesRank
		}
	}
	// Beside terminated, done marks the end of every trace, so it also marks truncation.
	if done := candidates[doneRole]; len(done) > 1 && columns[truncatedRole] == noColumn && c.Truncated == "" {
		columns[truncatedRole] = done[1].index
	}
	for _, name := range c.Propositions {
		if columns[labelRole] != noColumn {
			return columns, errors.New("give either the label column or the proposition columns, not both")
		}
		if !containsName(header, name) {
			return columns, fmt.Errorf("no column for the proposition %q: the columns are %s", name, quoteNames(header))
		}
	}
	hasPosition := columns[xRole] != noColumn && columns[yRole] != noColumn
	if c.hasExplicitPosition() && !hasPosition {
		return columns, fmt.Errorf("a position needs both an x and a y column: the columns are %s", quoteNames(header))
	}
	// Without a label column, x and y may be propositions.
	if !hasPosition || !c.hasExplicitPosition() && columns[labelRole] == noColumn && len(c.Propositions) == 0 {
		columns[xRole], columns[yRole] = noColumn, noColumn
	}
	return columns, nil
}

// quoteNames lists the first 30 names, for an error message.
func quoteNames(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), 30)] {
		quoted = append(quoted, fmt.Sprintf("%.40q", name))
	}
	if len(names) > len(quoted) {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}
