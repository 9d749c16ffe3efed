package sweep

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// Slurm is an [Executor] that submits the runs as a job array, and waits for it.
// The nodes must share the store's directory. Each task starts a copy of this
// program with the same arguments and working directory. That copy must build
// the same sweep, and call [Sweep.Work] if [IsWorker] returns true.
//
// If the context is cancelled, so is the array, and its tasks save their runs.
type Slurm struct {
	// Flags are passed to sbatch, such as "--time=2:00:00" and "--mem=1G".
	Flags []string
	// MaxTasks limits the size of the array, or is 0 for 1,000. A lower limit in the
	// cluster's configuration takes precedence. Beyond the limit, each task trains several runs.
	MaxTasks int
	// MaxConcurrentTasks limits the number of tasks that run at once, or is 0 for no limit.
	MaxConcurrentTasks int
}

// defaultMaxTasks is within Slurm's default MaxArraySize.
const defaultMaxTasks = 1000

func (s Slurm) runJobs(ctx context.Context, store *runs.Store, jobs []*job) error {
	storeDirectory, err := filepath.Abs(store.Dir)
	if err := cmp.Or(err, s.validate(storeDirectory)); err != nil {
		return err
	}
	maxTasks := s.queryMaxTasks(ctx)
	if maxTasks == 0 {
		return errors.New("job arrays are disabled on this cluster: its MaxArraySize is 0")
	}
	plan := newTaskPlan(storeDirectory, min(len(jobs), maxTasks), jobs)
	directory, err := plan.createArrayDirectory()
	if err != nil {
		return fmt.Errorf("preparing the job array: %w", err)
	}
	succeeded, err := s.runArray(ctx, directory, plan.TaskCount)
	if err != nil || ctx.Err() != nil {
		return err
	}
	for i, j := range jobs {
		status, _ := store.Status(j.ID) // loadResult reports an unreadable entry
		if succeeded = succeeded && status.Done; !status.Done && status.Failure == "" {
			j.err = fmt.Errorf("its Slurm task ended before the run did: see %s", filepath.Join(directory, fmt.Sprint(i%plan.TaskCount, ".log")))
		}
	}
	if succeeded {
		return os.RemoveAll(directory)
	}
	if store.Notify != nil {
		store.Notify("The job array had a failure. The logs of its tasks are in " + directory)
	}
	return nil
}

