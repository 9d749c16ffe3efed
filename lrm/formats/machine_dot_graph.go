package formats

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A dotGraph is a DOT file with its subgraphs, chains and default attributes
// expanded as Graphviz expands them.
type dotGraph struct {
	attributes map[string]string // of the root graph, unquoted
	nodes      []dotNode         // in order of first mention
	edges      []dotEdge
	// isGraphvizOutput says that the file sets the default node label to \N, as Graphviz does in all its output.
	isGraphvizOutput bool
}

type dotNode struct {
	name string
	dotAttributes
}

type dotEdge struct {
	from, to int // indices of nodes
	line     int
	dotAttributes
}

// dotAttributes are the attributes of a node or an edge that can affect a machine.
// The values keep their quotes, so only an attribute that is not set is empty.
type dotAttributes struct{ label, shape, style, peripheries, priority, terminal, key string }

func newDOTAttributes(list []*ast.Attr) (a dotAttributes) {
	for _, attribute := range list {
		switch unquoteDOT(attribute.Key) {
		case "label":
			a.label = attribute.Val
		case "shape":
			a.shape = attribute.Val
		case "style":
			a.style = attribute.Val
		case "peripheries":
			a.peripheries = attribute.Val
		case "priority":
			a.priority = attribute.Val
		case "terminal":
			a.terminal = attribute.Val
		case "key":
			a.key = attribute.Val
		}
	}
	return a
}

// withDefaults takes the attributes that a does not set from defaults.
func (a dotAttributes) withDefaults(defaults dotAttributes) dotAttributes {
	return dotAttributes{
		label: cmp.Or(a.label, defaults.label), shape: cmp.Or(a.shape, defaults.shape),
		style: cmp.Or(a.style, defaults.style), peripheries: cmp.Or(a.peripheries, defaults.peripheries),
		priority: cmp.Or(a.priority, defaults.priority), terminal: cmp.Or(a.terminal, defaults.terminal), key: cmp.Or(a.key, defaults.key),
	}
}

func (a dotAttributes) countBytes() int {
	return len(a.label) + len(a.shape) + len(a.style) + len(a.peripheries) + len(a.priority) + len(a.terminal) + len(a.key)
}

// dotDefaults are the attributes of the nodes and edges that are created next.
type dotDefaults struct{ node, edge dotAttributes }

// A dotScope is the root graph or a subgraph. A subgraph with a name can be opened more than once.
type dotScope struct {
	own, inherited dotDefaults
	named          map[string]*dotScope
	mentions       [][]int // the nodes that each opening mentions
}

func (s *dotScope) resolveDefaults() dotDefaults {
	return dotDefaults{s.own.node.withDefaults(s.inherited.node), s.own.edge.withDefaults(s.inherited.edge)}
}

// A dotEdgeKey identifies an edge that a later statement can refer to again.
type dotEdgeKey struct {
	from, to int
	key      string
}

// A dotGraphBuilder evaluates a syntax tree.
type dotGraphBuilder struct {
	dotGraph
	root      dotScope
	isStrict  bool
	operators []dotOperator // those not yet evaluated
	nodeIndex map[string]int
	edgeIndex map[dotEdgeKey]int
	mentions  []int // every mention of a node, in order
	// expandedSize estimates the bytes that the graph would take without subgraphs and defaults.
	expandedSize int
}

func buildDOTGraph(text string) (*dotGraph, error) {
	tree, operators, err := parseDOT(text)
	if err != nil {
		return nil, err
	}
	b := &dotGraphBuilder{isStrict: tree.Strict, operators: operators, nodeIndex: map[string]int{}, edgeIndex: map[dotEdgeKey]int{}}
	b.attributes = map[string]string{}
	if err := b.addStatements(&b.root, tree.Stmts); err != nil {
		return nil, err
	}
	for _, node := range b.nodes {
		if err := b.addToSize(node.countBytes()); err != nil {
			return nil, err
		}
	}
	b.isGraphvizOutput = b.root.own.node.label == `"\N"`
	graph := b.dotGraph // a copy, so that the builder can be freed
	return &graph, nil
}

func (b *dotGraphBuilder) addToSize(byteCount int) error {
	if b.expandedSize += byteCount; b.expandedSize > MaxMachineFile {
		return limitError{"bytes in a machine's file, once its subgraphs and defaults are expanded", MaxMachineFile}
	}
	return nil
}

