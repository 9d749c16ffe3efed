package envs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func ExampleParseMap() {
	newEnv, err := envs.ParseMap(`
		#########
		#k.+@.D*#
		#########

		k = key red
		D = door gate needs=red
		* = goal coffee`)
	if err != nil {
		panic(err)
	}
	env := newEnv()
	env.Reset(1)
	fmt.Println(runMoves(env, "llllrrrrrr"))
	// Output: {gate} {red} {has-red} {gate, has-red} {} {coffee} +1 terminal
}

func TestParseMap_Dynamics(t *testing.T) {
	for _, test := range []struct{ name, text, moves, expected string }{
		{"a closed door blocks", "k@D*\n\nk = key\nD = door\n* = goal", "rrr", "{door, key}"},
		{"a key is consumed", "@kDD*\n\nk = key\nD = door\n* = goal", "rrrr", "{door, key} {door, has-key} {door}"},
		{"the wrong key", "r@bD*\nr = key red\nb = key blue\nD = door needs=red\n* = goal\nhide = red blue", "rrr", "{door} {door, has-blue}"},
		{"a button opens", "b@D*\n\nb = button\nD = door needs=button\n* = goal reward=-2.5", "rlrrr", "{door} {button} {} {goal} -2.5 terminal"},
		{"carry limits the keys", "@ab\n\na = key a\nb = key b\ncarry = 1", "rr", "{a, b} {b, has-a}"},
		{"reward only on arrival", "@p\n\np = place well reward=2", "rrulr", "{} {well} +2 {} {well} +2"},
		{"time limit", "@.\n\nsteps = 2", "rl", "{} cut-off"},
		{"a doorway belongs to the next room", "A@+B\n\nA = room hall\nB = room den", "rl", "{hall} {den} {hall}"},
		{"a trailing space is floor", "@ \n#*\n\n* = goal", "rd", "{} {goal} +1 terminal"},
		{"a passage takes no step", "@:p::*\n\n: = passage\np = place\n* = goal", "rlrr", "{} {place} {} {place} {goal} +1 terminal"},
		{"a passage to a wall", "p@:\n\n: = passage\np = place", "rl", "{} {place}"},
		{"non-Latin symbols", "@钥\n\n钥 = key 钥匙", "r", "{钥匙} {has-钥匙}"},
	} {
		if actual := runMoves(newMapEnv(test.text), test.moves); actual != test.expected {
			t.Errorf("%s: got %s, expected %s", test.name, actual, test.expected)
		}
	}
}

func TestParseMap_CountIsUniformAndHidden(t *testing.T) {
	env := newMapEnv("@.+kkk\n\nk = key count=2")
	firstObservation, counts := env.Reset(0), map[string]float64{}
	for seed := range uint64(3000) {
		if !slices.Equal(env.Reset(seed), firstObservation) {
			t.Fatal("the first observation reveals the keys of another room")
		}
		counts[fmt.Sprint(env.(lrm.Mapped).Map().Objects)]++
	}
	assertNear(t, "subsets of two of three keys", float64(len(counts)), 3, 0)
	for objects, count := range counts {
		assertNear(t, objects, count, 1000, 100)
	}
}

func TestParseMap_Errors(t *testing.T) {
	for text, expected := range map[string]string{
		"":                                "no start",
		"\n#@?#":                          `line 2, column 3: the legend does not define the symbol '?'`,
		"#####\n#@.#\n#####":              "line 2 has 4 columns, but line 1 has 5",
		"\n\t###\n\t#@#\n\t####":          "line 4 has 4 columns, but line 3 has 3",
		"@.\r.?":                          "line 2, column 2",
		"  @?":                            "line 1, column 4",
		"@:\n..\n\n: = passage":           "line 1, column 2: a passage needs walls",
		"@\n\nobserve = all":              `line 3: observe must be room or position, not "all"`,
		"@\n@":                            "line 2, column 1: the grid has a second start",
		"@k\n\nk = lever":                 `line 3: the kind must be room, place, goal, key, door, button or passage, not "lever"`,
		"@k\n\nk = key red big":           `line 3: a key takes`,
		"@k\n\nk = key count=2":           "line 3: key key: count is 2",
		"@k\n\nk = key\nk = goal":         "line 4: the symbol 'k' is already defined",
		"@D\n\nD = door needs=red":        `line 3: door door: it needs "red"`,
		"@.\n\nk = key":                   "line 3: key key: its symbol is not in the grid",
		"@#*\n\n* = goal":                 "line 1, column 3: the goal goal is unreachable",
		"A@B\n\nA = room a\nB = room b":   "a and b name the same room",
		"@.\n\nslip = 2":                  "line 3: slip",
		"@.\n\nslip = NaN":                "line 3: slip",
		"@.\n\nhide = red":                `cannot hide "red"`,
		"@" + strings.Repeat(".", 256):    "line 1: the grid exceeds the limit of 256",
		strings.Repeat("\n", 1<<20) + "@": "exceeds the limit of 1048576 bytes",
		"@" + strings.Repeat("\n.", 256):  "line 257: the grid exceeds the limit of 256",
	} {
		if _, err := envs.ParseMap(text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.40q: got %v, expected %s", text, err, expected)
		}
	}
}

func TestReadMap_LineEndingsAndEncodings(t *testing.T) {
	const text = "###\n@.*\n\n* = goal café\n"
	for name, contents := range map[string]string{
		"LF":                  text,
		"CR":                  strings.ReplaceAll(text, "\n", "\r"),
		"CRLF":                strings.ReplaceAll(text, "\n", "\r\n"),
		"CRCRLF":              strings.ReplaceAll(text, "\n", "\r\r\n"),
		"trailing whitespace": strings.Replace(text, "*\n", "* \t\n", 1),
		"byte order mark":     "\ufeff" + text,
		"UTF-16":              testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
	} {
		path := filepath.Join(t.TempDir(), "map.txt")
		if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
		env := testkit.Must(envs.ReadMap(path))()
		rooms, expectedRooms := env.(lrm.Mapped).Map().Rooms, [][]int{{lrm.Wall, lrm.Wall, lrm.Wall}, {0, 0, 0}}
		if events := runMoves(env, "rr"); events != "{} {café} +1 terminal" || !slices.EqualFunc(rooms, expectedRooms, slices.Equal) {
			t.Errorf("%s: got the rooms %v and the episode %s", name, rooms, events)
		}
	}
}

func FuzzParseMap(f *testing.F) {
	f.Add(envs.ThreeKeysMap)
	f.Add("a@:b*\n\n: = passage\na = place a\nb = place b\n* = goal reward=0\ntask = (a > b | b) > a\nobserve = position")
	f.Add(" b@D*\n p++.\nb = button\nD = door needs=button count=1\n* = goal\np = place reward=1\nhide = goal")
	f.Fuzz(func(t *testing.T, text string) {
		newEnv, err := envs.ParseMap(text)
		if err != nil {
			return
		}
		env := newEnv()
		featureCount, rooms := len(env.Reset(0)), env.(lrm.Mapped).Map().Rooms
		lrm.Record(env, 50, 1, 0.7, func(observation lrm.Observation, _ []lrm.Step) int {
			if position := env.(lrm.Located).Position(); len(observation) != featureCount || rooms[int(position.Y)][int(position.X)] == lrm.Wall {
				t.Fatalf("at %v with %d of %d features", position, len(observation), featureCount)
			}
			if solved, ok := env.(lrm.Solved); ok {
				return solved.OptimalAction()
			}
			return 0
		})
	})
}
