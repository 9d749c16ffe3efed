package main

import (
	"context"
	"encoding/json/v2"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// A shell runs lrm in a temporary directory, which starts as a copy of the project's testdata.
type shell struct {
	*testing.T
	ctx   context.Context
	stdin io.Reader
}

// newShell also copies the content of extraDirectories into the working directory.
func newShell(t *testing.T, extraDirectories ...string) shell {
	directory := t.TempDir()
	for _, source := range append(extraDirectories, filepath.Join("..", "..", "..", "testdata")) {
		testkit.Must(0, os.CopyFS(directory, os.DirFS(source)))
	}
	t.Chdir(directory)
	return shell{t, t.Context(), strings.NewReader("")}
}

func (s shell) withStdin(text string) shell { return shell{s.T, s.ctx, strings.NewReader(text)} }

func (s shell) run(commandLine string) (stdout, stderr string, status int) {
	var stdoutBuffer, stderrBuffer strings.Builder
	status = run(s.ctx, strings.Fields(commandLine), console{s.stdin, &stdoutBuffer, &stderrBuffer})
	return stdoutBuffer.String(), stderrBuffer.String(), status
}

// mustRun returns the standard output of a command that must succeed.
func (s shell) mustRun(commandLine string) string {
	s.Helper()
	stdout, stderr, status := s.run(commandLine)
	if status != exitSuccess {
		s.Fatalf("lrm %s: status %d: %s", commandLine, status, stderr)
	}
	return stdout
}

// runJSON decodes the standard output of a command that must succeed.
func (s shell) runJSON[T any](commandLine string) (result T) {
	s.Helper()
	if err := json.Unmarshal([]byte(s.mustRun(commandLine)), &result); err != nil {
		s.Fatalf("lrm %s: %v", commandLine, err)
	}
	return result
}

// expectError checks that a command fails before it prints a result, with expected in its error message.
func (s shell) expectError(commandLine, expected string) {
	s.Helper()
	if stdout, stderr, status := s.run(commandLine); status == exitSuccess || stdout != "" || !strings.Contains(stderr, expected) {
		s.Errorf("lrm %s: status %d, stdout %.100q, stderr %q; expected the error %s", commandLine, status, stdout, stderr, expected)
	}
}

func (s shell) writeFile(name, text string) { testkit.Must(0, os.WriteFile(name, []byte(text), 0o600)) }

func (s shell) readFile(name string) string { return string(testkit.Must(os.ReadFile(name))) }

// On postOfficeMap, postOfficeTask is to get the mail and then reach the office, which takes 2 + 4 steps.
const (
	postOfficeMap  = "m.@.o\n\nm = place m\no = place o\n"
	postOfficeTask = "0\n[2]\n(0,1,'m',ConstantRewardFunction(0))\n(0,0,'!m',ConstantRewardFunction(0))\n" +
		"(1,2,'o',ConstantRewardFunction(2))\n(1,1,'!o',ConstantRewardFunction(0))\n"
)
