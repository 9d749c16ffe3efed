package cachekey

import (
	"bytes"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// moduleFiles is a program whose function compute uses a library and an embedded file.
var moduleFiles = map[string]string{
	"go.mod": "module example.com/m // a comment\n\ngo 1.27\n",
	"main.go": `package main

import (
	_ "embed"

	"example.com/m/library"
)

//go:embed map.txt
var layout string

func compute() string { return layout + library.Greet() }

func main() {}
`,
	"map.txt": "###",
	"library/library.go": `// Package library greets.
package library

import _ "embed"

//go:embed a.txt
var text string

//go:embed data/template.go
var template string

// Greet returns a greeting.
func Greet() string { return "// hello " + text }
`,
	"library/a.txt":            "// same",
	"library/b.txt":            "// same",
	"library/data/template.go": "package data // embedded",
	"library/library_test.go":  "package library",
	"library/other.go":         "//go:build plan9\n\npackage library\n\nconst other = 1\n",
	"library/cgo.go":           "//go:build plan9\n\npackage library\n\n// #define N 1\nimport \"C\"\n",
	"library/library.h":        "#define M 1\n",
}

func hashModule(t *testing.T, files map[string]string) []byte {
	p := testkit.Must(loadProgram(writeFiles(t, files), time.Now().Add(time.Hour)))
	return testkit.Must(p.hashCode([]string{"compute"}, nil, false))
}

func TestHashCode_EditsOfModule(t *testing.T) {
	original := hashModule(t, moduleFiles)
	for _, c := range []struct {
		file, before, after string
		changesHash         bool
	}{
		{"library/library.go", "// Greet returns a greeting.", "// Greet greets.\n//\n//nolint:all\n//go:generate true", false},
		{"library/library.go", "// Package library greets.\n", "", false},
		{"library/library.go", `{ return "// hello " + text }`, "{\n\t// Why.\n\treturn /* what */ \"// hello \" + text // how\n}", false},
		{"library/other.go", "const", "// A comment.\nconst", false},
		{"library/library_test.go", "library", "library_test", false},
		{"go.mod", "// a comment\n", "\n// another comment\n", false},

		{"library/library.go", "// hello", "// goodbye", true},
		{"library/library.go", "embed a.txt", "embed b.txt", true},
		{"library/a.txt", "same", "edited", true},
		{"library/data/template.go", "embedded", "edited", true},
		{"library/other.go", "plan9", "aix", true},
		{"library/other.go", "1", "2", true},
		{"library/cgo.go", "N 1", "N 2", true},
		{"library/library.h", "M 1", "M 2", true},
		{"map.txt", "###", "#.#", true},
		{"go.mod", "1.27", "1.26", true},
	} {
		files := maps.Clone(moduleFiles)
		files[c.file] = strings.Replace(files[c.file], c.before, c.after, 1)
		if changed := !bytes.Equal(hashModule(t, files), original); changed != c.changesHash || maps.Equal(files, moduleFiles) {
			t.Errorf("%s with %q: the hash changed: %t, expected %t", c.file, c.after, changed, c.changesHash)
		}
	}
}

func TestLoadProgram_FileNewerThanExecutable(t *testing.T) {
	_, err := loadProgram(writeFiles(t, moduleFiles), time.Now().Add(-time.Hour))
	if err == nil || !strings.Contains(err.Error(), "has changed since the program was built") {
		t.Errorf("got %v", err)
	}
}

func TestNormalizeGo_KeepsSignificantLineBreaks(t *testing.T) {
	if oneStatement, twoStatements := normalizeGo([]byte("{ return /* */ f() }")), normalizeGo([]byte("{ return //\nf() }")); bytes.Equal(oneStatement, twoStatements) {
		t.Errorf("both are %q", oneStatement)
	}
}
