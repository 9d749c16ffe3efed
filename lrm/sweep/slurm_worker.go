package sweep

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// A taskPlan assigns runs to the tasks of a job array: task i trains Runs[i],
// Runs[i+TaskCount] and so on. It holds the IDs, so that the nodes need neither
// the source nor Go. Only a copy of the program that wrote a plan reads it.
type taskPlan struct {
	StoreDirectory string
	TaskCount      int
	Runs           []plannedRun
}

type plannedRun struct {
	Group, Name string
	Seed        uint64
	ID          string
	EnvKey      string // see readEnvKey
}

func newTaskPlan(storeDirectory string, taskCount int, jobs []*job) taskPlan {
	plan := taskPlan{StoreDirectory: storeDirectory, TaskCount: taskCount}
	for _, j := range jobs {
		plan.Runs = append(plan.Runs, plannedRun{j.variant.Group, j.variant.Name, j.Config.Seed, j.ID, readEnvKey(j.Env)})
	}
	return plan
}

// readEnvKey returns the key of an [lrm.CacheKeyer], or "". Such an environment
// has code outside this program, which may be edited while tasks wait.
func readEnvKey(newEnv lrm.EnvFactory) string {
	env := newEnv()
	defer lrm.CloseEnv(env)
	if keyer, ok := lrm.EnvAs[lrm.CacheKeyer](env); ok {
		return keyer.CacheKey()
	}
	return ""
}

// The files in an array's directory, besides the tasks' logs.
const (
	planFile   = "plan.json"
	scriptFile = "task.sh"
	workerFile = "worker" // a copy of this program, which may be temporary or be rebuilt while tasks wait
)

// planVariable is the environment variable that gives a task the path of the plan.
const planVariable = "LRM_SWEEP_PLAN"

// taskScript gets every path as an argument, so that the shell never parses a user's text.
const taskScript = "#!/bin/sh\nexport " + planVariable + "=\"$1\"\nshift\nexec \"$@\"\n"

// createArrayDirectory writes the files that the tasks need to a new directory in the store.
func (p taskPlan) createArrayDirectory() (directory string, err error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, readErr := os.ReadFile(executable)
	planJSON, marshalErr := json.Marshal(p)
	if err := cmp.Or(readErr, marshalErr); err != nil {
		return "", err
	}
	if directory, err = os.MkdirTemp(p.StoreDirectory, "slurm-"); err != nil {
		return "", err
	}
	return directory, cmp.Or(
		os.WriteFile(filepath.Join(directory, planFile), planJSON, 0o666),
		os.WriteFile(filepath.Join(directory, scriptFile), []byte(taskScript), 0o777),
		os.WriteFile(filepath.Join(directory, workerFile), program, 0o777))
}

// IsWorker reports whether this program was started as a task of a sweep on [Slurm].
func IsWorker() bool { return os.Getenv(planVariable) != "" }

// Work trains the runs that are assigned to this task into the store. So that a run is
// saved at the time limit, ctx should be cancelled on SIGTERM, which Slurm then sends.
func (s Sweep) Work(ctx context.Context) error {
	plan, taskIndex, err := readTaskPlan()
	if err != nil {
		return fmt.Errorf("this program is not a task of a sweep's job array: %w", err)
	}
	jobs, err := s.listJobs()
	if err != nil {
		return err
	}
	var assigned []*job
	for i := taskIndex; i < len(plan.Runs); i += plan.TaskCount {
		planned := plan.Runs[i]
		index := slices.IndexFunc(jobs, func(j *job) bool {
			return j.variant.Group == planned.Group && j.variant.Name == planned.Name && j.Config.Seed == planned.Seed
		})
		if index < 0 {
			return fmt.Errorf("this task's sweep lacks %s with seed %d: it must equal the submitted sweep", formatTitle(planned.Group, planned.Name), planned.Seed)
		}
		if readEnvKey(jobs[index].Env) != planned.EnvKey {
			return fmt.Errorf("the environment of %s has changed since the sweep was submitted", formatTitle(planned.Group, planned.Name))
		}
		jobs[index].ID, assigned = planned.ID, append(assigned, jobs[index])
	}
	store, err := runs.Open(plan.StoreDirectory)
	if err != nil {
		return err
	}
	errs := []error{Cores(1).runJobs(ctx, store, assigned), ctx.Err()}
	for _, j := range assigned {
		errs = append(errs, j.err)
	}
	return errors.Join(errs...)
}

// readTaskPlan returns the plan and the task index that the environment variables give.
func readTaskPlan() (plan taskPlan, taskIndex int, err error) {
	planJSON, err := os.ReadFile(os.Getenv(planVariable))
	if err == nil {
		err = json.Unmarshal(planJSON, &plan)
	}
	taskIndex, indexErr := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	return plan, taskIndex, cmp.Or(err, indexErr, validate.AtLeast("TaskCount", plan.TaskCount, 1), validate.AtLeast("SLURM_ARRAY_TASK_ID", taskIndex, 0))
}
