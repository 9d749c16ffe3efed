package gym_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs/gym"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestEnv_EntryNames(t *testing.T) {
	const space = "Dict(a=Tuple([Discrete(2, start=-1), Text(3)]), b=Dict(c=MultiDiscrete([1, 2])), image=Box(0, 1, (2, 1, 2)))"
	expected := strings.Fields("a[0]=-1 a[0]=0 b.c[0]=0 b.c[1]=0 b.c[1]=1 image[0,0,0] image[0,0,1] image[1,0,0] image[1,0,1]")
	env := openEnv(t, gym.Options{ID: samplerID, Args: args{"observations": space}})
	if actual := lrm.RecordObservations(env, 1, 0, 1, nil).EntryNames; !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestWriteMachine_PythonWrapperDetectsPropositions(t *testing.T) {
	const (
		space                              = "Dict(a=Text(1), b=Discrete(3, start=5), c=Box(0, 1, (2,), 'float64'))"
		stateCount, episodeCount, duration = 5, 100, 1000
	)
	var rules []lrm.Rule
	for u := range stateCount {
		for offset, formula := range []string{"b=6&!high", "high&middle", "middle"} {
			rules = append(rules, lrm.Rule{From: u, Formula: testkit.Must(lrm.ParseFormula(formula)), To: (2*u + offset + 1) % stateCount})
		}
	}
	filter := new(lrm.LabelFilter).WithDetectors(
		lrm.Detector{Proposition: "b=6", Entry: 1, Min: 1, Max: 1},
		lrm.Detector{Proposition: "high", Entry: 3, Min: 0.7, Max: math.MaxFloat32},
		lrm.Detector{Proposition: "middle", Entry: 4, Min: 0.3, Max: 0.6})
	m, directory := testkit.Must(lrm.NewGuardedMachine(stateCount, nil, rules...)).WithFirstLabel(true).WithLabelFilter(filter), t.TempDir()
	testkit.Must(0, formats.WriteMachine(filepath.Join(directory, "machine.py"), m))

	env := openEnv(t, gym.Options{ID: samplerID, Args: args{"observations": space}})
	cmd := exec.Command(testkit.RequirePython(t), "-B", "testdata/track_detectors.py", space, strconv.Itoa(episodeCount), strconv.Itoa(duration))
	cmd.Env, cmd.Stderr = append(os.Environ(), "PYTHONPATH="+directory), t.Output()
	states, visited := strings.Fields(string(testkit.Must(cmd.Output()))), map[int]bool{}
	u := 0
	for index := range episodeCount * duration {
		if index%duration == 0 {
			u = lrm.StartState(m, filter.Apply(env.Reset(uint64(index/duration)), lrm.Label{}))
		} else {
			o, _, _ := env.Step(0)
			u, _, _ = m.Step(u, filter.Apply(o, lrm.Label{}))
		}
		if visited[u] = true; states[index] != strconv.Itoa(u) {
			t.Fatalf("step %d: Python is in state %s, expected %d", index, states[index], u)
		}
	}
	if len(visited) != stateCount {
		t.Errorf("the machine visited only the states %v", visited)
	}
}
