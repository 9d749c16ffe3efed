//go:build slurm

package sweep

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// These tests need the one-node cluster of slurm.sh: make test-slurm runs them.

func buildProgram(t *testing.T, pkg string) string {
	if os.Getenv("SLURM_CONF") == "" {
		t.Fatal("run this through slurm.sh, so that it cannot reach a real cluster")
	}
	program := filepath.Join(t.TempDir(), "program")
	if out, err := exec.Command("go", "build", "-o", program, pkg).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return program
}

// newStorePath returns a path with characters that are special to a shell or to sbatch.
func newStorePath(t *testing.T) string {
	return filepath.Join(t.TempDir(), `a store; $HOME 'é' 100%a`)
}

func runSweepProgram(t *testing.T, program string, args ...string) *Results {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	return testkit.Must(Read(bytes.NewReader(out)))
}

func runSlurmCommand(name string, args ...string) string {
	return strings.TrimSpace(string(testkit.Must(exec.Command(name, args...).Output())))
}

func isQueueEmpty() bool { return runSlurmCommand("squeue", "--noheader") == "" }

// waitUntil polls condition. The timeout of go test ends a wait that never does.
func waitUntil(condition func() bool) {
	for !condition() {
		time.Sleep(100 * time.Millisecond)
	}
}

// interruptSweep sends SIGINT to a running lrm sweep, and waits for it and its array to end.
func interruptSweep(t *testing.T, command *exec.Cmd) {
	t.Helper()
	testkit.Must(0, command.Process.Signal(os.Interrupt))
	if _ = command.Wait(); command.ProcessState.ExitCode() != 130 {
		t.Errorf("the sweep ended with %v", command.ProcessState)
	}
	waitUntil(isQueueEmpty)
}

// Four runs are pending, and the cluster's MaxArraySize is 3.
func TestSlurm_MatchesCores(t *testing.T) {
	lrm, store := buildProgram(t, "../cmd/lrm"), newStorePath(t)
	run := func(store string, extraArgs ...string) *Results {
		return runSweepProgram(t, lrm, append([]string{
			"sweep", "-store", store, "-env", "cookie", "-steps", "80000", "-json", "-variant", "$(exit) 'x': -agent qrm", "-variant", "deep:",
		}, extraArgs...)...)
	}
	local := run(store, "-seeds", "1")
	mixed := run(store, "-seeds", "3", "-slurm", "-sbatch=--time=5")
	if !reflect.DeepEqual(mixed.Variants[0].Runs[0], local.Variants[0].Runs[0]) || !reflect.DeepEqual(mixed, run(store, "-seeds", "3")) {
		t.Error("a stored run was trained again")
	}
	if got, expected := collectCurves(mixed), collectCurves(run(t.TempDir(), "-seeds", "3")); len(got) != 6 || !reflect.DeepEqual(got, expected) {
		t.Errorf("Slurm gave %v, and Cores %v", got, expected)
	}

	out, err := exec.Command(lrm, "sweep", "-store", store, "-env", "keys", "-slurm", "-sbatch=--quiet", "-sbatch=--partition=none").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "invalid partition") {
		t.Errorf("got %v: %s", err, out)
	}
}

func TestSlurm_UserProgramWithFailures(t *testing.T) {
	results := runSweepProgram(t, buildProgram(t, "./testdata/worker"), newStorePath(t), "--quiet")
	if working := results.Variants[0].Runs[0]; !working.Done || len(working.Curve) != 6 {
		t.Errorf("the working run is %+v", working)
	}
	expectError(t, results.Err(), "failing, seed 0: injected error")
	expectError(t, results.Err(), "exiting, seed 0: its Slurm task ended")
	if _, log, _ := strings.Cut(results.Variants[2].Runs[0].Failure, "see "); testkit.Must(os.Stat(log)).IsDir() {
		t.Errorf("%s is not a log file", log)
	}
}

func TestSlurm_InterruptAndResume(t *testing.T) {
	lrm, dir := buildProgram(t, "../cmd/lrm"), newStorePath(t)
	args := []string{"sweep", "-env", "cookie", "-agent", "ppo", "-steps", "150000", "-seeds", "1", "-json", "-store"}
	command := exec.Command(lrm, append(args, dir, "-slurm")...)
	testkit.Must(0, command.Start())
	store := testkit.Must(runs.Open(dir))
	waitUntil(func() bool { return len(testkit.Must(store.List())) > 0 })
	interruptSweep(t, command)
	if e := testkit.Must(store.List())[0]; e.Done {
		t.Fatal("the array was not cancelled")
	}
	if got, expected := collectCurves(runSweepProgram(t, lrm, append(args, dir, "-slurm")...)), collectCurves(runSweepProgram(t, lrm, append(args, t.TempDir())...)); !reflect.DeepEqual(got, expected) {
		t.Errorf("the resumed sweep gave %v, and an uninterrupted one %v", got, expected)
	}
}

func TestSlurm_ThrottleAndRequeue(t *testing.T) {
	lrm, dir := buildProgram(t, "../cmd/lrm"), t.TempDir()
	command := exec.Command(lrm, "sweep", "-env", "cookie", "-agent", "ppo", "-steps", "100000000", "-seeds", "2", "-store", dir, "-slurm", "-cores", "1")
	testkit.Must(0, command.Start())
	store := testkit.Must(runs.Open(dir))
	waitUntil(func() bool { return len(testkit.Must(store.List())) > 0 })
	if reasons := runSlurmCommand("squeue", "--noheader", "--states=PENDING", "--format=%r"); reasons != "JobArrayTaskLimit" {
		t.Errorf("the node has a free CPU, and the reasons for pending tasks are %q", reasons)
	}

	listRunningTasks := func() string { return runSlurmCommand("squeue", "--noheader", "--states=RUNNING", "--format=%i") }
	task := listRunningTasks()
	runSlurmCommand("scancel", strings.TrimSuffix(task, "_0")+"_1")
	runSlurmCommand("scontrol", "requeue", task)
	waitUntil(func() bool { return listRunningTasks() == "" })
	waitUntil(func() bool { return listRunningTasks() == task })
	restartTime := time.Now() // a later checkpoint shows that the second attempt has opened its log
	waitUntil(func() bool { return testkit.Must(store.List())[0].Saved.After(restartTime) })
	interruptSweep(t, command)
	logPath := testkit.Must(filepath.Glob(filepath.Join(dir, "slurm-*", "0.log")))[0]
	if log := string(testkit.Must(os.ReadFile(logPath))); !strings.Contains(log, "REQUEUE") {
		t.Errorf("the log lacks the end of the first attempt:\n%s", log)
	}
}
