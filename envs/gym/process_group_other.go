//go:build !unix

package gym

import (
	"errors"
	"os"
	"os/exec"
)

// A processGroup cannot be started on this system.
type processGroup struct{}

func startInGroup(*exec.Cmd) (*processGroup, error) {
	return nil, errors.New("this needs Linux or macOS: on Windows, use WSL")
}

func (*processGroup) kill() {}

func (*processGroup) wait() {}

func requestTraceback(*os.Process) {}
