package milp

import "strconv"

// A variable is a non-negative decision variable.
type variable struct {
	name       string
	isBinary   bool
	cost       float64 // its coefficient in the objective
	startValue float64 // its value in the warm start, if the solver is given one
}

// formatName joins a symbol and its subscripts, as in d_u0_u1_l2. prefixes has one letter for each subscript.
func formatName(symbol, prefixes string, subscripts ...int) string {
	name := []byte(symbol)
	for i, subscript := range subscripts {
		name = strconv.AppendInt(append(name, '_', prefixes[i]), int64(subscript), 10)
	}
	return string(name)
}

// transitionVariable names the supplement's d, which is 1 if δu(u, l) = v.
func transitionVariable(u, v, l int) string { return formatName("d", "uul", u, v, l) }

const transitionLegend = "d_uA_uB_lC = 1 if the machine goes from state A to state B on label C."

// setSizeVariable names the supplement's y, which is 1 if |N(u, l)| = size.
func setSizeVariable(u, l, size int) string { return formatName("y", "uln", u, l, size) }

// A term is a variable with a coefficient.
type term struct {
	coefficient  float64
	variableName string
}

// sumVariables returns the sum of the variables nameAt(0) to nameAt(count-1).
func sumVariables(count int, nameAt func(int) string) []term {
	terms := make([]term, count)
	for i := range terms {
		terms[i] = term{1, nameAt(i)}
	}
	return terms
}

// indicator returns 1 if condition holds, and otherwise 0.
func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
