package milp

import (
	"maps"
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Tight builds a model that has the same optimum as [Literal], and is faster to solve:
//
//   - Traces with a common prefix share its variables, in a prefix tree.
//   - Only the labels that occur are used, and N(u, l) ranges over the successors of l.
//   - States are numbered in order of first appearance, which breaks their symmetry.
//   - The LP relaxation of (10) gives no useful bound. Instead, steps are counted
//     by the size n of their prediction set, and each count has the coefficient ln n.
func Tight(problem lrm.Problem) (*Model, error) {
	builder, err := newTightBuilder(problem)
	if err != nil {
		return nil, err
	}
	return builder.buildModel(lrm.OneState()), nil
}

type tightBuilder struct {
	*Model
	problem lrm.Problem

	nodes            []prefixNode // in the order in which the traces first reach them
	nodeIndex        map[prefixKey]int
	nodesBySuccessor []map[int][]int // by label and next label: the nodes at which that pair occurs
	warmStartStates  []int           // by node
}

// A prefixKey identifies a prefix by its last label and the node of the rest.
type prefixKey struct {
	parent int // -1 for the first step of a trace
	label  int
}

// A prefixNode is a proper prefix of one or more traces.
type prefixNode struct {
	prefixKey
	successorCounts map[int]int // by next label: the number of traces that continue with it
}

// newTightBuilder builds the prefix tree. It returns an error if the model would exceed MaxSize.
func newTightBuilder(problem lrm.Problem) (*tightBuilder, error) {
	if err := validateProblem(problem); err != nil {
		return nil, err
	}
	traces := problem.PrepareTraces(problem.Traces)
	b := &tightBuilder{Model: &Model{stateCount: problem.States, labels: traces.Labels()}, problem: problem, nodeIndex: map[prefixKey]int{}}
	b.nodesBySuccessor = make([]map[int][]int, len(b.labels))
	for l := range b.nodesBySuccessor {
		b.nodesBySuccessor[l] = map[int][]int{}
	}
	const alternatives = "exact search or local search"
	states, labels := float64(b.stateCount), float64(len(b.labels))
	rowsPerNode, insertedSteps := states*states+states+1, 0.0
	for _, trace := range traces.List {
		node := -1
		for t := 1; t < len(trace.Steps); t++ {
			node = b.insertStep(prefixKey{node, b.labelIndex(trace.Steps[t-1].Label)}, b.labelIndex(trace.Steps[t].Label))
			insertedSteps++
			if nodes := float64(len(b.nodes)); nodes*(states+rowsPerNode) > MaxSize {
				nodes *= float64(traces.Len()) / insertedSteps // extrapolated to the whole tree
				return nil, checkSize("tight", nodes*states, nodes*rowsPerNode, alternatives)
			}
		}
	}
	nodes := float64(len(b.nodes))
	treeIndependentSize := labels * states * states // about the same for variables and for constraints
	for _, successors := range b.nodesBySuccessor {
		treeIndependentSize += 2 * states * float64(len(successors)*len(successors))
	}
	return b, checkSize("tight", treeIndependentSize+nodes*states, treeIndependentSize+nodes*rowsPerNode, alternatives)
}

// insertStep records that a trace continues from prefix with nextLabel, and returns the node of prefix.
func (b *tightBuilder) insertStep(prefix prefixKey, nextLabel int) int {
	node, ok := b.nodeIndex[prefix]
	if !ok {
		node = len(b.nodes)
		b.nodeIndex[prefix] = node
		b.nodes = append(b.nodes, prefixNode{prefix, map[int]int{}})
	}
	if b.nodes[node].successorCounts[nextLabel] == 0 {
		b.nodesBySuccessor[prefix.label][nextLabel] = append(b.nodesBySuccessor[prefix.label][nextLabel], node)
	}
	b.nodes[node].successorCounts[nextLabel]++
	return node
}

// buildModel adds the variables and constraints. The start values encode
// warmStart, whose states must be numbered by [canonicalizeMachine].
func (b *tightBuilder) buildModel(warmStart *lrm.Machine) *Model {
	b.legend = []string{
		"Learning a reward machine: a tightened model.",
		transitionLegend,
		"w_xA_uB = 1 if node A of the prefix tree is in state B.",
		"y_uA_lB_nC = 1 if the prediction set N(A, B) has C labels.",
		"p_uA_lB_nC_lD = 1 if it has C labels, and D is one of them.",
		"v_uA_lB_nC_lD is then the number of steps from B to D in state A.",
	}
	b.addTransitions(b.problem, warmStart)
	b.addNodeStates(warmStart)
	b.breakSymmetry()
	for l, successors := range b.nodesBySuccessor {
		if len(successors) < 2 {
			continue // ln 1 is 0
		}
		b.beginSection("The prediction sets and costs of " + formatName("label", "l", l) + ".")
		for u := range b.stateCount {
			b.addPredictionSet(u, l)
		}
	}
	return b.Model
}

// nodeStateVariables returns a function that names w, which is 1 if the machine is in u at node.
func nodeStateVariables(node int) func(u int) string {
	return func(u int) string { return formatName("w", "xu", node, u) }
}

// addNodeStates adds the variables w. They are continuous, because they are integral whenever d is.
func (b *tightBuilder) addNodeStates(warmStart *lrm.Machine) {
	b.beginSection("(15)-(17) Each node is in one state: u0 at first, and then where the transitions lead.")
	b.warmStartStates = make([]int, len(b.nodes))
	for i, node := range b.nodes {
		stateVariable := nodeStateVariables(i)
		b.addConstraint(sumVariables(b.stateCount, stateVariable), "=", 1)
		if node.parent < 0 {
			b.addConstraint([]term{{1, stateVariable(0)}}, "=", 1)
		} else {
			b.addStepConstraints(nodeStateVariables(node.parent), stateVariable, node.label)
			b.warmStartStates[i], _, _ = warmStart.Step(b.warmStartStates[node.parent], b.labels[node.label])
		}
		for u := range b.stateCount {
			b.addVariable(variable{name: stateVariable(u), startValue: indicator(u == b.warmStartStates[i])})
		}
	}
}

func (b *tightBuilder) breakSymmetry() {
	b.beginSection("A state appears only after the one before it.")
	const maxNodes = 40 // each row has a term for every earlier node, and the first nodes determine the order
	for node := range min(len(b.nodes), maxNodes) {
		for u := 2; u < b.stateCount; u++ {
			earlierVisits := sumVariables(node, func(earlier int) string { return nodeStateVariables(earlier)(u - 1) })
			b.addConstraint(append(earlierVisits, term{-1, nodeStateVariables(node)(u)}), ">=", 0)
		}
	}
}

// addPredictionSet adds the variables, constraints and cost of N(u, l).
func (b *tightBuilder) addPredictionSet(u, l int) {
	successors := slices.Sorted(maps.Keys(b.nodesBySuccessor[l]))
	maxSetSize := len(successors)
	memberVariable := func(size, next int) string { return formatName("p", "ulnl", u, l, size, next) }
	countVariable := func(size, next int) string { return formatName("v", "ulnl", u, l, size, next) }

	// The number of steps from l to each successor: in any state, and in state u of the warm start.
	totalCounts, warmStartCounts := map[int]int{}, map[int]int{}
	for _, next := range successors {
		for _, node := range b.nodesBySuccessor[l][next] {
			totalCounts[next] += b.nodes[node].successorCounts[next]
			if b.warmStartStates[node] == u {
				warmStartCounts[next] += b.nodes[node].successorCounts[next]
			}
		}
	}

	b.addConstraint(sumVariables(maxSetSize, func(i int) string { return setSizeVariable(u, l, i+1) }), "=", 1)
	for size := 1; size <= maxSetSize; size++ {
		sizeVariable, sizeValue := setSizeVariable(u, l, size), indicator(size == max(1, len(warmStartCounts)))
		b.addVariable(variable{name: sizeVariable, isBinary: true, startValue: sizeValue})
		members := sumVariables(maxSetSize, func(i int) string { return memberVariable(size, successors[i]) })
		b.addConstraint(append(members, term{-float64(size), sizeVariable}), "<=", 0)
		for _, next := range successors {
			member, count := memberVariable(size, next), countVariable(size, next)
			b.addVariable(variable{name: member, startValue: sizeValue * indicator(warmStartCounts[next] > 0)})
			b.addVariable(variable{name: count, cost: math.Log(float64(size)), startValue: sizeValue * float64(warmStartCounts[next])})
			b.addConstraint([]term{{1, member}, {-1, sizeVariable}}, "<=", 0)
			b.addConstraint([]term{{1, count}, {-float64(totalCounts[next]), member}}, "<=", 0)
		}
	}
	for _, next := range successors {
		countBalance := sumVariables(maxSetSize, func(i int) string { return countVariable(i+1, next) })
		for _, node := range b.nodesBySuccessor[l][next] {
			stateVariable := nodeStateVariables(node)(u)
			countBalance = append(countBalance, term{-float64(b.nodes[node].successorCounts[next]), stateVariable})
			membership := sumVariables(maxSetSize, func(i int) string { return memberVariable(i+1, next) })
			b.addConstraint(append(membership, term{-1, stateVariable}), ">=", 0)
		}
		b.addConstraint(countBalance, "=", 0)
	}
}
