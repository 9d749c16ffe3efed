// Package autoimport adds the imports of the library's packages to a cell's program.
//
// The usual tools import a package only if it has every name that the program uses, so they
// report the typo plots.Heatmpa as "undefined: plots". This package needs only the package's name.
package autoimport

import (
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// RootVariable is the environment variable that holds the directory of the library's checkout.
const RootVariable = "LRM_ROOT"

const modulePath = "github.com/lrm-go/rewardmachines"

// Packages maps the name of each package to its import path.
type Packages map[string]string

// FindPackages returns the importable packages of the checkout at root, and those of gonum that restyle a plot.
func FindPackages(root string) (Packages, error) {
	if root == "" {
		return nil, fmt.Errorf("$%s is not set: this program is started by the notebooks' kernel", RootVariable)
	}
	packages := Packages{"plot": "gonum.org/v1/plot", "plotter": "gonum.org/v1/plot/plotter", "vg": "gonum.org/v1/plot/vg"}
	checkout := os.DirFS(root)
	visit := func(name string, entry fs.DirEntry, err error) error {
		switch directory := path.Dir(name); {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains([]string{"internal", "testdata", "cmd", "jupyter", "benchmark"}, entry.Name())):
			return fs.SkipDir
		case path.Ext(name) == ".go" && packages[path.Base(directory)] == "":
			packages[path.Base(directory)] = path.Join(modulePath, directory)
		}
		return nil
	}
	var errs []error
	for _, directory := range []string{"lrm", "envs", "nets", "notebooks"} {
		errs = append(errs, fs.WalkDir(checkout, directory, visit))
	}
	return packages, errors.Join(errs...)
}

// AddImports imports each package whose name precedes a dot in source, unless source already imports that name.
// The imports go on the line of the package clause, so no position after that line changes. The rest of
// source need not parse. An import is unused if the name before the dot was a variable's.
func (p Packages) AddImports(source string) string {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", source, parser.ImportsOnly) // a partial result is enough
	if file.Name.Name == "" {
		return source
	}
	isImported := map[string]bool{}
	for _, spec := range file.Imports {
		if importPath, _ := strconv.Unquote(spec.Path.Value); spec.Name != nil {
			isImported[spec.Name.Name] = true
		} else {
			isImported[path.Base(importPath)] = true
		}
	}
	var imports strings.Builder
	for _, name := range listQualifiers(source) {
		if p[name] != "" && !isImported[name] {
			fmt.Fprintf(&imports, "; import %q", p[name])
			isImported[name] = true
		}
	}
	offset := files.Position(file.Name.End()).Offset
	return source[:offset] + imports.String() + source[offset:]
}

// listQualifiers returns each identifier that is followed by a dot and not preceded by one.
func listQualifiers(source string) (names []string) {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	for previous, candidate := token.ILLEGAL, ""; previous != token.EOF; {
		_, kind, text := tokens.Scan()
		if kind == token.PERIOD && candidate != "" {
			names = append(names, candidate)
		}
		if candidate = ""; kind == token.IDENT && previous != token.PERIOD {
			candidate = text
		}
		previous = kind
	}
	return names
}
