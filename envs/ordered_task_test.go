package envs_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
)

// crossMap has the places u, r, d and l, each one move from the start in that direction.
const crossMap = "#u#\nl@r\n#d#\n\nu = place u\nr = place r\nd = place d\nl = place l\n"

// listCompletingOrders returns the shortest sequences of visits that complete task on crossMap.
func listCompletingOrders(task string) (orders []string) {
	env := newMapEnv(crossMap + "task = " + task)
	roundTrips := strings.NewReplacer("u", "ud", "r", "rl", "d", "du", "l", "lr")
	for queue := []string{""}; orders == nil || len(queue[0]) == len(orders[0]); queue = queue[1:] {
		env.Reset(0)
		if moves := roundTrips.Replace(queue[0]); strings.HasSuffix(runMoves(env, moves[:max(0, len(moves)-1)]), "+1 terminal") {
			orders = append(orders, queue[0])
		}
		queue = append(queue, queue[0]+"d", queue[0]+"l", queue[0]+"r", queue[0]+"u")
	}
	return orders
}

func TestOrderedTask_CompletingOrders(t *testing.T) {
	for task, expected := range map[string]string{
		"u":               "u",
		"u>r>u":           "uru",
		"u | r":           "ru ur",
		"(u | r) > d":     "rud urd",
		"u > r | d":       "dur udr urd",
		"u > (r | d)":     "udr urd",
		"(u > r | d) > l": "durl udrl urdl",
		"u > r | d > r":   "dur udr",
	} {
		if actual := strings.Join(listCompletingOrders(task), " "); actual != expected {
			t.Errorf("%s: got %s, expected %s", task, actual, expected)
		}
	}
}

func TestOrderedTask_Episodes(t *testing.T) {
	const places = "\n\na = place a\nb = place b\ntask = a > b\n"
	for _, test := range []struct {
		name, text, moves, expected string
		isSolved                    bool
	}{
		{"a visit out of order is ignored", "b@a" + places, "lrrll", "{} {b} {} {a} {} {b} +1 terminal", true},
		{"a goal fails the task", "b@an" + places + "n = goal n reward=0", "rr", "{} {a} {n} terminal", true},
		{"completion at the time limit", "@ab" + places + "steps = 2", "rr", "{} {a} {b} +1 terminal", true},
		{"hidden places count", "@ab" + places + "hide = a", "rr", "{} {b} +1 terminal", false},
		{"rewards add up", "@acb" + places + "c = place b reward=2", "rr", "{} {a} {b} +3 terminal", false},
		{"a room is not a place", "b@Ra" + places + "R = room a", "rll", "{a} {a, b}", false},
		{"a key needs memory", "@akb" + places + "k = key", "rrr", "{key} {a, key} {has-key} {b, has-key} +1 terminal", false},
	} {
		env := newMapEnv(test.text)
		_, isSolved := env.(lrm.Solved)
		if actual := runMoves(env, test.moves); actual != test.expected || isSolved != test.isSolved {
			t.Errorf("%s: got %s and solved=%t, expected %s and %t", test.name, actual, isSolved, test.expected, test.isSolved)
		}
	}
}

func TestOrderedTask_ProgressIsHidden(t *testing.T) {
	for _, observe := range []string{"room", "position"} {
		env := newMapEnv(crossMap + "task = u > d\nobserve = " + observe)
		before := env.Reset(0)
		env.Step(envs.Up)
		if after, _, _ := env.Step(envs.Down); !slices.Equal(before, after) {
			t.Errorf("observe = %s: the start's observation changes from %v to %v", observe, before, after)
		}
	}
}

func TestOrderedTask_Errors(t *testing.T) {
	for task, expected := range map[string]string{
		"":                               "line 9: expected the name of a place at the end",
		"u >":                            "expected the name of a place at the end",
		"u | > r":                        `expected the name of a place in the task, but found ">"`,
		"u r":                            `expected > or | in the task, but found "r"`,
		"u)":                             `found ")"`,
		"(u | r":                         "expected >, | or ) at the end",
		"u > cofee":                      `line 9: the task names "cofee"`,
		"u > u":                          "u directly follows itself",
		"(u | r) > u":                    "u directly follows itself",
		"u\ntask = r":                    "line 10: line 9 already sets the task",
		"a|b|c|d|e|f|g|h|i":              "limit of 256 states",
		strings.Repeat("u>r>", 32) + "u": "limit of 64 names",
		strings.Repeat("(", 100_000):     "limit of 512",
	} {
		if _, err := envs.ParseMap(crossMap + "task = " + task); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.40q: got %v, expected %s", task, err, expected)
		}
	}
	if _, err := envs.ParseMap("@na\n\nn = goal reward=0\na = place a\ntask = a"); err == nil || !strings.Contains(err.Error(), "line 5: the task cannot be completed") {
		t.Errorf("a place behind a goal: got %v", err)
	}
}

// findShortestEpisode returns the length of the shortest rewarded episode of a deterministic
// grid world. It searches breadth first through Step alone, and merges two histories only
// if they end in the same cell and have the same sequence of non-empty labels, up to repeats of a label.
func findShortestEpisode(env lrm.Env) int {
	visited := map[string]bool{}
	for queue := [][]int{nil}; ; queue = queue[1:] {
		for action := range env.Actions() {
			actions := append(slices.Clip(queue[0]), action)
			env.Reset(0)
			var labels []lrm.Label
			status, reward := lrm.Running, 0.0
			for _, action := range actions {
				if _, reward, status = env.Step(action); env.Label() != (lrm.Label{}) {
					labels = append(labels, env.Label())
				}
			}
			if reward > 0 {
				return len(actions)
			}
			if key := fmt.Sprint(env.(lrm.Located).Position(), slices.Compact(labels)); status == lrm.Running && !visited[key] {
				visited[key], queue = true, append(queue, actions)
			}
		}
	}
}

func TestOrderedTask_SolutionOnRandomMaps(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	tasks := []string{"a > b > a", "(a | b) > c", "a > b | c", "a > c | b > c"}
	solvedCount := 0
	for i := range 100 {
		cells := []byte("@aabcnn##+R.........")
		rng.Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
		text := fmt.Sprintf("%s\n%s\n%s\n%s\n\n", cells[:5], cells[5:10], cells[10:15], cells[15:]) +
			"a = place a\nb = place b\nc = place c\nn = goal n reward=0\nR = room hall\ntask = " + tasks[i%len(tasks)]
		newEnv, err := envs.ParseMap(text)
		if err != nil {
			continue // an object is unreachable
		}
		solvedCount++
		if actual, expected := measureScriptedEpisode(t, newEnv()), findShortestEpisode(newEnv()); actual != expected {
			t.Errorf("the scripted episode has %d steps, expected %d, on\n%s", actual, expected, text)
		}
		assertMachinePredictsRewards(t, newEnv().(lrm.Solved).PerfectMachine(), lrm.Collect(newEnv, 2000, 1))
	}
	if solvedCount < 80 {
		t.Errorf("only %d of 100 maps are valid", solvedCount)
	}
}
