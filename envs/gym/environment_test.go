package gym_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/envs/gym"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

func TestLoad_Errors(t *testing.T) {
	python, emptyVenv := testkit.RequirePython(t), t.TempDir()
	testkit.Must(0, exec.Command(python, "-m", "venv", "--without-pip", emptyVenv).Run())
	for expected, options := range map[string]gym.Options{
		"the ID is empty":                        {},
		"no Python interpreter":                  {ID: "CartPole-v1", Python: "no-such-python"},
		"cannot import Gymnasium":                {ID: "CartPole-v1", Python: filepath.Join(emptyVenv, "bin", "python")},
		"gym:CartPol-v1: NameNotFound":           {ID: "CartPol-v1"},
		"No module named 'absent'":               {ID: "absent:Task-v0"},
		"is continuous":                          {ID: "Pendulum-v1"},
		"absent.py does not exist":               {ID: "absent.py:make"},
		"does not have the form FILE.py:FUNC":    {ID: "testdata/corridor.py"},
		"has no function 'make'":                 {ID: "testdata/corridor.py:make"},
		"unexpected keyword argument 'width'":    {ID: corridorID, Args: args{"width": "3"}},
		"length is not a Python literal":         {ID: corridorID, Args: args{"length": "[1, 2"}},
		"has no fixed-length encoding":           {ID: samplerID, Args: args{"observations": "Sequence(Discrete(2))"}},
		"has no numeric entry":                   {ID: samplerID, Args: args{"observations": "Text(3)"}},
		"has over 1048576 entries":               {ID: samplerID, Args: args{"observations": "Discrete(10**12)"}},
		"has over 65536 actions":                 {ID: samplerID, Args: args{"actions": "MultiBinary(100)"}},
		"unknown parameter 'next_observation'":   {ID: corridorID, Labels: "testdata/fixtures.py:label_with_unknown_parameter"},
		"the label is 3":                         {ID: corridorID, Labels: "testdata/fixtures.py:label_with_number"},
		"the proposition 'keys' is 2":            {ID: corridorID, Labels: "testdata/fixtures.py:label_with_count"},
		"unexpected keyword argument 'render_mo": {ID: samplerID, Render: true},
	} {
		t.Run(expected, func(t *testing.T) {
			t.Parallel()
			options.Python = cmp.Or(options.Python, python)
			_, err := gym.Load(t.Context(), options)
			assertErrorContains(t, err, expected)
		})
	}
}

func TestLoad_ParsesArguments(t *testing.T) {
	var output strings.Builder
	loadEnvironment(t, gym.Options{ID: "testdata/fixtures.py:echo_arguments", Output: &output, Args: args{
		"a": "false", "b": "True", "c": "8x8", "d": "-1e-3", "e": "['SF', (1, 2)]", "f": `{"x": null}`, "g": "'7'", "h": "print(1)", "i": "",
	}})
	expected := `{'a': False, 'b': True, 'c': '8x8', 'd': -0.001, 'e': ['SF', (1, 2)], 'f': {'x': None}, 'g': '7', 'h': 'print(1)', 'i': ''}`
	if !strings.Contains(output.String(), expected) {
		t.Errorf("the arguments are %s, expected %s", &output, expected)
	}
}

func TestLoad_IgnoresText(t *testing.T) {
	environment := loadEnvironment(t, gym.Options{ID: samplerID, Args: args{"observations": "Dict(mission=Text(9), room=Discrete(3))"}})
	env := environment.New()
	defer lrm.CloseEnv(env)
	if o, ignored := env.Reset(0), environment.IgnoredEntries(); len(o) != 3 || !slices.Equal(ignored, []string{"observation['mission']"}) {
		t.Errorf("the observation is %v, without %q", o, ignored)
	}
}

// editableProject is an environment whose reward is the sum of a digit from each of its files.
var editableProject = map[string]string{
	"task.py": `import gymnasium, eager
def make():
    bonus = 1 + eager.BONUS + int(open("bonus.txt").read())
    def compute_reward(_):
        from package import lazy
        return bonus + lazy.BONUS
    return gymnasium.wrappers.TransformReward(gymnasium.make("CartPole-v1"), compute_reward)
gymnasium.register("Task-v0", make)`,
	"eager.py": "BONUS = 1", "package/lazy.py": "BONUS = 1", "bonus.txt": "1",
}

// writeProjectFile gives every file the same modification time, so that Python's bytecode cache cannot detect an edit.
func writeProjectFile(path, text string) {
	testkit.Must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	testkit.Must(0, os.WriteFile(path, []byte(text), 0o600))
	testkit.Must(0, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
}

func TestStore_RecomputesAfterEdit(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, text := range editableProject {
		writeProjectFile(path, text)
	}
	testkit.Must(0, exec.Command(testkit.RequirePython(t), "-m", "compileall", ".").Run())
	store, config := testkit.Must(runs.Open(t.TempDir())), train.Default()
	config.Machine, config.Steps, config.EvaluateEvery = lrm.OneState(), 10, 0
	identify := func(newEnv lrm.EnvFactory) string {
		return testkit.Must(store.Identify(runs.Job{Env: newEnv, Agent: tabular.Q, Config: config}))
	}
	options := gym.Options{ID: "task:Task-v0"}
	original := loadEnvironment(t, options)
	writeProjectFile("unrelated.py", "")
	if identify(original.New) != identify(loadEnvironment(t, options).New) {
		t.Error("an unchanged environment has another ID")
	}
	if twice := identify(envs.ScaledRewards(original.New, 2)); twice != identify(envs.ScaledRewards(original.New, 2)) || twice == identify(envs.ScaledRewards(original.New, 3)) {
		t.Error("the ID does not follow the wrapper's factor")
	}

	for editCount, path := range []string{"", "task.py", "eager.py", "package/lazy.py", "bonus.txt"} {
		if path != "" {
			writeProjectFile(path, strings.Replace(editableProject[path], "1", "2", 1))
		}
		run := testkit.Must(store.Train(t.Context(), loadEnvironment(t, options).New, tabular.Q, config, nil))
		if episode := run.Episodes[0]; episode.Reward != float64((4+editCount)*episode.Steps) {
			t.Errorf("after an edit of %q, the reward is %v in %d steps, expected %d for each", path, episode.Reward, episode.Steps, 4+editCount)
		}
	}

	// The original environment has its own cache key, so it must not see the edits.
	_, err := train.Train(t.Context(), original.New, tabular.Q, config)
	assertErrorContains(t, err, "bonus.txt was edited after the environment was loaded")
	writeProjectFile("bonus.txt", editableProject["bonus.txt"])
	if reward := lrm.Collect(original.New, 1, 0).List[0].Steps[1].Reward; reward != 4 {
		t.Errorf("the original environment gives the reward %v, expected 4", reward)
	}
}
