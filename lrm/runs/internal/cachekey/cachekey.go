// Package cachekey hashes the source code that a computation depends on, and
// detects when its result may depend on more than that code and its input.
//
// A library is hashed by package, with all that it imports. Package main is
// hashed by declaration, since in a notebook it holds every cell. Comments and
// formatting are not part of either hash.
package cachekey

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/version"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
)

// A Symbol is a type or function that a package declares.
type Symbol struct{ Package, Name string }

// HashCode returns a hash of the code that symbols depend on, in the program whose
// main package is in sourceDir. If sourceDir is "", it hashes the executable.
// hasFileInput says that the computation's input holds a runs.File, which the code may then read.
//
// An error says why the hash does not determine the code's behaviour. The hash
// then covers what could be identified, and may be nil.
func HashCode(sourceDir string, symbols map[Symbol]bool, hasFileInput bool) ([]byte, error) {
	var mainNames, importPaths []string
	for symbol := range symbols {
		if symbol.Package == "main" {
			mainNames = append(mainNames, symbol.Name)
		} else {
			importPaths = append(importPaths, symbol.Package)
		}
	}
	if sourceDir == "" {
		if len(mainNames) > 0 { // its functions may read flags or files
			return nil, errors.New("it uses code of package main, and Store.Source is not set")
		}
		return hashExecutable()
	}
	p, err := loadProgramOnce(sourceDir)
	if err != nil {
		return nil, fmt.Errorf("the program's source cannot be read: %w", err)
	}
	return p.hashCode(mainNames, importPaths, hasFileInput)
}

// Preload starts to read the program in sourceDir, so that [HashCode] waits less.
func Preload(sourceDir string) {
	if sourceDir != "" {
		go func() { _, _ = loadProgramOnce(sourceDir) }() // HashCode reports the error
	}
}

func (p *program) hashCode(mainNames, importPaths []string, hasFileInput bool) ([]byte, error) {
	hash, reachable := sha256.New(), p.main.findReachable(mainNames)
	var texts []string
	for _, d := range reachable {
		texts, importPaths = append(texts, d.text), append(importPaths, d.imports...)
	}
	slices.Sort(texts)
	fmt.Fprintf(hash, "%s %q", version.Lang(runtime.Version()), slices.Compact(texts))

	packageHashes, err := p.collectPackageHashes(importPaths)
	for _, path := range slices.Sorted(maps.Keys(packageHashes)) {
		fmt.Fprintf(hash, "%s %x", path, packageHashes[path])
	}
	return hash.Sum(nil), cmp.Or(err,
		p.main.checkIO(reachable, hasFileInput),
		p.main.checkVariables(reachable),
		p.main.checkImportedVariables(packageHashes))
}

// collectPackageHashes returns the hashes, by import path, of the given packages
// and their transitive imports, except those of the standard library.
func (p *program) collectPackageHashes(paths []string) (hashes map[string][]byte, err error) {
	hashes = map[string][]byte{}
	for i := 0; i < len(paths); i++ {
		switch path, pkg := paths[i], p.packages[paths[i]]; {
		case path == "C":
		case pkg == nil:
			err = fmt.Errorf("the program in Store.Source does not import %s", path)
		case !pkg.Standard && hashes[path] == nil:
			hashes[path] = pkg.hash
			if pkg.moduleVersion() == "" { // otherwise the hashed go.mod files fix the versions of its imports
				paths = append(paths, pkg.Imports...)
			}
		}
	}
	return hashes, err
}

var hashExecutable = sync.OnceValues(func() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return HashFile(path)
})

// HashFile returns the SHA-256 hash of a file's content.
func HashFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), err
}
