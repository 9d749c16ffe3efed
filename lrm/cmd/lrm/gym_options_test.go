package main

import (
	"image/color"
	"image/gif"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// newGymShell returns a shell that has the Python files of package gym's tests, and the interpreter for them.
func newGymShell(t *testing.T) (s shell, python string) {
	python = testkit.RequirePython(t)
	return newShell(t, filepath.Join("..", "..", "..", "envs", "gym", "testdata")), python
}

const corridorFlags = "-env gym:corridor:Corridor-v0 -env-arg length=4 -labels corridor.py:label -agent qrm "

// gymResult is the part of the output of -json that these tests read.
type gymResult struct {
	Steps          int              `json:"steps"`
	RecentEpisodes episodeStatsJSON `json:"recent_episodes"`
}

func TestTrain_GymMemoryTask(t *testing.T) {
	s, python := newGymShell(t)
	s.mustRun("train " + corridorFlags + "-warm-up 5000 -steps 20000 -save agent -save-machine machine.py")
	result := s.runJSON[gymResult]("evaluate -python " + python + " -epsilon 0 -steps 500 -gif episode.gif -json agent")
	if episodes := result.RecentEpisodes; episodes.Return != 1 || episodes.Length != 5 {
		t.Errorf("the episodes are %+v, expected the return 1 and the length 5", episodes)
	}
	if longer := s.runJSON[gymResult]("evaluate -python " + python + " -env-arg length=9 -epsilon 0 -steps 500 -json agent"); longer.RecentEpisodes.Length != 10 {
		t.Errorf("with -env-arg, the episodes are %+v, expected the length 10", longer.RecentEpisodes)
	}

	animation := testkit.Must(gif.DecodeAll(strings.NewReader(s.readFile("episode.gif"))))
	first, agentColor := animation.Image[0], color.RGBA{0, 102, 204, 255}
	if pixel := first.At(40, first.Rect.Dy()/2); len(animation.Image) != 6 || pixel != agentColor {
		t.Errorf("the GIF has %d frames and the colour %v at the start, expected 6 and %v", len(animation.Image), pixel, agentColor)
	}

	const checkMemory = `import corridor, machine
env, states = machine.RewardMachineWrapper(corridor.Corridor(4), corridor.label), set()
for seed in range(20):
    env.reset(seed=seed)
    states.add(([env.step(0)[0] for _ in range(4)][-1]["machine_state"], env.unwrapped.side))
assert len(states) == len(dict(states)) == 2, states`
	if output, err := exec.Command(python, "-c", checkMemory).CombinedOutput(); err != nil {
		t.Errorf("the exported machine does not remember the cue: %s", output)
	}
}

func TestEvaluate_GymNeedsConsent(t *testing.T) {
	s, python := newGymShell(t)
	s.mustRun("train " + corridorFlags + "-warm-up 100 -steps 200 -set EvaluateEvery=0 -save agent")
	s.writeFile("corridor.py", s.readFile("corridor.py")+"open('imported', 'w')\n")
	s.expectError("evaluate agent", `its environment is "gym:corridor:Corridor-v0", with the arguments ["length=4"] and the labels "corridor.py:label"`)
	s.expectError("evaluate -labels corridor.py:label -gif a.gif agent", "add -python")
	s.expectError("evaluate -env cookie agent", "the agent was trained with 2 actions")
	if _, err := os.Stat("imported"); err == nil {
		t.Error("evaluate ran Python code without -python or a Gymnasium -env")
	}
	s.expectError("evaluate -python "+python+" agent", "have changed since the agent was trained")
	s.mustRun("evaluate -env gym:corridor:Corridor-v0 -steps 10 agent")
	testkit.Must(os.Stat("imported"))
}

func TestTrain_GymResumes(t *testing.T) {
	s, _ := newGymShell(t)
	const train = "train " + corridorFlags + "-warm-up 500 -set EvaluateEvery=0 -trajectories - "
	s.mustRun(train + "-steps 1002 -resume run")
	if s.mustRun(train+"-steps 2000 -resume run") != s.mustRun(train+"-steps 2000") {
		t.Error("the resumed run differs from an uninterrupted one")
	}
	s.expectError(train+"-resume run -env-arg length=6", "it has -env-arg=length=4, but this run has -env-arg=length=6")
	s.writeFile("corridor.py", s.readFile("corridor.py")+"# edited\n")
	s.expectError(train+"-steps 2000 -resume run", "have changed since the checkpoint")
	s.mustRun(train + "-steps 2001 -resume run -accept-edits")
}

func TestTrain_GymFaults(t *testing.T) {
	s, _ := newGymShell(t)
	const train = "train -env gym:fixtures.py:Faulty -agent q -warm-up 100 -set EvaluateEvery=0 -json "
	stdout, stderr, status := s.run(train + "-env-arg fault=exception -env-arg at=300 -resume run -save agent")
	if status != exitFailure || !strings.Contains(stdout, `"steps":299`) || !strings.Contains(stderr, "Traceback") {
		t.Errorf("status %d, stdout %s, stderr %s", status, stdout, stderr)
	}
	testkit.Must(os.Stat("agent"))
	if result := s.runJSON[gymResult](train + "-env-arg fault=exception -env-arg at=300 -resume run -steps 299"); result.Steps != 299 {
		t.Errorf("the checkpoint has %d steps, expected 299", result.Steps)
	}

	s.mustRun(train + "-env-arg fault=ignore_seed -steps 203 -resume unseeded")
	for commandLine, expected := range map[string]string{
		train + "-env-arg fault=ignore_seed -steps 400 -resume unseeded": "ignores its seed",
		train + "-env-arg fault=exception -glitches 0.1":                 "the door is stuck",
		train + "-save-machine corridor.py":                              "would overwrite the input",
		train + "-machine perfect -python absent":                        "has no perfect machine",
		train + "-env-arg fault":                                         "expected NAME=VALUE",
		"train -env cookie -labels info:events":                          "need a Gymnasium environment",
		"collect -env gym:fixtures.py:Faulty -env-arg fault=exit":        "died (exit status 7)",
	} {
		s.expectError(commandLine, expected)
	}
}

func TestSweep_GymUsesStore(t *testing.T) {
	s, _ := newGymShell(t)
	const sweep = "sweep " + corridorFlags + "-warm-up 1000 -steps 10000 -set EvaluateEvery=0 -seeds 1 -store store -curves - "
	original := s.mustRun(sweep)
	if s.mustRun(sweep) != original || strings.Count(s.mustRun("runs list -store store"), "seed 0") != 1 {
		t.Error("the second sweep did not reuse the run")
	}
	s.writeFile("corridor.py", strings.Replace(s.readFile("corridor.py"), "1.0 if", "9.0 if", 1))
	if s.mustRun(sweep) == original {
		t.Error("the sweep gave the same curve after the reward was edited")
	}
}
