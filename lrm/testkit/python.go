package testkit

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
)

// RequirePython returns the interpreter $LRM_PYTHON, or else python3.
// If that cannot import Gymnasium, the test is skipped, or fails in CI.
func RequirePython(t testing.TB) string {
	t.Helper()
	python, err := findPython()
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return python
}

var findPython = sync.OnceValues(func() (string, error) {
	python := cmp.Or(os.Getenv("LRM_PYTHON"), "python3")
	if err := exec.Command(python, "-c", "import gymnasium").Run(); err != nil {
		return "", fmt.Errorf("%s cannot import Gymnasium (%w): run make test, or set LRM_PYTHON", python, err)
	}
	return python, nil
})
