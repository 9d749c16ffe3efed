package cachekey

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A mainPackage holds the declarations of package main. References between them
// are matched by name alone, which may find more than is used, but never less.
type mainPackage struct {
	declarations []*declaration
	byName       map[string][]*declaration // a type's name also maps to its methods
	typeInfo     *types.Info
	packages     map[string]*goPackage // of the whole program, by import path
}

// A declaration is a function, a method, a type, a constant with its group, or a variable.
type declaration struct {
	node            ast.Node
	names           []string        // for a method, its receiver's type
	text            string          // normalized, and with the hash of any embedded files
	references      map[string]bool // the names that it uses
	assignments     map[string]bool // the names that it assigns to, or takes the address of
	imports         []string        // the packages that it uses
	dotImports      []string        // the packages that its file imports as "."
	assignedImports []string        // the packages whose variables it assigns to
	isVariable      bool
	isLiteral       bool // a variable that is initialised to a number or a string, so no alias can change it
	isInitializer   bool // runs before main for its side effects: func init, or var _
}

func parseMainPackage(pkg *goPackage, packages map[string]*goPackage) (*mainPackage, error) {
	m := &mainPackage{byName: map[string][]*declaration{}, packages: packages}
	fileSet := token.NewFileSet()
	var files []*ast.File
	for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
		path := filepath.Join(pkg.Dir, name)
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(fileSet, path, source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
		m.addFile(file, source, pkg.embedHash)
	}
	m.typeInfo = resolveTypes(fileSet, files, packages)
	return m, nil
}

func (m *mainPackage) addFile(file *ast.File, source, embedHash []byte) {
	imports := map[string][]string{} // by the name that the file uses
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		if spec.Name != nil {
			imports[spec.Name.Name] = append(imports[spec.Name.Name], path)
		} else if pkg := m.packages[path]; pkg != nil {
			imports[pkg.Name] = []string{path}
		}
	}
	previousEnd := file.Name.End()
	for _, decl := range file.Decls {
		// Directives precede what they apply to, or are inside its group.
		directives := describeDirectives(file, previousEnd, decl.End(), embedHash)
		previousEnd = decl.End()
		for _, d := range splitDeclaration(decl) {
			d.text = directives + string(normalizeGo(source[d.node.Pos()-file.FileStart:d.node.End()-file.FileStart]))
			d.dotImports, d.imports = imports["."], slices.Clone(imports["."])
			for name := range d.references {
				d.imports = append(d.imports, imports[name]...)
			}
			for name := range d.assignments {
				d.assignedImports = append(d.assignedImports, imports[name]...)
			}
			for _, name := range d.names {
				m.byName[name] = append(m.byName[name], d)
			}
			m.declarations = append(m.declarations, d)
		}
	}
}

// describeDirectives returns the directives between two positions, with embedHash after each //go:embed.
func describeDirectives(file *ast.File, start, end token.Pos, embedHash []byte) (text string) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if start <= comment.Pos() && comment.Pos() < end && isDirective(comment.Text) {
				text += comment.Text + "\n"
				if strings.HasPrefix(comment.Text, "//go:embed") {
					text += fmt.Sprintf("%x\n", embedHash)
				}
			}
		}
	}
	return text
}

// splitDeclaration separates the members of a group, since GoNB puts all variables in one.
func splitDeclaration(decl ast.Decl) (declarations []*declaration) {
	if function, ok := decl.(*ast.FuncDecl); ok {
		d := newDeclaration(function, function.Name)
		if function.Recv != nil {
			d.names = []string{findRootName(function.Recv.List[0].Type)}
		}
		d.isInitializer = d.names[0] == "init"
		return []*declaration{d}
	}
	group := decl.(*ast.GenDecl)
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			d := newDeclaration(spec, spec.Name)
			if spec.Assign.IsValid() { // methods may be declared on an alias
				d.names = append(d.names, findRootName(spec.Type))
			}
			declarations = append(declarations, d)
		case *ast.ValueSpec:
			if group.Tok == token.CONST { // iota depends on the index in the group
				declarations = append(declarations, newDeclaration(group, spec.Names...))
				continue
			}
			d := newDeclaration(spec, spec.Names...)
			d.isVariable, d.isInitializer = true, slices.Equal(d.names, []string{"_"}) && spec.Type == nil
			if len(spec.Values) == 1 && spec.Type == nil {
				_, d.isLiteral = spec.Values[0].(*ast.BasicLit)
			}
			declarations = append(declarations, d)
		}
	}
	return declarations
}

