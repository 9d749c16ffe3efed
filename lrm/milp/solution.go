package milp

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

// formatWarmStart returns the variables' start values as a solution file of highs.
func (m *Model) formatWarmStart() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Model status\nUnknown\n\n# Primal solution values\nFeasible\nObjective 0\n# Columns %d\n", len(m.variables))
	for _, v := range m.variables {
		fmt.Fprintln(&text, v.name, formatFloat(v.startValue))
	}
	return text.String()
}

func readSolutionFile(path string) (map[string]float64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return parseSolution(file)
}

// parseSolution returns the values of the variables d in the last primal solution of a solution file.
func parseSolution(r io.Reader) (map[string]float64, error) {
	solution := map[string]float64{}
	scanner := bufio.NewScanner(r)
	for scanner.Scan() && !strings.HasPrefix(scanner.Text(), "# Dual") {
		var name string
		var value float64
		if strings.HasPrefix(scanner.Text(), "# Columns") {
			clear(solution)
		} else if strings.HasPrefix(scanner.Text(), "d_") {
			// A malformed line is skipped: it was truncated when highs was killed.
			if _, err := fmt.Sscan(scanner.Text(), &name, &value); err == nil {
				solution[name] = value
			}
		}
	}
	return solution, scanner.Err()
}
