package milp

import (
	"strings"
	"testing"
)

// sampleSolutions holds two solutions, of which the second is truncated.
const sampleSolutions = "# Columns -1\nd_old 1 0\nObjective 2\n# Columns -2\nd_new 1 3\nd_truncated"

func TestParseSolution_ReturnsLastSolution(t *testing.T) {
	solution, err := parseSolution(strings.NewReader(sampleSolutions))
	if err != nil || len(solution) != 1 || solution["d_new"] != 1 {
		t.Errorf("got %v and error %v, expected only d_new = 1", solution, err)
	}
}

func FuzzParseSolution(f *testing.F) {
	f.Add(sampleSolutions)
	f.Fuzz(func(t *testing.T, text string) {
		solution, _ := parseSolution(strings.NewReader(text))
		for name := range solution {
			if !strings.HasPrefix(name, "d_") {
				t.Errorf("got the variable %q, expected only transition variables", name)
			}
		}
	})
}
