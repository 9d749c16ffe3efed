package cachekey

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

const modulePath = "github.com/lrm-go/rewardmachines"

var (
	// ioPackages are those of which any use counts as I/O.
	ioPackages = []string{"os", "os/exec", "os/user", "io/fs", "io/ioutil", "syscall", "flag", "net", "net/http", "database/sql"}
	// ioFunctions perform I/O although neither their package nor their name shows it.
	ioFunctions = map[string][]string{
		"fmt":                          {"Scan", "Scanf", "Scanln"},
		"path/filepath":                {"Abs", "EvalSymlinks", "Glob", "Walk", "WalkDir"},
		modulePath + "/notebooks/cell": {"Traces"},
	}
	// streamName matches the standard library's stream types and their constructors.
	streamName = regexp.MustCompile(`^(New|Limit|Multi|Tee)?(Reader|Buffer(String)?|Read[A-Z]\w*er)$|^File$`)
)

// isReadName reports whether a function with this name may read a file: ReadTraces and Load, but not the type Reader.
func isReadName(name string) bool {
	return name != "Reader" && (strings.HasPrefix(name, "Read") || strings.HasPrefix(name, "Load") || strings.HasPrefix(name, "Open"))
}

// checkIO returns an error if reachable code may read data that is not part of the
// computation's input. That is any use of ioPackages or ioFunctions, and any use of
// an imported function named Read…, Load… or Open…. A single call is exempt if it reads
//   - a runs.File of the input, whose content is hashed, or
//   - an open stream, since the code that opens it is checked.
func (m *mainPackage) checkIO(reachable []*declaration, hasFileInput bool) error {
	detector := ioDetector{dataFlow: newDataFlow(m.typeInfo, reachable), packages: m.packages, hasFileInput: hasFileInput}
	for _, d := range reachable {
		use := detector.findIO(d.node)
		if i := slices.IndexFunc(d.dotImports, func(path string) bool { return slices.Contains(ioPackages, path) }); i >= 0 {
			use = "package " + d.dotImports[i]
		}
		if use != "" {
			return fmt.Errorf("%s uses %s, so it may read data that is not a runs.File in its input", d.names[0], use)
		}
	}
	return nil
}

type ioDetector struct {
	*dataFlow
	packages     map[string]*goPackage
	hasFileInput bool
}

// findIO returns the source of the first expression under root that may perform I/O, or "".
func (d ioDetector) findIO(root ast.Node) string {
	isExempt := map[ast.Node]bool{}
	for n := range ast.Preorder(root) {
		switch n := n.(type) {
		case *ast.CallExpr:
			isExempt[n.Fun] = d.readsOnlyInput(n)
		case *ast.SelectorExpr:
			isExempt[n.Sel] = true // it is checked as part of n
		case *ast.KeyValueExpr:
			if _, isName := n.Key.(*ast.Ident); isName && d.info.Types[n.Key].Value == nil {
				isExempt[n.Key] = true // the name of a field
			}
		}
		if e, ok := n.(ast.Expr); ok && !isExempt[e] && (d.mayPerformIO(e) || d.createsFile(e)) {
			return types.ExprString(e)
		}
	}
	return ""
}

// mayPerformIO reports whether e names something that may perform I/O.
func (d ioDetector) mayPerformIO(e ast.Expr) bool {
	path, name := d.splitName(e)
	switch {
	case name == nil || d.isStreamName(e):
		return false
	case slices.Contains(ioPackages, path) || slices.Contains(ioFunctions[path], name.Name):
		return true
	}
	return isReadName(name.Name) && !d.isAnalysed(e, name)
}

// isAnalysed reports whether a name is declared in package main, and so is checked itself.
// The methods of interfaces and the functions in fields are not: they may be imported.
func (d ioDetector) isAnalysed(e ast.Expr, name *ast.Ident) bool {
	object := d.info.ObjectOf(name)
	if _, isSelector := e.(*ast.SelectorExpr); object == nil || !isSelector {
		return object != nil
	}
	if signature, ok := object.Type().Underlying().(*types.Signature); ok {
		return signature.Recv() != nil && !types.IsInterface(signature.Recv().Type())
	}
	return object.Type() != types.Typ[types.Invalid] // a field of an imported type may be a function
}

// createsFile reports whether e is a runs.File that does not come from the input.
func (d ioDetector) createsFile(e ast.Expr) bool {
	typeAndValue := d.info.Types[e]
	if !isFileType(typeAndValue.Type) {
		return false
	}
	if typeAndValue.Value != nil {
		return typeAndValue.Value.String() != `""`
	}
	switch e := e.(type) {
	case *ast.CallExpr:
		return d.info.Types[e.Fun].IsType() && !d.isInputPath(e)
	case *ast.BinaryExpr, *ast.SliceExpr:
		return true
	}
	return false
}

// readsOnlyInput reports whether call is a Read…, Load… or Open… of an input file or of a stream.
func (d ioDetector) readsOnlyInput(call *ast.CallExpr) bool {
	path, name := d.splitName(call.Fun)
	switch {
	case name == nil || !isReadName(name.Name) || slices.ContainsFunc(call.Args, d.isStringConstant):
		return false
	case slices.ContainsFunc(call.Args, d.isInputPath):
		return d.hasFileInput
	case slices.Contains(ioPackages, path):
		return false
	}
	selector, isMethod := call.Fun.(*ast.SelectorExpr)
	return isMethod && d.isStream(selector.X) || slices.ContainsFunc(call.Args, d.isStream)
}

// isStringConstant reports whether e may be a second path, beside an input file or a stream.
func (d ioDetector) isStringConstant(e ast.Expr) bool {
	value := d.info.Types[e].Value
	return value != nil && value.Kind() == constant.String
}

// isInputPath reports whether e is a runs.File of the input, or a conversion or copy of one.
func (d ioDetector) isInputPath(e ast.Expr) bool {
	e = ast.Unparen(e)
	if call, ok := e.(*ast.CallExpr); ok && d.info.Types[call.Fun].IsType() && len(call.Args) == 1 {
		return d.isInputPath(call.Args[0])
	}
	if typeAndValue := d.info.Types[e]; isFileType(typeAndValue.Type) {
		return typeAndValue.Value == nil && d.allSourcesMatch(e, func(source ast.Expr) bool { return source == nil || d.isInputPath(source) })
	}
	return len(d.sourcesOf(e)) > 0 && d.allSourcesMatch(e, d.isInputPath)
}

// isStream reports whether e is an open stream, such as an io.Reader or a *bytes.Buffer.
func (d ioDetector) isStream(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.CallExpr:
		path, name := d.splitName(e.Fun)
		return d.isStreamName(e.Fun) || path == "os" && name.Name == "Open"
	case *ast.StarExpr:
		return d.isStream(e.X)
	case *ast.UnaryExpr:
		return e.Op == token.AND && d.isStream(e.X)
	case *ast.CompositeLit:
		return d.isStream(e.Type)
	}
	if declaredType := d.declaredTypeOf(e); declaredType != nil {
		return d.isStream(declaredType)
	}
	return d.isStreamName(e) || len(d.sourcesOf(e)) > 0 && d.allSourcesMatch(e, d.isStream)
}

func (d ioDetector) isStreamName(e ast.Expr) bool {
	path, name := d.splitName(e)
	return d.packages[path] != nil && d.packages[path].Standard && path != "io/fs" && streamName.MatchString(name.Name)
}
