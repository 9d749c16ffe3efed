//go:build kernel && unix

package notebooks

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// A checkout is a source tree of the project, with a temporary store.
type checkout struct {
	*testing.T
	root, store string
}

func newCheckout(t *testing.T) checkout {
	return checkout{t, testkit.Must(filepath.Abs("..")), t.TempDir()}
}

// copyCheckout returns a copy of the project that a test may edit. Its path contains a
// space, and is constant so that Go's build cache applies.
func copyCheckout(t *testing.T) checkout {
	c := checkout{t, testkit.Must(filepath.Abs("../build/_a copy")), t.TempDir()}
	failOnError(t, os.RemoveAll(c.root))
	t.Cleanup(func() { failOnError(t, os.RemoveAll(c.root)) })
	for _, dir := range []string{"lrm", "envs", "nets", "notebooks"} {
		failOnError(t, os.CopyFS(filepath.Join(c.root, dir), os.DirFS(filepath.Join("..", dir))))
	}
	for _, name := range []string{"go.mod", "go.sum", ".jupyter"} {
		failOnError(t, os.Symlink(testkit.Must(filepath.Abs("../"+name)), filepath.Join(c.root, name)))
	}
	return c
}

func failOnError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type notebook struct {
	Format   int            `json:"nbformat"`
	Minor    int            `json:"nbformat_minor"`
	Metadata map[string]any `json:"metadata"`
	Cells    []codeCell     `json:"cells"`
}

type codeCell struct {
	Type     string   `json:"cell_type"`
	Count    *int     `json:"execution_count"`
	Metadata struct{} `json:"metadata"`
	Source   []string `json:"source"`
	Outputs  []struct {
		Text []string `json:"text"`
		Data struct {
			Text []string `json:"text/plain"`
			PNG  []byte   `json:"image/png"`
		} `json:"data"`
	} `json:"outputs"`
}

func writeNotebook(t *testing.T, path string, sources ...string) {
	nb := notebook{Format: 4, Minor: 4, Metadata: map[string]any{"kernelspec": map[string]string{"name": "lrm", "display_name": "Go"}}}
	for _, source := range sources {
		nb.Cells = append(nb.Cells, codeCell{Type: "code", Source: []string{source}})
	}
	failOnError(t, os.WriteFile(path, testkit.Must(json.Marshal(nb)), 0o666))
}

// runNbconvert runs nbconvert with the checkout's kernel and store.
func (c checkout) runNbconvert(arguments ...string) error {
	jupyter := exec.CommandContext(c.Context(), "sh", append([]string{filepath.Join(c.root, "notebooks/jupyter/jupyter.sh"), "nbconvert"}, arguments...)...)
	jupyter.Env = append(os.Environ(), "LRM_STORE="+c.store, "LRM_MAX_STEPS=", "TMPDIR="+c.TempDir())
	if log, err := jupyter.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, log)
	}
	return nil
}

// executeNotebook writes a notebook to path, and executes it there on a new kernel.
func (c checkout) executeNotebook(path string, sources ...string) (nb notebook, err error) {
	writeNotebook(c.T, path, sources...)
	if err := c.runNbconvert("--execute", "--inplace", path); err != nil {
		return nb, err
	}
	err = json.Unmarshal(testkit.Must(os.ReadFile(path)), &nb)
	return nb, err
}

// executeCells runs cells on a new kernel, after the prelude, and returns the text output of each.
func (c checkout) executeCells(sources ...string) ([]string, error) {
	nb, err := c.executeNotebook(filepath.Join(c.TempDir(), "test.ipynb"), append([]string{prelude}, sources...)...)
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(sources))
	for i, cell := range nb.Cells[1:] {
		for _, out := range cell.Outputs {
			texts[i] += strings.Join(append(out.Text, out.Data.Text...), "") + "\n"
		}
	}
	return texts, nil
}

// The prelude's environment, agent and objective are all defined in a cell.
const prelude = `import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/plots"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/notebooks/cell"
)

const steps = 30_000

func transformReward(reward float64) float64 { return reward }

type myEnv struct{ lrm.Env }

func (e myEnv) Step(action int) (lrm.Observation, float64, lrm.Status) {
	o, reward, status := e.Env.Step(action)
	return o, transformReward(reward), status
}

func newEnv() lrm.Env { return myEnv{envs.Gravity()} }

func newAgent(task lrm.Task) (lrm.Agent, error) { return tabular.QRM(task) }

type myObjective struct{}

func (myObjective) Score(m *lrm.Machine, traces *lrm.Traces) float64 { return lrm.Cost(m, traces) }

func config() train.Config {
	c := train.Default()
	c.Steps, c.WarmUp, c.States, c.Objective = steps, 2000, 1, myObjective{}
	return c
}

// compareRuns prints whether the cached run equals a newly trained one.
func compareRuns() {
	cached := cell.Train(newEnv, newAgent, config())
	retrained := cell.Must(train.Train(context.Background(), newEnv, newAgent, config()))
	fmt.Println("equal:", fmt.Sprint(cached.Episodes, cached.Relearnings[0].After) == fmt.Sprint(retrained.Episodes, retrained.Relearnings[0].After))
}`

const compareCell = "\n%%\ncompareRuns()"