func (b *dotGraphBuilder) addStatements(scope *dotScope, statements []ast.Stmt) error {
	for _, statement := range statements {
		var err error
		switch statement := statement.(type) {
		case *ast.Attr:
			b.setDefaults(scope, ast.GraphKind, statement)
		case *ast.AttrStmt:
			b.setDefaults(scope, statement.Kind, statement.Attrs...)
		case *ast.NodeStmt:
			err = b.addChain(scope, statement.Node, nil, statement.Attrs)
		case *ast.EdgeStmt:
			err = b.addChain(scope, statement.From, statement.To, statement.Attrs)
		case *ast.Subgraph:
			_, err = b.addSubgraph(scope, statement)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *dotGraphBuilder) setDefaults(scope *dotScope, kind ast.Kind, list ...*ast.Attr) {
	switch {
	case kind == ast.NodeKind:
		scope.own.node = newDOTAttributes(list).withDefaults(scope.own.node)
	case kind == ast.EdgeKind:
		scope.own.edge = newDOTAttributes(list).withDefaults(scope.own.edge)
	case scope == &b.root:
		for _, attribute := range list {
			b.attributes[unquoteDOT(attribute.Key)] = unquoteDOT(attribute.Val)
		}
	}
}

func (b *dotGraphBuilder) addSubgraph(parent *dotScope, subgraph *ast.Subgraph) (*dotScope, error) {
	name := unquoteDOT(subgraph.ID)
	scope := parent.named[name]
	if scope == nil {
		scope = new(dotScope)
	}
	if name != "" {
		if parent.named == nil {
			parent.named = map[string]*dotScope{}
		}
		parent.named[name] = scope
	}
	scope.inherited = parent.resolveDefaults()
	start := len(b.mentions)
	err := b.addStatements(scope, subgraph.Stmts)
	if start < len(b.mentions) {
		scope.mentions = append(scope.mentions, b.mentions[start:])
	}
	return scope, err
}

// addVertex returns the indices of the nodes of a vertex, which is a node or a subgraph.
func (b *dotGraphBuilder) addVertex(scope *dotScope, vertex ast.Vertex) ([]int, error) {
	if subgraph, ok := vertex.(*ast.Subgraph); ok {
		inner, err := b.addSubgraph(scope, subgraph)
		if err != nil {
			return nil, err
		}
		nodes := slices.Concat(inner.mentions...)
		slices.Sort(nodes)
		return slices.Compact(nodes), b.addToSize(len(nodes))
	}
	name := unquoteDOT(vertex.(*ast.Node).ID)
	index, exists := b.nodeIndex[name]
	if !exists {
		if len(b.nodes) > lrm.MaxStates { // one more node marks the initial state
			return nil, limitError{"states", lrm.MaxStates}
		}
		index, b.nodeIndex[name] = len(b.nodes), len(b.nodes)
		b.nodes = append(b.nodes, dotNode{name, scope.resolveDefaults().node})
	}
	b.mentions = append(b.mentions, index)
	return []int{index}, nil
}

// addChain evaluates a statement such as "a, b -> {c d} -> e [label=x]". If the
// statement has no arrow, its attributes apply to its nodes.
func (b *dotGraphBuilder) addChain(scope *dotScope, first ast.Vertex, rest *ast.Edge, list []*ast.Attr) error {
	nodes, err := b.addVertex(scope, first)
	if err != nil {
		return err
	}
	groups, arrowLines := [][]int{nodes}, []int(nil) // an arrow is between each two groups of nodes
	for ; rest != nil; rest = rest.To {
		operator := b.operators[0]
		b.operators = b.operators[1:]
		if nodes, err = b.addVertex(scope, rest.Vertex); err != nil {
			return addLineNumber(operator.line, err)
		}
		if operator.isComma {
			groups[len(groups)-1] = append(groups[len(groups)-1], nodes...)
		} else {
			groups, arrowLines = append(groups, nodes), append(arrowLines, operator.line)
		}
	}
	attributes := newDOTAttributes(list)
	if len(arrowLines) == 0 {
		for _, node := range groups[0] {
			b.nodes[node].dotAttributes = attributes.withDefaults(b.nodes[node].dotAttributes)
		}
	}
	for i, line := range arrowLines {
		for _, from := range groups[i] {
			for _, to := range groups[i+1] {
				if err := b.addEdge(dotEdge{from, to, line, attributes}, scope.resolveDefaults().edge); err != nil {
					return addLineNumber(line, err)
				}
			}
		}
	}
	return nil
}

// addEdge adds an edge or, if the graph is strict or the key is in use, updates the existing one.
func (b *dotGraphBuilder) addEdge(edge dotEdge, defaults dotAttributes) error {
	const minEdgeBytes = len("a->b[label=]")
	if err := b.addToSize(minEdgeBytes + edge.withDefaults(defaults).countBytes()); err != nil {
		return err
	}
	if b.isStrict || edge.key != "" {
		key := dotEdgeKey{from: edge.from, to: edge.to}
		if !b.isStrict {
			key.key = unquoteDOT(edge.key)
		}
		if index, exists := b.edgeIndex[key]; exists {
			existing := &b.edges[index]
			if edge.label != "" && existing.label != "" && unquoteDOT(edge.label) != unquoteDOT(existing.label) {
				return fmt.Errorf(`this edge replaces that of line %d in Graphviz, but is a second transition in other tools: `+
					`remove "strict" or the repeated key, or remove one edge`, existing.line)
			}
			existing.dotAttributes = edge.withDefaults(existing.dotAttributes)
			return nil
		}
		b.edgeIndex[key] = len(b.edges)
	}
	edge.dotAttributes = edge.withDefaults(defaults)
	b.edges = append(b.edges, edge)
	return nil
}
