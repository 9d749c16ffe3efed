//go:build unix

package sweep

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// A fakeCluster replaces Slurm's commands by shell scripts that record their arguments.
type fakeCluster struct {
	binDirectory string
	store        *runs.Store
	jobs         []*job // five runs
}

// newFakeCluster takes the body of each command's script.
func newFakeCluster(t *testing.T, scripts map[string]string) fakeCluster {
	c := fakeCluster{binDirectory: t.TempDir(), store: testkit.Must(runs.Open(t.TempDir()))}
	for name, body := range scripts {
		script := "#!/bin/sh\nprintf '%s\\n' \"$@\" >\"$0.args\"\n" + body + "\n"
		testkit.Must(0, os.WriteFile(filepath.Join(c.binDirectory, name), []byte(script), 0o777))
	}
	t.Setenv("PATH", c.binDirectory)
	t.Setenv("SBATCH_CLUSTERS", "")
	c.jobs = testkit.Must(Sweep{Seeds: Seeds(5), Variants: []Variant{newSpyVariant("a", func() error { return nil })}}.listJobs())
	testkit.Must(0, assignIDs(t.Context(), c.store, c.jobs))
	return c
}

// readArgs returns the arguments of a command's last call.
func (c fakeCluster) readArgs(command string) []string {
	return strings.Split(strings.TrimSpace(string(testkit.Must(os.ReadFile(filepath.Join(c.binDirectory, command+".args"))))), "\n")
}

func (c fakeCluster) hasArrayFile(name string) bool {
	return len(testkit.Must(filepath.Glob(filepath.Join(c.store.Dir, "slurm-*", name)))) > 0
}

// writeTaskLog is a part of a script that creates the log of task 0.
const writeTaskLog = `for arg; do case $arg in --output=*) log=${arg#--output=}; echo output >"${log%/*}/0.log";; esac; done; `

func TestSlurm_ArrayFlags(t *testing.T) {
	for _, test := range []struct {
		slurm            Slurm
		config, expected string
	}{
		{Slurm{}, "", "--array=0-4"},
		{Slurm{MaxConcurrentTasks: 2}, "MaxArraySize            = 1001", "--array=0-4%2"},
		{Slurm{}, "MaxArraySize            = 3", "--array=0-2"},
		{Slurm{MaxTasks: 4}, "MaxArraySize = 100001\nSchedulerParameters = bf_continue,max_array_tasks=2", "--array=0-1"},
		{Slurm{MaxTasks: 4}, "MaxArraySize = 1001", "--array=0-3"},
	} {
		c := newFakeCluster(t, map[string]string{"sbatch": "echo 7", "scontrol": "echo '" + test.config + "'"})
		testkit.Must(0, test.slurm.runJobs(t.Context(), c.store, c.jobs))
		if args := c.readArgs("sbatch"); !slices.Contains(args, test.expected) || !slices.Contains(args, "--open-mode=append") {
			t.Errorf("%+v with %q: sbatch got %q, expected %s", test.slurm, test.config, args, test.expected)
		}
	}
}

func TestSlurm_RefusedArray(t *testing.T) {
	for expected, slurm := range map[string]Slurm{
		"refused the job array (exit status 1): invalid partition": {Flags: []string{"--quiet"}},
		"sets sbatch's --array itself":                             {Flags: []string{"--array=0-9%2"}},
		"MaxConcurrentTasks must be at least 0":                    {MaxConcurrentTasks: -1},
		"job arrays are disabled":                                  {Flags: []string{"-Mother"}},
	} {
		c := newFakeCluster(t, map[string]string{
			"sbatch":   "echo invalid partition >&2; exit 1",
			"scontrol": `[ "$1" = --clusters=other ] && echo MaxArraySize = 0`,
		})
		expectError(t, slurm.runJobs(t.Context(), c.store, c.jobs), expected)
		if c.hasArrayFile(planFile) {
			t.Errorf("%+v left its directory in the store", slurm)
		}
	}
}

func TestSlurm_QuietFailedTask(t *testing.T) {
	for _, script := range []string{writeTaskLog + "exit 3", writeTaskLog + "echo a warning >&2; exit 1"} {
		c := newFakeCluster(t, map[string]string{"sbatch": script})
		if err := (Slurm{Flags: []string{"--quiet"}}).runJobs(t.Context(), c.store, c.jobs); err != nil || !c.hasArrayFile("0.log") {
			t.Errorf("the error is %v, and the log exists: %t", err, c.hasArrayFile("0.log"))
		}
		expectError(t, c.jobs[0].err, "0.log")
	}
}

func TestSlurm_KeepsLogsOnlyAfterFailure(t *testing.T) {
	for exit, expected := range map[string]bool{"exit 0": false, "exit 1": true} {
		c := newFakeCluster(t, map[string]string{"sbatch": writeTaskLog + "echo 7; " + exit})
		testkit.Must(0, Cores(1).runJobs(t.Context(), c.store, c.jobs[:1]))
		if err := (Slurm{}).runJobs(t.Context(), c.store, c.jobs[:1]); err != nil || c.hasArrayFile("0.log") != expected {
			t.Errorf("every run is done and sbatch ends with %s: the error is %v, and the log exists: %t", exit, err, !expected)
		}
	}
}

func TestSlurm_CancelsOnSelectedCluster(t *testing.T) {
	for _, test := range []struct{ flags, variable, output, expected string }{
		{"--clusters=a,b", "", "7;b", "--clusters=b"},
		{"--quiet --clusters=a,b", "", "", "--clusters=a,b"},
		{"--clusters a", "", "", "--clusters=a"},
		{"-M a --cluster=b", "c", "", "--clusters=b"},
		{"-Ma --mem=1G", "", "", "--clusters=a"},
		{"", "c", "", "--clusters=c"},
		{"--cluster-constraint=a", "", "7", "--name=lrm-slurm-"},
	} {
		c := newFakeCluster(t, map[string]string{"sbatch": "echo '" + test.output + "'; kill -KILL $$", "scancel": ""})
		t.Setenv("SBATCH_CLUSTERS", test.variable)
		expectError(t, Slurm{Flags: strings.Fields(test.flags)}.runJobs(t.Context(), c.store, c.jobs), "the job array was cancelled")
		if args := c.readArgs("scancel"); !strings.HasPrefix(args[0], test.expected) {
			t.Errorf("%+v: scancel got %q", test, args)
		}
	}
}

func TestSlurm_FailedCancelKeepsDirectory(t *testing.T) {
	c := newFakeCluster(t, map[string]string{"sbatch": "", "scancel": "echo no controller >&2; exit 1"})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	expectError(t, Slurm{}.runJobs(ctx, c.store, c.jobs), "may still be running: scancel (exit status 1): no controller")
	if !c.hasArrayFile(planFile) {
		t.Error("the plan of an array that may be running was removed")
	}
}
