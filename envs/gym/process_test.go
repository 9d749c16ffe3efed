//go:build unix

package gym_test

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lrm-go/rewardmachines/envs/gym"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// newFaultyOptions selects an environment that has a fault on its 50th step, and a child process.
func newFaultyOptions(fault, pidFile string) gym.Options {
	return gym.Options{ID: faultyID, Args: args{"fault": fault, "at": "50", "pid_file": pidFile}}
}

func newShortConfig() train.Config {
	config := train.Default()
	config.Machine, config.Steps, config.EvaluateEvery, config.EvaluationSteps = lrm.OneState(), 100, 100, 10
	return config
}

func isRunning(pid int) bool {
	status, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "status"))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(status), "(zombie)")
}

// waitForExit fails unless the processes in pidFile exit. It runs the garbage collector if collectsGarbage is set.
func waitForExit(t *testing.T, pidFile string, collectsGarbage bool) {
	t.Helper()
	deadline := time.Now().Add(20 * time.Second)
	for field := range strings.FieldsSeq(string(testkit.Must(os.ReadFile(pidFile)))) {
		for pid := testkit.Must(strconv.Atoi(field)); isRunning(pid); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("process %d is still running", pid)
			}
			if collectsGarbage {
				runtime.GC()
			}
		}
	}
}

func TestTrain_KeepsRunAfterFault(t *testing.T) {
	for fault, expected := range map[string][]string{
		"exception":   {"ValueError: the door is stuck", "Traceback", `fixtures.py", line`},
		"exit":        {"died (exit status 7)"},
		"segfault":    {"died (signal: segmentation fault", "in step"},
		"hang":        {"did not reply within 3s", "in step"},
		"observation": {"observation is 99: expected 0 to 4"},
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			pidFile := filepath.Join(t.TempDir(), "pids")
			options := newFaultyOptions(fault, pidFile)
			if fault == "hang" {
				options.Timeout = 3 * time.Second
			}
			run, err := train.Train(t.Context(), loadEnvironment(t, options).New, tabular.Q, newShortConfig())
			assertErrorContains(t, err, expected...)
			if !errors.Is(err, train.ErrEnv) || run.Steps != 49 {
				t.Errorf("the run has %d steps, expected 49 and an ErrEnv", run.Steps)
			}
			waitForExit(t, pidFile, false)
		})
	}
}

func TestTrain_ToleratesPrinting(t *testing.T) {
	var output strings.Builder
	pidFile := filepath.Join(t.TempDir(), "pids")
	options := newFaultyOptions("print", pidFile)
	options.Output = &output
	testkit.Must(train.Train(t.Context(), loadEnvironment(t, options).New, tabular.Q, newShortConfig()))
	if text := output.String(); !strings.Contains(text, "from Python\n") || strings.Count(text, "from C\n") != 20_000 {
		t.Errorf("the output is %.100q", text)
	}
	waitForExit(t, pidFile, false)
}

// A callbackWriter calls itself on each write.
type callbackWriter func()

func (w callbackWriter) Write(data []byte) (int, error) {
	w()
	return len(data), nil
}

func TestLoad_Cancellation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "slow.py")
	testkit.Must(0, os.WriteFile(path, []byte("import os, time\nopen(__file__ + '.pid', 'w').write(str(os.getpid()))\nprint()\ntime.sleep(600)"), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := gym.Load(ctx, gym.Options{ID: path + ":make", Python: testkit.RequirePython(t), Timeout: time.Hour, Output: callbackWriter(cancel)})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v, expected a cancellation", err)
	}
	waitForExit(t, path+".pid", false)
}

func TestEnv_ExitsWhenGarbageCollected(t *testing.T) {
	pidFile := filepath.Join(t.TempDir(), "pids")
	loadEnvironment(t, newFaultyOptions("none", pidFile)).New().Reset(0)
	waitForExit(t, pidFile, true)
}

func TestEnv_ExitsWhenParentIsKilled(t *testing.T) {
	const pidFileVariable = "GYM_TEST_PID_FILE" // set in the parent, which is a second run of this test
	if pidFile := os.Getenv(pidFileVariable); pidFile != "" {
		options := newFaultyOptions("hang", pidFile)
		options.Output = os.Stdout
		lrm.Collect(loadEnvironment(t, options).New, 100, 0)
		return
	}
	testkit.RequirePython(t)
	pidFile := filepath.Join(t.TempDir(), "pids")
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), pidFileVariable+"="+pidFile)
	stdout := testkit.Must(parent.StdoutPipe())
	testkit.Must(0, parent.Start())
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	testkit.Must(0, parent.Process.Kill())
	if err := parent.Wait(); line != "hanging\n" {
		t.Fatalf("the parent printed %q, and ended with %v", line, err)
	}
	waitForExit(t, pidFile, false)
}
