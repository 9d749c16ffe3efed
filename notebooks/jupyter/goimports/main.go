// Goimports is the goimports that the notebooks' kernel runs on each cell: it
// imports the library's packages by name, and then does what the usual one does.
//
//	goimports -w FILE
package main

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/tools/imports"

	"github.com/lrm-go/rewardmachines/notebooks/jupyter/internal/autoimport"
)

func main() {
	if err := fixImports(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func fixImports(arguments []string) error {
	if len(arguments) != 2 || arguments[0] != "-w" {
		return errors.New("usage: goimports -w FILE")
	}
	path := arguments[1]
	packages, err := autoimport.FindPackages(os.Getenv(autoimport.RootVariable))
	if err != nil {
		return err
	}
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if source, err = imports.Process(path, []byte(packages.AddImports(string(source))), nil); err != nil {
		return err
	}
	return os.WriteFile(path, source, 0o666)
}
