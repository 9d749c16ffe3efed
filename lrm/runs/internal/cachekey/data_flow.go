package cachekey

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

const runsPath = modulePath + "/lrm/runs"

// resolveTypes type-checks package main against stubs of its imports, which declare
// nothing but runs.File. That resolves every name that main declares, and compiles nothing.
func resolveTypes(fileSet *token.FileSet, files []*ast.File, packages map[string]*goPackage) *types.Info {
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}
	config := types.Config{Importer: stubImporter(packages), FakeImportC: true, Error: func(error) {}}
	_, _ = config.Check("main", fileSet, files, info) // each use of an imported name is an error
	return info
}

type stubImporter map[string]*goPackage

func (packages stubImporter) Import(path string) (*types.Package, error) {
	if packages[path] == nil {
		return nil, fmt.Errorf("%s is not among the listed packages", path)
	}
	stub := types.NewPackage(path, packages[path].Name)
	if path == runsPath {
		file := types.NewNamed(types.NewTypeName(token.NoPos, stub, "File", nil), types.Typ[types.String], nil)
		stub.Scope().Insert(file.Obj())
	}
	stub.MarkComplete()
	return stub, nil
}

func isFileType(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.String() == runsPath+".File"
}

// dataFlow records what is assigned to each variable, regardless of control flow.
type dataFlow struct {
	info          *types.Info
	sources       map[types.Object][]ast.Expr // a nil source stands for any value
	declaredTypes map[types.Object]ast.Expr
	visiting      map[types.Object]bool // guards allSourcesMatch against cycles
}

func newDataFlow(info *types.Info, declarations []*declaration) *dataFlow {
	f := &dataFlow{info, map[types.Object][]ast.Expr{}, map[types.Object]ast.Expr{}, map[types.Object]bool{}}
	for _, d := range declarations {
		isCallee := map[*ast.Ident]bool{}
		for n := range ast.Preorder(d.node) {
			switch n := n.(type) {
			case *ast.Field:
				f.addDeclaredType(n.Names, n.Type)
			case *ast.ValueSpec:
				f.addDeclaredType(n.Names, n.Type)
				for i, name := range n.Names {
					f.addAssignment(name, i, n.Values)
				}
			case *ast.AssignStmt:
				for i, target := range n.Lhs {
					f.addAssignment(target, i, n.Rhs)
					if n.Tok != token.ASSIGN && n.Tok != token.DEFINE { // such as +=
						f.addSource(f.objectOf(target), nil)
					}
				}
			case *ast.RangeStmt:
				f.addSource(f.objectOf(n.Value), nil)
			case *ast.UnaryExpr:
				if n.Op == token.AND {
					f.addSource(f.objectOf(n.X), nil)
				}
			case *ast.CallExpr:
				_, name := f.splitName(n.Fun)
				isCallee[name] = true
				f.addArguments(name, n.Args)
			case *ast.Ident:
				if !isCallee[n] { // a function that is used as a value has unknown callers
					f.addArguments(n, nil)
				}
			}
		}
	}
	return f
}

func (f *dataFlow) addDeclaredType(names []*ast.Ident, declaredType ast.Expr) {
	for _, name := range names {
		if object := f.info.Defs[name]; object != nil {
			f.declaredTypes[object] = declaredType
		}
	}
}

// addAssignment records the target at index i of an assignment. A call with several results is the source of the first.
func (f *dataFlow) addAssignment(target ast.Expr, i int, values []ast.Expr) {
	if i < len(values) {
		f.addSource(f.objectOf(target), values[i])
	} else if len(values) > 0 {
		f.addSource(f.objectOf(target), nil)
	}
}

// addArguments records a call, if callee names a function or method of package main.
func (f *dataFlow) addArguments(callee *ast.Ident, arguments []ast.Expr) {
	function, ok := f.info.Uses[callee].(*types.Func)
	if !ok {
		return
	}
	signature := function.Origin().Signature()
	for i := range signature.Params().Len() {
		if i < len(arguments) {
			f.addSource(signature.Params().At(i), arguments[i])
		}
		if i >= len(arguments) || signature.Recv() != nil { // a method may also be called through an interface
			f.addSource(signature.Params().At(i), nil)
		}
	}
}

func (f *dataFlow) addSource(object types.Object, source ast.Expr) {
	variable, ok := object.(*types.Var)
	if !ok {
		return
	}
	f.sources[object] = append(f.sources[object], source)
	if variable.IsField() { // composite literals and the input also set it
		f.sources[object] = append(f.sources[object], nil)
	}
}

// splitName returns the name that e ends in, and its import path if it is qualified by a package.
// The name is nil unless e is an identifier or a selector.
func (f *dataFlow) splitName(e ast.Expr) (path string, name *ast.Ident) {
	switch e := e.(type) {
	case *ast.Ident:
		return "", e
	case *ast.SelectorExpr:
		qualifier, _ := e.X.(*ast.Ident)
		if pkg, ok := f.info.Uses[qualifier].(*types.PkgName); ok {
			path = pkg.Imported().Path()
		}
		return path, e.Sel
	}
	return "", nil
}

func (f *dataFlow) objectOf(e ast.Expr) types.Object {
	_, name := f.splitName(e)
	return f.info.ObjectOf(name)
}

func (f *dataFlow) sourcesOf(e ast.Expr) []ast.Expr { return f.sources[f.objectOf(e)] }

func (f *dataFlow) declaredTypeOf(e ast.Expr) ast.Expr { return f.declaredTypes[f.objectOf(e)] }

// allSourcesMatch reports whether matches holds for every source of the variable that e names.
func (f *dataFlow) allSourcesMatch(e ast.Expr, matches func(source ast.Expr) bool) bool {
	object := f.objectOf(e)
	if f.visiting[object] {
		return true
	}
	f.visiting[object] = true
	defer delete(f.visiting, object)
	return !slices.ContainsFunc(f.sources[object], func(source ast.Expr) bool { return !matches(source) })
}