func TestTrain_CacheInvalidation(t *testing.T) {
	c := copyCheckout(t)
	newEditCell := func(file, old, new string) string {
		return fmt.Sprintf("%%%%\ntext := strings.Replace(string(cell.Must(os.ReadFile(%q))), %q, %q, 1)\ncell.Check(os.WriteFile(%[1]q, []byte(text), 0))",
			filepath.Join(c.root, file), old, new)
	}
	cells := []struct {
		change, source string
		expectTraining bool
	}{
		{"nothing stored", compareCell, true},
		{"nothing", compareCell, false},
		{"a plot", "func title() string { return \"Mine\" }\n%%\np := plots.Curve(cell.Train(newEnv, newAgent, config()), 1)\np.Title.Text = title()\ncell.Show(p)\ncompareRuns()", false},
		{"", newEditCell("lrm/plots/curve.go", "Reward while learning", "Reward"), false},
		{"the library's plots", compareCell, false},
		{"a setting", "const steps = 20_000" + compareCell, true},
		{"the environment", "func transformReward(reward float64) float64 { return 2 * reward }" + compareCell, true},
		{"the agent", "func newAgent(task lrm.Task) (lrm.Agent, error) { task.Seed++; return tabular.QRM(task) }" + compareCell, true},
		{"the objective", "func (myObjective) Score(*lrm.Machine, *lrm.Traces) float64 { return 7 }" + compareCell, true},
		{"", newEditCell("envs/gravity.go", "w.rng.IntN(2)", "w.rng.IntN(3)"), false},
		{"the library's environments", compareCell, true},
		{"a variable that main sets", "var scale = 1.0\nfunc transformReward(reward float64) float64 { return scale * reward }\n%%\nfor _, scale = range []float64{1, 3} { compareRuns() }", true},
	}
	var sources []string
	for _, cell := range cells {
		sources = append(sources, cell.source)
	}
	texts, err := c.executeCells(sources...)
	failOnError(t, err)
	for i, cell := range cells {
		equal := strings.Contains(texts[i], "equal: true") && !strings.Contains(texts[i], "equal: false")
		if cell.change != "" && (!equal || strings.Contains(texts[i], "Trained") != cell.expectTraining) {
			t.Errorf("after changing %s, expected training = %v and equal runs, but the output is:\n%s", cell.change, cell.expectTraining, texts[i])
		}
	}
}

// slowAgentCell declares an agent that takes 4.5 s for its first 10,000 steps, so that a checkpoint is saved during them.
const slowAgentCell = `type slowAgent struct {
	lrm.Agent
	steps *int
}

func (a slowAgent) Learn(e lrm.Experience) error {
	if *a.steps++; *a.steps%100 == 0 && *a.steps <= 10_000 {
		time.Sleep(45 * time.Millisecond)
	}
	return a.Agent.Learn(e)
}

func newAgent(task lrm.Task) (lrm.Agent, error) {
	agent, err := tabular.QRM(task)
	return slowAgent{agent, new(int)}, err
}
`

// newFaultCell returns a cell that trains, and executes statements once the run has 10,000 steps.
func newFaultCell(statements string) string {
	return `%%
_, err := cell.Store().Train(cell.Context(), newEnv, newAgent, config(), func(*train.Run) {
	` + statements + `
})
cell.Check(err)`
}

func TestTrain_ResumesAfterSignal(t *testing.T) {
	for name, c := range map[string]struct{ statements, resumeStep string }{
		// GoNB handles SIGINT like an interrupt request from Jupyter.
		"interrupt":   {"syscall.Kill(os.Getppid(), syscall.SIGINT); <-cell.Context().Done()", `10000`},
		"kill kernel": {"syscall.Kill(os.Getppid(), syscall.SIGKILL); <-cell.Context().Done()", `10000`},
		"kill both":   {"syscall.Kill(os.Getppid(), syscall.SIGKILL); syscall.Kill(os.Getpid(), syscall.SIGKILL)", `[1-9]\d+`},
	} {
		t.Run(name, func(t *testing.T) {
			checkout := newCheckout(t)
			if _, err := checkout.executeCells(slowAgentCell, newFaultCell(c.statements)); err == nil {
				t.Fatal("the cell did not fail")
			}
			texts, err := checkout.executeCells(slowAgentCell + compareCell)
			failOnError(t, err)
			if !regexp.MustCompile(`(?s)Resuming from step ` + c.resumeStep + `\..*equal: true`).MatchString(texts[0]) {
				t.Errorf("expected a resumed, equal run, but the output is:\n%s", texts[0])
			}
		})
	}
}

func TestTrain_ConcurrentKernels(t *testing.T) {
	c := newCheckout(t)
	var texts [2][]string
	var errs [2]error
	var kernels sync.WaitGroup
	for i := range 2 {
		kernels.Go(func() { texts[i], errs[i] = c.executeCells(slowAgentCell + compareCell) })
	}
	kernels.Wait()
	failOnError(t, errors.Join(errs[:]...))
	if output := texts[0][0] + texts[1][0]; strings.Count(output, "Trained") != 1 || strings.Count(output, "equal: true") != 2 {
		t.Errorf("expected one kernel to train and both runs to be equal, but the output is:\n%s", output)
	}
}