func (s Slurm) validate(storeDirectory string) error {
	if _, found := findOption(s.Flags, "-a", "--array"); found {
		return errors.New("the sweep sets sbatch's --array itself: use MaxTasks and MaxConcurrentTasks, or -slurm-tasks and -cores")
	}
	if strings.Contains(filepath.ToSlash(storeDirectory), `\`) {
		return fmt.Errorf("sbatch cannot write logs to %s, because it removes backslashes from the path", storeDirectory)
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return fmt.Errorf("a sweep on Slurm must be started on a host that has sbatch: %w", err)
	}
	return cmp.Or(validate.AtLeast("MaxTasks", s.MaxTasks, 0), validate.AtLeast("MaxConcurrentTasks", s.MaxConcurrentTasks, 0))
}

// arrayLimitPattern finds the two settings that limit an array in the output of scontrol show config.
var arrayLimitPattern = regexp.MustCompile(`(?i)\b(?:MaxArraySize|max_array_tasks) *= *(\d+)`)

// queryMaxTasks returns the size of the largest array that s and every selected cluster allow.
func (s Slurm) queryMaxTasks(ctx context.Context) int {
	maxTasks := cmp.Or(s.MaxTasks, defaultMaxTasks)
	for cluster := range strings.SplitSeq(s.selectedClusters(), ",") {
		// scontrol may be missing or restricted. If the array is then too large, sbatch refuses it.
		config, _ := exec.CommandContext(ctx, "scontrol", append(clustersFlag(cluster), "show", "config")...).Output()
		for _, match := range arrayLimitPattern.FindAllSubmatch(config, -1) {
			if limit, err := strconv.Atoi(string(match[1])); err == nil {
				maxTasks = min(maxTasks, limit)
			}
		}
	}
	return maxTasks
}

// runArray submits the array and waits for it to end. It reports whether every
// task exited with status 0. A failed task is not an error, but a refused array is.
func (s Slurm) runArray(ctx context.Context, directory string, taskCount int) (succeeded bool, err error) {
	name, indices := "lrm-"+filepath.Base(directory), fmt.Sprint("0-", taskCount-1)
	if s.MaxConcurrentTasks > 0 {
		indices += fmt.Sprint("%", s.MaxConcurrentTasks)
	}
	sbatch := exec.CommandContext(ctx, "sbatch", slices.Concat(s.Flags, []string{
		"--wait", "--parsable", "--job-name=" + name, "--array=" + indices,
		"--output=" + filepath.Join(strings.ReplaceAll(directory, "%", "%%"), "%a.log"),
		"--open-mode=append", // by default, a requeued task truncates its log
		filepath.Join(directory, scriptFile), filepath.Join(directory, planFile), filepath.Join(directory, workerFile),
	}, os.Args[1:])...)
	var stdout, stderr bytes.Buffer
	sbatch.Stdout, sbatch.Stderr = &stdout, &stderr
	err = sbatch.Run()
	jobID, cluster, _ := strings.Cut(strings.TrimSpace(stdout.String()), ";")
	message := bytes.TrimSpace(stderr.Bytes())

	// Ctrl-C signals sbatch too, which may die before ctx is cancelled.
	if wasKilled := sbatch.ProcessState != nil && !sbatch.ProcessState.Exited(); wasKilled || ctx.Err() != nil {
		if cancelErr := cancelArray(name, cmp.Or(cluster, s.selectedClusters())); cancelErr != nil || ctx.Err() != nil {
			return false, cancelErr
		}
		return false, fmt.Errorf("the job array was cancelled, because sbatch stopped waiting for it: %w", err)
	}
	// With --quiet, sbatch prints no job ID even for an array that ran, and exits with its tasks' highest status.
	logs, _ := fs.Glob(os.DirFS(directory), "*.log") // the pattern is valid
	if wasRefused := err != nil && jobID == "" && len(logs) == 0 && (len(message) > 0 || sbatch.ProcessState == nil); wasRefused {
		return false, errors.Join(fmt.Errorf("sbatch refused the job array (%w): %s", err, message), os.RemoveAll(directory))
	}
	return err == nil, nil
}

// cancelArray selects the array by name, because sbatch may not have printed its ID.
func cancelArray(name, clusters string) error {
	if output, err := exec.Command("scancel", append(clustersFlag(clusters), "--name="+name)...).CombinedOutput(); err != nil {
		return fmt.Errorf("the job array %s may still be running: scancel (%w): %s", name, err, bytes.TrimSpace(output))
	}
	return nil
}

// selectedClusters returns the comma-separated clusters that sbatch submits to, or "" for the default.
// SLURM_CLUSTERS needs no handling, since every Slurm command reads it.
func (s Slurm) selectedClusters() string {
	clusters, _ := findOption(s.Flags, "-M", "--clusters", "--cluster")
	return cmp.Or(clusters, os.Getenv("SBATCH_CLUSTERS"))
}

func clustersFlag(clusters string) []string {
	if clusters == "" {
		return nil
	}
	return []string{"--clusters=" + clusters}
}

// findOption returns the last value of an option in any of getopt's forms: -oVALUE, -o VALUE, --option=VALUE or --option VALUE.
func findOption(args []string, shortName string, longNames ...string) (value string, found bool) {
	for i, arg := range args {
		name, inlineValue, hasEquals := strings.Cut(arg, "=")
		switch isLong := slices.Contains(longNames, name); {
		case isLong && hasEquals:
			value, found = inlineValue, true
		case (isLong || arg == shortName) && i+1 < len(args):
			value, found = args[i+1], true
		case strings.HasPrefix(arg, shortName):
			value, found = arg[len(shortName):], true
		}
	}
	return value, found
}