func newDeclaration(node ast.Node, names ...*ast.Ident) *declaration {
	d := &declaration{node: node, references: map[string]bool{}, assignments: map[string]bool{}}
	for _, name := range names {
		d.names = append(d.names, name.Name)
	}
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			d.references[n.Name] = true
		case *ast.SelectorExpr: // neither a selector nor a field's name refers to a declaration
			ast.Inspect(n.X, visit)
			return false
		case *ast.Field:
			ast.Inspect(n.Type, visit)
			return false
		}
		for _, target := range listMutationTargets(n) {
			d.assignments[findRootName(target)] = true
		}
		return true
	}
	ast.Inspect(node, visit)
	return d
}

// listMutationTargets returns the expressions that n assigns to or takes the address of. Some may be nil.
func listMutationTargets(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.AssignStmt:
		if n.Tok != token.DEFINE {
			return n.Lhs
		}
	case *ast.RangeStmt:
		if n.Tok == token.ASSIGN {
			return []ast.Expr{n.Key, n.Value}
		}
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.UnaryExpr:
		if _, isLiteral := n.X.(*ast.CompositeLit); n.Op == token.AND && !isLiteral {
			return []ast.Expr{n.X}
		}
	}
	return nil
}

// findRootName returns the first name in an expression: a for *a.b[i].
func findRootName(e ast.Expr) string {
	if e != nil {
		for n := range ast.Preorder(e) {
			if name, ok := n.(*ast.Ident); ok {
				return name.Name
			}
		}
	}
	return ""
}

// findReachable returns, in source order, the declarations that the given names depend on.
// Initializers are always among them, since they may change anything.
func (m *mainPackage) findReachable(names []string) []*declaration {
	for _, d := range m.declarations {
		if d.isInitializer {
			names = append(names, d.names...)
		}
	}
	isReachable := map[*declaration]bool{}
	for i := 0; i < len(names); i++ {
		for _, d := range m.byName[names[i]] {
			if !isReachable[d] && (names[i] != "_" || d.isInitializer) {
				isReachable[d], names = true, slices.AppendSeq(names, maps.Keys(d.references))
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(m.declarations), func(d *declaration) bool { return !isReachable[d] })
}

// checkVariables returns an error if a reachable variable may change after initialisation.
func (m *mainPackage) checkVariables(reachable []*declaration) error {
	for _, d := range reachable {
		for _, name := range d.names {
			if mutator := m.findMutator(d, name, reachable); mutator != nil {
				return fmt.Errorf("it uses the variable %s, which %s may change", name, mutator.names[0])
			}
		}
	}
	return nil
}

// findMutator returns a declaration that may change the variable that d declares as name, or nil.
// Unreachable code that only refers to the variable counts, since it may write through an alias.
func (m *mainPackage) findMutator(d *declaration, name string, reachable []*declaration) *declaration {
	if !d.isVariable || name == "_" {
		return nil
	}
	for _, other := range m.declarations {
		mayAlias := other.references[name] && !d.isLiteral && !slices.Contains(reachable, other)
		if !other.isInitializer && (other.assignments[name] || mayAlias) {
			return other
		}
	}
	return nil
}

// checkImportedVariables returns an error if a variable of a hashed package is assigned after initialisation.
func (m *mainPackage) checkImportedVariables(packageHashes map[string][]byte) error {
	for _, d := range m.declarations {
		for _, path := range d.assignedImports {
			if packageHashes[path] != nil && !d.isInitializer {
				return fmt.Errorf("%s changes a variable of package %s", d.names[0], path)
			}
		}
	}
	return nil
}
