package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/sweep"
)

func TestSweep_MatchesTrainAndReusesRuns(t *testing.T) {
	s := newShell(t)
	const flags = " -env cookie -machine perfect -steps 20000 -json"
	first := s.runJSON[sweep.Results]("sweep -store store -agent q,qrm -seeds 7-8" + flags)
	second := s.runJSON[sweep.Results]("sweep -store store -agent qrm -seeds 8-9 -csv s.csv -curves c.csv -plot p.pdf" + flags)
	single := s.runJSON[runResultJSON]("train -agent qrm -seed 8" + flags)
	before, after := first.Variants[1].Runs[1], second.Variants[0].Runs[0]
	if before.Seconds != after.Seconds || !slices.Equal(after.Curve, []float64{single.Curve[0].Reward, single.Curve[1].Reward}) {
		t.Errorf("seed 8 gave %+v, then %+v, and in train %v", before, after, single.Curve)
	}
	for file, prefix := range map[string]string{"s.csv": "group,variant,steps", "c.csv": "group,variant,seed", "p.pdf": "%PDF"} {
		if text, err := os.ReadFile(file); !strings.HasPrefix(string(text), prefix) {
			t.Errorf("%s starts %.20q, with the error %v", file, text, err)
		}
	}
}

func TestSweep_ReportsFailedRun(t *testing.T) {
	stdout, stderr, status := newShell(t).run("sweep -store store -env tmaze -agent q,ppo -machine perfect -steps 10000 -seeds 1")
	if status != exitFailure || !strings.Contains(stdout, "q on tmaze") || !strings.Contains(stdout, "1 failed") || !strings.Contains(stderr, "ppo on tmaze, seed 0: ") {
		t.Errorf("status %d:\n%s%s", status, stdout, stderr)
	}
}

func TestExpandVariants_OwnEnvOverrides(t *testing.T) {
	flags := flag.NewFlagSet("", flag.PanicOnError)
	options := defineSweepFlags(flags)
	_ = flags.Parse([]string{
		"-env", "keys,cookie", "-steps", "1", "-variant", "a b:", "-variant", `c: -agent q  -machine "my file.rm"`, "-variant", "a b: -env keys -steps 2",
	})
	variants, err := options.expandVariants()
	var got []string
	for _, v := range variants {
		got = append(got, fmt.Sprint(v.env.name, "/", v.name, "/", v.agent, "/", v.machine, "/", v.overrides[len(v.overrides)-1].value))
	}
	expected := []string{"keys/a b/dqrm/learned/2", "keys/c/q/my file.rm/1", "cookie/a b/dqrm/learned/1", "cookie/c/q/my file.rm/1"}
	if !slices.Equal(got, expected) {
		t.Errorf("got %q and the error %v", got, err)
	}
}

func TestSweep_ErrorMessages(t *testing.T) {
	s := newShell(t)
	for flags, expected := range map[string]string{
		"":                                "-env is missing",
		"-env cookie,kees":                `"kees"`,
		"-env cookie -agent dqrm,dqn":     `unknown agent "dqn"`,
		"-env cookie -seed 3":             "takes -seeds",
		"-env cookie -seeds 0":            "FIRST-LAST",
		"-env cookie -seeds 9-3":          "FIRST-LAST",
		"-env cookie -seeds 0-999999999":  "FIRST-LAST",
		"-env cookie -goal NaN":           "finite",
		"-env cookie -variant -agent=q":   "a name and a colon",
		"-env cookie -variant a:-fast":    "-fast",
		"-env cookie -sbatch=-x":          "needs -slurm",
		"-env cookie -plot a/b.pdf":       "-plot: writing a/b.pdf",
		"-env cookie -slurm-tasks 9":      "needs -slurm",
		"-env cookie -cores -1":           "-cores must be",
		"-env cookie -set Agent.Batch=0":  "dqrm on cookie: Batch",
		"-env cookie -states 20000":       "States",
		"-env cookie -machine errands.rm": "coffee",
		"-env cookie -method exact":       "local or tabu",
	} {
		if _, stderr, status := s.run("sweep -store store " + flags); status != exitUsage || !strings.Contains(stderr, expected) {
			t.Errorf("%q gave status %d and %q", flags, status, stderr)
		}
	}
}
