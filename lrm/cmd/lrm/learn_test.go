package main

import (
	"fmt"
	"math"
	"math/bits"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

func TestLearn_PrintsPaperCost(t *testing.T) {
	s := newShell(t)
	s.writeFile("traces.csv", s.mustRun("collect -env cookie -steps 20000"))
	for _, flags := range []string{"-moves 3000", "-objective paper -moves 3000", "-raw -moves 3000", "-raw -objective default -moves 3000",
		"-method tabu", "-method tabu -objective default -steps 5", "-method exact -states 2", "-method tabu -objective code-length -steps 5"} {
		got := s.runJSON[learnJSON]("learn -json -o machine.json " + flags + " traces.csv")
		raw := map[bool]string{true: "-raw "}[strings.Contains(flags, "-raw")]
		if expected := s.runJSON[scoreJSON]("score -json " + raw + "machine.json traces.csv"); math.Abs(got.Cost-expected.Cost) > 1e-9 || got.Cost > expected.OneStateCost {
			t.Errorf("%s: learn gives a cost of %v, and score gives %+v", flags, got.Cost, expected)
		}
		isDefault := flags == "-moves 3000" || strings.Contains(flags, "default") || strings.Contains(flags, "code-length")
		if (got.Score != got.Cost) != isDefault || (got.HeldOut != nil) != isDefault || (got.Stop == lrm.Optimal) != strings.Contains(flags, "exact") {
			t.Errorf("%s: got %+v", flags, got)
		}
	}
}

func TestLearn_StartAndHeldOut(t *testing.T) {
	s := newShell(t)
	s.writeFile("start.json", s.mustRun("learn -json -objective paper -moves 2000 greenhouse.csv"))
	start := s.runJSON[scoreJSON]("score -json start.json greenhouse.csv")
	got := s.runJSON[learnJSON]("learn -json -objective paper -moves 1 -start start.json -held-out greenhouse.csv greenhouse.csv")
	if got.Cost > start.Cost || got.HeldOut.MispredictionCount != 0 || math.Abs(got.HeldOut.Saving-(start.OneStateCost-got.Cost)) > 1e-9 {
		t.Errorf("got %+v, held out %+v, from %+v", got, got.HeldOut, start)
	}
}

func TestLearn_WritesLP(t *testing.T) {
	s := newShell(t)
	s.mustRun("learn -method milp -literal -states 2 -lp model.lp greenhouse.csv")
	if text, err := os.ReadFile("model.lp"); err != nil || !strings.Contains(string(text), "(10)") {
		t.Errorf("the file has %.100q, %v", text, err)
	}
}

func TestLearn_TimeLimit(t *testing.T) {
	s := newShell(t)
	s.writeFile("traces.csv", s.mustRun("collect -env keys -steps 20000"))
	if got := s.runJSON[learnJSON]("learn -json -method exact -time-limit 50ms traces.csv"); got.Stop != lrm.TimeLimit || got.States < 1 || got.Gap == 0 {
		t.Errorf("got %+v", got)
	}
}

func TestLearn_ErrorMessages(t *testing.T) {
	s := newShell(t)
	s.writeFile("empty.csv", "trace,label\n")
	for flags, expected := range map[string]string{
		"-states 0 greenhouse.csv":                        "-states",
		"-method guess greenhouse.csv":                    `unknown method "guess"`,
		"-objective best greenhouse.csv":                  `unknown objective "best"`,
		"-method exact -objective default greenhouse.csv": "does not support",
		"-time-limit -1s greenhouse.csv":                  "-time-limit",
		"-literal greenhouse.csv":                         "-literal is for -method milp",
		"-o machine.csv greenhouse.csv":                   "ends in .json",
		"-start post.rm greenhouse.csv":                   "has formulas",
		"empty.csv":                                       "no ",
	} {
		s.expectError("learn "+flags, expected)
	}
}

func TestLearn_ClassRewardsCountRepeats(t *testing.T) {
	s := newShell(t)
	// The class of a binary word is 1 if its number of ones is a multiple of 3.
	words := "256 2\n"
	for word := range uint(256) {
		class := map[bool]int{true: 1}[bits.OnesCount(word)%3 == 0]
		words += fmt.Sprintf("%d 8 %s\n", class, strings.Join(strings.Split(fmt.Sprintf("%08b", word), ""), " "))
	}
	s.writeFile("words.dat", words)
	learned := s.runJSON[learnJSON]("learn -json -moves 4000 -class-rewards -o machine.json words.dat")
	score := s.runJSON[scoreJSON]("score -json -class-rewards machine.json words.dat")
	if learned.States != 3 || score.WrongRewardCount != 0 || !score.Raw || score.Cost != learned.Cost {
		t.Errorf("learn gives %+v, and score gives %+v", learned, score)
	}
}

func TestLearn_TwoLabelsAreNotCompressed(t *testing.T) {
	s := newShell(t)
	s.writeFile("short.dat", "2 2\n1 4 x x x y\n1 3 y y x\n")
	learned := s.runJSON[learnJSON]("learn -json -moves 1000 -o machine.json short.dat")
	if math.Abs(learned.Cost-5*math.Ln2) > 1e-9 || !slices.Equal(learned.Diagnosis.Verdicts, []lrm.Verdict{lrm.TooLittleData, lrm.NoRewardSeen}) {
		t.Errorf("got the cost %v, expected 5 ln 2, and %v", learned.Cost, learned.Diagnosis)
	}
	if score := s.runJSON[scoreJSON]("score -json machine.json short.dat"); score.Cost != learned.Cost {
		t.Errorf("score gives %+v, expected the cost %v", score, learned.Cost)
	}
	if text := s.mustRun("learn -moves 1000 short.dat"); !strings.Contains(text, "verdict: too little data: {x} (3 steps), {y} (2 steps)") {
		t.Errorf("got %q", text)
	}
}

func TestLearn_RewardInLastRow(t *testing.T) {
	s := newShell(t)
	log := "episode,label,action,reward,done\n"
	for episode := range 40 {
		log += fmt.Sprintf("%d,gate,go,0,0\n%[1]d,%[2]s,go,0,0\n%[1]d,desk,go,%[3]d,1\n", episode, []string{"bin", "badge"}[episode%2], episode%2)
	}
	s.writeFile("log.csv", log)
	s.mustRun("learn -moves 2000 -actions-follow -o machine.json log.csv")
	if score := s.runJSON[scoreJSON]("score -json -actions-follow machine.json log.csv"); score.WrongRewardCount != 0 || score.StateCount != 2 {
		t.Errorf("got %+v, expected 2 states and no wrong reward", score)
	}
	// If the last label tells the reward, no memory is needed.
	s.writeFile("memoryless.csv", strings.NewReplacer("desk,go,1", "office,go,1", "badge", "bin").Replace(log))
	if learned := s.runJSON[learnJSON]("learn -json -moves 2000 -actions-follow memoryless.csv"); learned.States != 1 {
		t.Errorf("learned %+v, expected 1 state", learned.MachineJSON)
	}
}

func TestLearn_ExpertLogNamesAvoidedPairs(t *testing.T) {
	s := newShell(t)
	s.writeFile("expert.csv", s.mustRun("collect -env cookie -policy scripted -epsilon 0.05 -steps 30000"))
	diagnosis := s.runJSON[learnJSON]("learn -json -moves 4000 expert.csv").Diagnosis
	if !slices.Equal(diagnosis.Verdicts, []lrm.Verdict{lrm.TooLittleData}) || diagnosis.SparsePairs[0].Label != lrm.NewLabel("hallway") {
		t.Errorf("got %v", diagnosis)
	}
}
