package cachekey

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
)

// A program is the source of the running program.
type program struct {
	packages map[string]*goPackage // by import path
	main     *mainPackage
}

// A goPackage is a package as "go list" describes it, with its hashes.
type goPackage struct {
	ImportPath, Name, Dir string
	Standard              bool
	Imports               []string
	Module                *goModule

	GoFiles, CgoFiles, IgnoredGoFiles                              []string
	CFiles, CXXFiles, HFiles, SFiles, SysoFiles, IgnoredOtherFiles []string
	EmbedFiles                                                     []string

	hash      []byte
	embedHash []byte // of EmbedFiles alone
}

type goModule struct {
	Path, Version, GoMod string
	Replace              *goModule
}

var programLoaders sync.Map // of func() (*program, error), by source directory

// loadProgramOnce returns the program as it was at the first call.
func loadProgramOnce(sourceDir string) (*program, error) {
	load, _ := programLoaders.LoadOrStore(sourceDir, sync.OnceValues(func() (*program, error) {
		executable, err := os.Executable()
		if err != nil {
			return nil, err
		}
		info, err := os.Stat(executable)
		if err != nil {
			return nil, err
		}
		return loadProgram(sourceDir, info.ModTime())
	}))
	return load.(func() (*program, error))()
}

// loadProgram fails if a file was modified after buildTime, since it is then not the code that is running.
func loadProgram(sourceDir string, buildTime time.Time) (*program, error) {
	packages, err := listPackages(sourceDir)
	if err != nil {
		return nil, err
	}
	if len(packages) == 0 || packages[len(packages)-1].Name != "main" {
		return nil, fmt.Errorf("%s holds no main package", sourceDir)
	}
	p := &program{packages: map[string]*goPackage{}}
	errs := make([]error, len(packages))
	var hashing sync.WaitGroup
	for i, pkg := range packages {
		p.packages[pkg.ImportPath] = pkg
		hashing.Go(func() { errs[i] = pkg.computeHashes(buildTime) })
	}
	hashing.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	p.main, err = parseMainPackage(packages[len(packages)-1], p.packages)
	return p, err
}

// listPackages returns the transitive imports of the package in dir, and then that package.
func listPackages(dir string) (packages []*goPackage, err error) {
	var fieldNames []string
	for field := range reflect.TypeFor[goPackage]().Fields() {
		if field.IsExported() {
			fieldNames = append(fieldNames, field.Name)
		}
	}
	var stderr bytes.Buffer
	command := exec.Command("go", "list", "-deps", "-json="+strings.Join(fieldNames, ","), ".")
	command.Dir, command.Stderr = dir, &stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	for decoder := jsontext.NewDecoder(bytes.NewReader(output)); decoder.PeekKind() == '{'; {
		pkg := new(goPackage)
		if err := json.UnmarshalDecode(decoder, pkg); err != nil {
			return nil, err
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}

// moduleVersion returns module@version for a package of a published module, or "" for one that can be edited.
func (pkg *goPackage) moduleVersion() string {
	if pkg.Module == nil {
		return ""
	}
	if m := cmp.Or(pkg.Module.Replace, pkg.Module); m.Version != "" {
		return m.Path + "@" + m.Version
	}
	return ""
}

// computeHashes covers the files for every platform, and no absolute path, so that a key is the same on every computer.
func (pkg *goPackage) computeHashes(buildTime time.Time) (err error) {
	if pkg.Standard || pkg.moduleVersion() != "" {
		pkg.hash = []byte(pkg.moduleVersion())
		return nil
	}
	hashFiles := func(dir string, names []string, normalize func([]byte) []byte) []byte {
		hash := sha256.New()
		for _, name := range slices.Sorted(slices.Values(names)) {
			data, readErr := readUnmodifiedFile(filepath.Join(dir, name), buildTime)
			err = cmp.Or(err, readErr)
			fmt.Fprintf(hash, "%s %x\n", name, sha256.Sum256(normalize(data)))
		}
		return hash.Sum(nil)
	}
	verbatim := func(data []byte) []byte { return data }
	isTest := func(name string) bool { return strings.HasSuffix(name, "_test.go") }
	goFiles := slices.DeleteFunc(slices.Concat(pkg.GoFiles, pkg.CgoFiles, pkg.IgnoredGoFiles), isTest)
	otherFiles := slices.Concat(pkg.CFiles, pkg.CXXFiles, pkg.HFiles, pkg.SFiles, pkg.SysoFiles, pkg.IgnoredOtherFiles)

	pkg.embedHash = hashFiles(pkg.Dir, pkg.EmbedFiles, verbatim)
	pkg.hash = slices.Concat(hashFiles(pkg.Dir, goFiles, normalizeGoFile), hashFiles(pkg.Dir, otherFiles, verbatim), pkg.embedHash)
	if pkg.Module != nil && pkg.Name != "main" {
		dir, name := filepath.Split(pkg.Module.GoMod)
		pkg.hash = append(pkg.hash, hashFiles(dir, []string{name}, normalizeGoMod)...)
	}
	return err
}

func readUnmodifiedFile(path string, buildTime time.Time) ([]byte, error) {
	data, err := os.ReadFile(path)
	info, statErr := os.Stat(path)
	if err := cmp.Or(err, statErr); err != nil {
		return nil, err
	}
	if info.ModTime().After(buildTime) && info.ModTime().Before(time.Now()) { // a time in the future is clock skew
		return nil, fmt.Errorf("%s has changed since the program was built", path)
	}
	return data, nil
}
