package dataframe

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
)

func newScores() Table {
	return New("scores", []string{"team", "game", "points"}, slices.Values([][]Value{
		{{Text: "red"}, Number(1), Number(3)},
		{{Text: "blue"}, Number(2), Number(-1)},
		{{Text: "red"}, Number(3), Number(4)},
		{{Text: "red"}, Number(4), Number(3)},
	}))
}

// formatCompactly joins fields with spaces and rows with semicolons.
func formatCompactly(t Table) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(t.String(), "\n", "; ")), " ")
}

func TestTable_Operations(t *testing.T) {
	scores := newScores()
	byTeam := scores.GroupBy("team")
	fractions := New("", []string{"x"}, slices.Values([][]Value{{Number(2.1)}, {Number(0)}, {Number(-0.4)}}))
	ranked := New("", []string{"state"}, slices.Values([][]Value{{{10, "u10"}}, {{2, "u2"}}}))
	for _, c := range []struct {
		table    Table
		expected string
	}{
		{byTeam.Count(), "team count; blue 1; red 3"},
		{byTeam.Percent(), "team percent; blue 25; red 75"},
		{byTeam.Sum("points"), "team total points; blue -1; red 10"},
		{byTeam.Mean("points"), "team mean points; blue -1; red 3.333"},
		{byTeam.Min("points"), "team min points; blue -1; red 3"},
		{byTeam.Max("points"), "team max points; blue -1; red 4"},
		{scores.GroupBy().Sum("points"), "total points; 9"},
		{scores.Bin("game", 2).GroupBy("team", "game").Count(), "team game count; blue 2 1; red 2 1; red 4 2"},
		{scores.Select("points", "team").Head(2), "points team; 3 red; -1 blue"},
		{scores.SortBy("points").Select("game"), "game; 2; 1; 4; 3"},
		{scores.SortDescendingBy("points").Select("game"), "game; 3; 1; 4; 2"},
		{scores.Head(0).GroupBy("team").Mean("points"), "team mean points"},
		{fractions.Bin("x", 0.3), "x; 2.1; 0; -0.3"},
		{ranked.SortBy("state"), "state; u2; u10"},
		{Concat("year", map[string]Table{"b": scores.Head(1), "a": scores.Head(2)}).Select("year", "game"), "year game; a 1; a 2; b 1"},
	} {
		for range 2 { // a table can be read again
			if actual := formatCompactly(c.table); actual != c.expected {
				t.Errorf("the table is %q, expected %q", actual, c.expected)
			}
		}
	}
}

func TestTable_Errors(t *testing.T) {
	scores, failed := newScores(), NewFailed(errors.New("the first error"))
	for _, c := range []struct {
		table    Table
		expected string
	}{
		{scores.GroupBy("teams").Count().SortBy("count").Head(1), `there is no column "teams": the columns are team, game, points`},
		{scores.GroupBy("game").Mean("team"), `the column "team" holds text such as "red"`},
		{scores.Bin("game", 0), "the bin width is 0"},
		{scores.Bin("game", math.NaN()), "the bin width is NaN"},
		{scores.GroupBy("team", "game", "points", "team").Count(), "the limit is 3"},
		{failed.Bin("x", 1).Select("x").GroupBy().Count(), "the first error"},
		{Concat("key", map[string]Table{"a": scores, "b": failed}), "b: the first error"},
		{Concat("key", map[string]Table{"a": scores, "b": scores.Select("game")}), `but b has ["game"]`},
		{Concat("key", nil), "no tables"},
	} {
		if err := c.table.Err(); err == nil || !strings.Contains(err.Error(), c.expected) || len(c.table.Preview()) > 0 {
			t.Errorf("the error is %v, expected no rows and %q", err, c.expected)
		}
	}
}

func TestPreview_StopsReading(t *testing.T) {
	endless := New("", []string{"n"}, func(yield func([]Value) bool) {
		for n := 1_234_567; yield([]Value{Number(n)}); n++ {
		}
	})
	if rows := endless.Preview(); len(rows) != MaxDisplayRows+1 || rows[0][0] != "1234567" || rows[MaxDisplayRows][0] != "…" {
		t.Errorf("the preview is %q", rows)
	}
}
