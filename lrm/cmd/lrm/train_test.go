package main

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

func TestTrain_TextMapThenEvaluate(t *testing.T) {
	s := newShell(t)
	s.writeFile("map.txt", postOfficeMap)
	s.writeFile("task.rm", postOfficeTask)
	for _, agent := range []string{"qrm", "dqrm"} {
		s.mustRun("train -env map.txt -machine task.rm -steps 10000 -save post.agent -save-machine out.dot -curve curve.csv -plot run.svg -agent " + agent)
		got := s.runJSON[runResultJSON]("evaluate post.agent -json -epsilon 0 -steps 600 -trajectories steps.csv")
		if got.Episodes != 100 || math.Abs(got.Reward-2*10_000.0/6) > 1e-6 {
			t.Errorf("%s: got %d episodes and reward %v", agent, got.Episodes, got.Reward)
		}
	}
	const expectedPrefix = "trace,action,label,reward,done,x,y,state\n0,,,0,0,2,0,0\n0,left,,0,0,1,0,0\n0,left,m,0,0,0,0,1\n"
	if text, _ := os.ReadFile("steps.csv"); !strings.HasPrefix(string(text), expectedPrefix) {
		t.Errorf("the trajectories start %.120q", text)
	}
	if text, _ := os.ReadFile("curve.csv"); !strings.HasPrefix(string(text), "step,reward\n10000,") {
		t.Errorf("the curve is %q", text)
	}
	if m, err := formats.ReadMachine("out.dot"); err != nil || m.States() != 3 {
		t.Errorf("the machine is %v: %v", m, err)
	}
}

func TestTrain_ResumeGivesSameRun(t *testing.T) {
	s := newShell(t)
	const commandLine = "train -env cookie -agent qrm -warm-up 8000 -seed 3 -json "
	expected := s.mustRun(commandLine + "-steps 20000")
	s.mustRun(commandLine + "-steps 12345 -resume run")
	if got, stderr, _ := s.run(commandLine + "-steps 20000 -resume run"); got != expected || !strings.Contains(stderr, "resuming at step 12345") {
		t.Errorf("got %s\nexpected %s\n%s", got, expected, stderr)
	}
}

func TestTrain_ResumeNamesFlagThatDiffers(t *testing.T) {
	s := newShell(t)
	s.writeFile("map.txt", postOfficeMap)
	s.writeFile("edited.txt", postOfficeMap+"slip = 0.1\n")
	s.writeFile("task.rm", postOfficeTask)
	s.writeFile("edited.rm", strings.Replace(postOfficeTask, "(2)", "(3)", 1))
	const commandLine = "train -env map.txt -machine task.rm -agent qrm -steps 100 -resume run "
	s.mustRun(commandLine)
	saved := s.readFile("run")
	for flags, expected := range map[string]string{
		"-agent q":           "another run: it has -agent qrm, but this run has -agent q\n",
		"-env edited.txt":    "this run has -env map:",
		"-machine edited.rm": "this run has -machine file:",
		"-noise 0.5":         "it has -noise 0, but this run has -noise 0.5",
		"-glitches 0.5":      "this run has -glitches 0.5",
		"-scale 2":           "this run has -scale 2",
		"-endless":           "this run has -endless=true",
		"-preset paper":      "this run has -preset paper",
		"-method tabu":       "this run has -method=tabu",
		"-objective paper":   "this run has -objective=paper",
		"-seed 1":            "-seed differs",
		"-gamma 0.5":         "-gamma differs",
		"-set CutOff=77":     "-set CutOff differs",
	} {
		s.expectError(commandLine+flags, expected)
	}
	if s.readFile("run") != saved {
		t.Error("a refused run changed the checkpoint")
	}
	testkit.Must(0, os.Rename("map.txt", "moved.txt"))
	s.mustRun(commandLine + "-env moved.txt -steps 200")
}

func TestTrain_PaperPresetSteps(t *testing.T) {
	s := newShell(t)
	type settings struct{ Steps int }
	for flags, expected := range map[string]int{"-env keys": 500_000, "-env keys -preset paper": 4_000_000, "-steps 7 -env symbol -preset paper": 7} {
		if got := s.runJSON[settings]("train -settings " + flags); got.Steps != expected {
			t.Errorf("%s: %d steps, expected %d", flags, got.Steps, expected)
		}
	}
}

func TestTrain_SetReachesEmbeddedGroups(t *testing.T) {
	got := newShell(t).runJSON[train.Settings]("train -settings -set Agent.Lookahead=7 -set agent.width=9 -set Agent.Batch=5 -rate .25")
	expected := train.Default().Settings
	expected.Agent.Lookahead, expected.Agent.Width, expected.Agent.Batch = 7, 9, 5
	expected.Agent.Rate, expected.Agent.Baseline.Rate = 0.25, 0.25
	if !reflect.DeepEqual(got, expected) {
		t.Errorf("got %+v, expected %+v", got, expected)
	}
}

// The Paper preset samples ACER's δ from 0, 1 and 2. An explicit 0 must not count as unset.
func TestTrain_SetACERDeltaToZero(t *testing.T) {
	s := newShell(t)
	const commandLine = "train -env tmaze -preset paper -agent acer -seed 1 -steps 1500 -rate 0.01 -set Agent.Baseline.Hidden=8 -trajectories -"
	trainWithDelta := func(delta string) string { return s.mustRun(commandLine + " -set Agent.Baseline.ACER.Delta=" + delta) }
	sampled := s.mustRun(commandLine)
	if sampled != trainWithDelta("1") && sampled != trainWithDelta("2") {
		t.Fatal("the test needs a seed that samples a δ of 1 or 2")
	}
	if trainWithDelta("0") == sampled {
		t.Error("a δ of 0 gives the same run as the sampled δ")
	}
}

