package main

import (
	"encoding/json/v2"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// format1Directory holds files that the first release wrote, and the inputs of their commands.
const format1Directory = "testdata/format-1"

// Each checkpoint was written by train with these flags and -steps savedSteps.
// Default's algorithm has changed since, so the curve differs. The resumed run's greedy policy
// must earn at least reward, which is that of the first release's uninterrupted run of 10,000 steps.
func TestCheckpoint_Format1(t *testing.T) {
	s := newShell(t, format1Directory)
	for _, test := range []struct {
		file, flags string
		header      checkpointHeader
		savedSteps  int
		reward      float64
	}{
		{
			"learned.checkpoint", "-env tmaze -warm-up 2000 -seed 3 -method local -objective default",
			checkpointHeader{env: "tmaze", agent: "qrm", preset: "default", method: "local", objective: "default", machine: "learned"},
			3456, 870,
		},
		{
			"rules.checkpoint", "-env map.txt -machine task.rm -seed 3 -glitches 0.01 -scale 2",
			checkpointHeader{env: "map:0a34d5b129f7", glitches: 0.01, scale: 2, agent: "qrm", preset: "default", machine: "file:1c3c13beebd2"},
			1234, 1139.75,
		},
		{
			"table.checkpoint", "-env map.txt -machine table.json -set MachinePays=true -endless",
			checkpointHeader{env: "map:0a34d5b129f7", endless: true, agent: "qrm", preset: "default", machine: "file:c16d1441b526"},
			1234, 1356,
		},
	} {
		firstLine, _, _ := strings.Cut(s.readFile(test.file), "\n")
		if got, err := decodeCheckpointHeader(firstLine); err != nil || got != test.header || got.encode() != firstLine+"\n" {
			t.Errorf("%s: the header is %+v, with the error %v", test.file, got, err)
		}
		stdout, stderr, _ := s.run("train -agent qrm -steps 10000 -json -resume " + test.file + " " + test.flags)
		var result runResultJSON
		if err := json.Unmarshal([]byte(stdout), &result); err != nil || result.Steps != 10_000 || result.Policy.Evaluation.Reward < test.reward ||
			!strings.Contains(stderr, fmt.Sprint("resuming at step ", test.savedSteps)) {
			t.Errorf("%s: stdout is %.100q, and stderr %q", test.file, stdout, stderr)
		}
	}
}

// The first release wrote the fixture, and gave this reward for it:
//
//	lrm train -env map.txt -machine task.rm -agent qrm -steps 3000 -glitches 0.01 -scale 2 -endless -save wrapped.agent
func TestAgentNote_Format1(t *testing.T) {
	s := newShell(t, format1Directory)
	expected := agentMetadata{env: envOptions{name: "map.txt", wrapperOptions: wrapperOptions{labelNoise: 0.01, rewardScale: 2, endless: true}}, agent: "qrm"}
	if _, got, err := loadAgent(t.Context(), console{}, "wrapped.agent", ""); err != nil || !reflect.DeepEqual(got, expected) {
		t.Errorf("got %+v and the error %v", got, err)
	}
	if got := s.runJSON[runResultJSON]("evaluate wrapped.agent -json -steps 10000"); got.Reward != 1709.25 || got.Episodes != 1501 {
		t.Errorf("got the reward %v in %d episodes", got.Reward, got.Episodes)
	}
}

func TestAgentNote_EveryField(t *testing.T) {
	const note = `{"env":"map.txt","noise":0.5,"glitches":0.25,"scale":2,"endless":true,"agent":"ppo","map_sha256":"0a34"}`
	wrappers := wrapperOptions{observationNoise: 0.5, labelNoise: 0.25, rewardScale: 2, endless: true}
	metadata := agentMetadata{env: envOptions{name: "map.txt", wrapperOptions: wrappers}, agent: "ppo", mapHash: "0a34"}
	if decoded, encoded := decodeAgentNote(note), testkit.Must(encodeAgentNote(metadata)); !reflect.DeepEqual(decoded, metadata) || encoded != note {
		t.Errorf("decoded %+v, and encoded %s", decoded, encoded)
	}
}

// format1.agent is a DQRM agent for postOfficeMap that the first release saved.
func TestEvaluate_Format1NetworkAgent(t *testing.T) {
	s := newShell(t)
	s.writeFile("map.txt", postOfficeMap)
	if got := s.runJSON[runResultJSON]("evaluate format1.agent -json -epsilon 0 -steps 60"); got.Episodes != 10 {
		t.Errorf("got %d episodes", got.Episodes)
	}
}

// settings.json is the first release's output of train -settings -preset paper -env keys.
func TestSettings_Format1Names(t *testing.T) {
	s := newShell(t, format1Directory)
	current := s.runJSON[map[string]any]("train -settings -preset paper -env keys")
	var stored map[string]any
	testkit.Must(0, json.Unmarshal([]byte(s.readFile("settings.json")), &stored))
	delete(stored, "Contradiction") // these two settings no longer exist
	delete(stored, "Examples")
	var checkGroup func(prefix string, stored, current map[string]any)
	checkGroup = func(prefix string, stored, current map[string]any) {
		for name, value := range stored {
			if group, isGroup := value.(map[string]any); isGroup {
				currentGroup, _ := current[name].(map[string]any)
				checkGroup(prefix+name+".", group, currentGroup)
				continue
			}
			if _, listed := current[name]; !listed {
				t.Errorf("-settings omits %s%s", prefix, name)
			}
			s.mustRun(fmt.Sprintf("train -settings -set %s%s=%s", prefix, name, testkit.Must(json.Marshal(value))))
		}
	}
	checkGroup("", stored, current)
}
