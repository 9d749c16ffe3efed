package gym_test

import (
	"encoding/json/v2"
	"math"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/envs/gym"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

const (
	corridorID     = "testdata/corridor.py:Corridor"
	corridorLabels = "testdata/corridor.py:label"
	samplerID      = "testdata/fixtures.py:Sampler"
	faultyID       = "testdata/fixtures.py:Faulty"
)

type args = map[string]string

func loadEnvironment(t testing.TB, options gym.Options) *gym.Environment {
	t.Helper()
	options.Python = testkit.RequirePython(t)
	environment, err := gym.Load(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return environment
}

// openEnv returns an instance that is closed at the end of the test.
func openEnv(t *testing.T, options gym.Options) *gym.Env {
	t.Helper()
	env := loadEnvironment(t, options).New().(*gym.Env)
	t.Cleanup(func() { env.Close() })
	return env
}

func assertErrorContains(t *testing.T, err error, expected ...string) {
	t.Helper()
	for _, text := range expected {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("the error lacks %q: %v", text, err)
		}
	}
}

func TestEnv_MatchesGymnasium(t *testing.T) {
	const composite = "Dict(b=Tuple([Discrete(3, start=-1), MultiBinary([2, 2])]), " +
		"a=MultiDiscrete([[2, 3], [4, 2]], start=[[1, 0], [0, 5]]), c=Box(0, 255, (2, 3), 'uint8'), d=Box(-1, 1, ()))"
	statuses := map[lrm.Status]bool{}
	for id, arguments := range map[string]args{
		"CartPole-v1": nil, "MountainCar-v0": nil, "FrozenLake-v1": nil, "Blackjack-v1": nil, samplerID: {"observations": composite},
	} {
		env := openEnv(t, gym.Options{ID: id, Args: arguments})
		var actual, expected []gym.Result
		for seed := range uint64(3) {
			actual = append(actual, gym.Result{Observation: env.Reset(seed)})
			for step := 0; step < 250 && actual[len(actual)-1].Status == lrm.Running; step++ {
				o, reward, status := env.Step(step % env.Actions())
				actual, statuses[status] = append(actual, gym.Result{o, reward, status, env.Label()}), true
			}
		}
		reference := exec.Command(testkit.RequirePython(t), "-B", "testdata/reference.py", id, string(testkit.Must(json.Marshal(arguments))))
		testkit.Must(0, json.Unmarshal(testkit.Must(reference.Output()), &expected))
		if !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s: the steps differ from Gymnasium's own (%v); the first is %v, expected %v", id, env.Err(), actual[0], expected[0])
		}
	}
	if len(statuses) != 3 {
		t.Errorf("the episodes had only the statuses %v", statuses)
	}
}

func TestEnv_EnumeratesActions(t *testing.T) {
	for space, expected := range map[string][]string{
		"Discrete(3, start=-1)":                        {"-1", "0", "1"},
		"MultiDiscrete([2, 2], start=[0, 3])":          {"[0_3]", "[0_4]", "[1_3]", "[1_4]"},
		"Dict(a=Tuple([Discrete(1), MultiBinary(1)]))": {"{'a':_(0,_array([0],_dtype=int8))}", "{'a':_(0,_array([1],_dtype=int8))}"},
	} {
		env := openEnv(t, gym.Options{ID: samplerID, Args: args{"actions": space}, Labels: "info:action"})
		env.Reset(0)
		var actual []string
		for action := range env.Actions() {
			env.Step(action)
			actual = append(actual, env.Label().Text())
		}
		if !slices.Equal(actual, expected) {
			t.Errorf("%s has the actions %q, expected %q (%v)", space, actual, expected, env.Err())
		}
	}
}

func TestEnv_Labels(t *testing.T) {
	for _, c := range []struct {
		id, labels string
		expected   []string // of the reset and two steps; with seed 0 the cue is on the right
	}{
		{corridorID, "", []string{"", "", ""}},
		{corridorID, corridorLabels, []string{"", "right", ""}},
		{"testdata/corridor.py:Corridor-v0", "testdata/fixtures.py:label_transition", []string{"None,None,0 length=5", "0,1,2 length=5", "2,1,3 length=5"}},
		{samplerID, "info:flag", []string{"", "flag", "flag"}},
		{samplerID, "info:room", []string{"", "room=3", "room=3"}},
	} {
		env := openEnv(t, gym.Options{ID: c.id, Labels: c.labels})
		env.Reset(0)
		actual := []string{env.Label().Text()}
		for range 2 {
			env.Step(1)
			actual = append(actual, env.Label().Text())
		}
		if !slices.Equal(actual, c.expected) || env.Err() != nil {
			t.Errorf("%s gives %q, expected %q (%v)", c.labels, actual, c.expected, env.Err())
		}
	}
}

func TestEnv_PassesCheck(t *testing.T) {
	report := envs.Check(loadEnvironment(t, gym.Options{ID: corridorID, Labels: corridorLabels}).New)
	if len(report.Errors) > 0 || report.Labels != 6 {
		t.Error(report)
	}
}

func TestEnv_MisuseIsAnError(t *testing.T) {
	environment := loadEnvironment(t, gym.Options{ID: samplerID, Labels: "info:events"})
	for expected, use := range map[string]func(lrm.Env){
		"the first call must be Reset":                        func(lrm.Env) {},
		"action 2 is out of range":                            func(env lrm.Env) { env.Reset(0); env.Step(2) },
		"the environment is closed":                           func(env lrm.Env) { env.Reset(0); lrm.CloseEnv(env) },
		"no key 'events': its keys are ['action', 'flag', 'r": func(env lrm.Env) { env.Reset(0) },
	} {
		env := environment.New()
		use(env)
		if o, reward, _ := env.Step(0); len(o) != 2 || !math.IsNaN(reward) {
			t.Errorf("a failed step gave %v and the reward %v, expected NaN", o, reward)
		}
		assertErrorContains(t, lrm.EnvErr(env), expected)
	}
}

func TestCheckSeed_DetectsIgnoredSeed(t *testing.T) {
	assertErrorContains(t, openEnv(t, gym.Options{ID: faultyID, Args: args{"fault": "ignore_seed"}}).CheckSeed(), "ignores its seed")
	testkit.Must(0, openEnv(t, gym.Options{ID: "FrozenLake-v1"}).CheckSeed())
}