func TestTrain_ChecksSettingsBeforeFirstStep(t *testing.T) {
	s := newShell(t)
	s.writeFile("typo.rm", strings.ReplaceAll(s.readFile("errands.rm"), "coffee", "cofee"))
	for flags, expected := range map[string]string{
		"-env keys -states 20000":          "States",
		"-env office.txt -machine typo.rm": "cofee",
		"-env keys -steps 100 -save agent": "-steps is 100, and the warm-up takes",
		"-env keys -resume -":              "-resume needs a file",
		"-env keys -save agent.gz":         "omit the .gz",
		"-env keys -plot curve.bmp":        "ends in .png",
	} {
		s.expectError("train "+flags, expected) // a run that had started would print its reward
	}
}

func TestTrain_TableWithRewardsOnMapWithout(t *testing.T) {
	s := newShell(t)
	s.writeFile("map.txt", postOfficeMap)
	s.writeFile("goal.txt", strings.Replace(postOfficeMap, "place o", "goal o", 1))
	s.writeFile("table.json", `{"transitions": [{"from": 0, "label": "m", "to": 1}, {"from": 1, "label": "o", "to": 0, "reward": 1}]}`)
	const commandLine = "train -agent qrm -steps 5000 -json -machine table.json "
	s.expectError(commandLine+"-env map.txt", "-set MachinePays=true")
	for flags, expectReward := range map[string]bool{
		"-env map.txt -set MachinePays=true":  true,
		"-env map.txt -set MachinePays=false": false,
		"-env goal.txt":                       true,
	} {
		if got := s.runJSON[runResultJSON](commandLine + flags); (got.Reward > 0) != expectReward {
			t.Errorf("%s: the reward is %v", flags, got.Reward)
		}
	}
}

func TestTrain_RefusesInexpressibleGivenMachineBeforeRun(t *testing.T) {
	s := newShell(t)
	s.expectError("train -env office.txt -machine errands.rm -agent qrm -steps 100 -save-machine out.rm", "-save-machine out.rm: the reward_machines format cannot")
	s.expectError("train -env memory-length -machine perfect -agent qrm -steps 100 -save-machine out.rm", "reads the first label")
}

func TestTrain_InexpressibleLearnedMachineLosesNoOtherOutput(t *testing.T) {
	s := newShell(t)
	row, legend := "@", "\n\n" // with 63 propositions, one more than the .rm format has
	for i := range 63 {
		symbol := string(rune('Ā' + i))
		row, legend = row+symbol, legend+fmt.Sprintf("%s = place p%d\n", symbol, i)
	}
	s.writeFile("map.txt", row+legend+"steps = 10000\n")
	stdout, stderr, _ := s.run("train -env map.txt -agent qrm -states 1 -warm-up 30000 -steps 30001 -json -save-machine out.rm -save agent -curve curve.csv -resume run")
	if _, err := os.Stat("out.rm"); err == nil || !strings.Contains(stderr, "cannot express") || !strings.Contains(stdout, `"machine"`) {
		t.Fatalf("expected a refusal of out.rm, and the machine as JSON; got %s\n%s", stdout, stderr)
	}
	s.mustRun("evaluate -steps 10 agent")
	if s.readFile("curve.csv") == "" || s.readFile("run") == "" {
		t.Error("the curve or the checkpoint is empty")
	}
}

func TestCollect_ScriptedPolicyWithoutPerfectMachine(t *testing.T) {
	_, stderr, _ := newShell(t).run("collect -env repeat-previous-7 -policy scripted -steps 510 -scale 51 out.csv")
	if !strings.Contains(stderr, "reward 1e+04 per 10,000 steps") {
		t.Errorf("expected a return of 51 in each 51 steps, got %s", stderr)
	}
}

func TestTrain_ReportsEpisodesAndEvaluations(t *testing.T) {
	s := newShell(t)
	const commandLine = "train -env memory-length-9 -machine perfect -agent qrm -steps 110000"
	type evaluation struct {
		Step        int     `json:"step"`
		Reward      float64 `json:"reward"`
		Return      float64 `json:"return"`
		Length      float64 `json:"length"`
		SuccessRate float64 `json:"success_rate"`
	}
	got := s.runJSON[struct {
		Evaluations []evaluation `json:"evaluations"`
		Recent      evaluation   `json:"recent_episodes"`
		Policy      struct {
			Evaluation evaluation `json:"evaluation"`
		} `json:"policy"`
	}](commandLine + " -json")
	if len(got.Evaluations) != 2 || got.Evaluations[1] != (evaluation{100_000, 1000, 1, 10, 1}) || got.Policy.Evaluation != (evaluation{110_000, 1000, 1, 10, 1}) {
		t.Errorf("expected optimal evaluations, got %+v", got)
	}
	// With ε = 0.1, one answer in 20 is wrong.
	if r := got.Recent; r.Length != 10 || math.Abs(r.SuccessRate-0.95) > 0.01 || math.Abs(r.Return-(2*r.SuccessRate-1)) > 1e-9 {
		t.Errorf("the recent episodes are %+v", r)
	}
	if stdout, stderr, _ := s.run(commandLine); !strings.Contains(stdout, "episodes 10000, mean return") || !strings.Contains(stderr, "greedy reward") {
		t.Errorf("got %s\n%s", stdout, stderr)
	}
}
