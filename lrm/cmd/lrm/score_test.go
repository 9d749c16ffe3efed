package main

import (
	"math"
	"strings"
	"testing"
)

// Compressed, shed is followed by tap, {bed, wet}, bed and {} in 7 steps, and every other label by shed alone.
// Remembering the tap leaves tap, bed and {} for 5 of those steps, and {bed, wet} for 2.
func TestScore_HandCalculation(t *testing.T) {
	s := newShell(t)
	got := s.withStdin(`{"transitions": [{"from": 0, "label": "tap", "to": 1}]}`).runJSON[scoreJSON]("score - greenhouse.csv -json")
	if math.Abs(got.OneStateCost-7*math.Log(4)) > 1e-9 || math.Abs(got.Cost-5*math.Log(3)) > 1e-9 || got.Raw || got.WrongRewardCount != 3 {
		t.Errorf("got %+v", got)
	}
	s.writeFile("letters.csv", "label,reward\nx,0\nm,0\nm,-0.25\no s,3\nx,0\nx,0\n")
	if got := s.runJSON[scoreJSON]("score -json -raw post.rm letters.csv"); !got.Raw || got.UnreadStepCount != 2 || got.WrongRewardCount != 0 || math.Abs(got.Cost-2*math.Log(2)) > 1e-9 {
		t.Errorf("got %+v", got)
	}
	counter := `{"transitions": [{"from": 0, "label": "m", "to": 1}, {"from": 1, "label": "m", "to": 2}]}`
	if got := s.withStdin(counter).runJSON[scoreJSON]("score -json - letters.csv"); !got.Raw {
		t.Error("a machine that counts repeats was scored without them")
	}
}

// The default objective allows an edge out of u0 on a label that starts few traces.
func TestScore_MatchesLearnWithRareFirstLabel(t *testing.T) {
	s := newShell(t)
	s.writeFile("traces.dat", "121 5\n"+strings.Repeat("1 7 a a a key b b open\n1 5 a a b b shut\n", 60)+"1 4 key b b shut\n")
	learned := s.runJSON[learnJSON]("learn -json -objective default -o machine.json traces.dat")
	if learned.States != 2 {
		t.Fatalf("the machine has %d states", learned.States)
	}
	if score := s.runJSON[scoreJSON]("score -json machine.json traces.dat"); score.Raw || math.Abs(score.Cost-learned.Cost) > 1e-9 {
		t.Errorf("learn gives a cost of %v, and score gives %+v", learned.Cost, score)
	}
	learned = s.runJSON[learnJSON]("learn -json -moves 4000 -o other.json traces.dat")
	if score := s.runJSON[scoreJSON]("score -json other.json traces.dat"); math.Abs(score.Cost-learned.Cost) > 1e-9 {
		t.Errorf("under code length, learn gives a cost of %v, and score gives %+v", learned.Cost, score)
	}
	s.writeFile("repeat.dat", "1 5\n1 4 key key b open\n")
	if score := s.runJSON[scoreJSON]("score -json machine.json repeat.dat"); !score.Raw {
		t.Error("compression dropped the step on which the machine changes state")
	}
}
