package envs

import (
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// RepeatPrevious returns POPGym's repeat previous task with one deck, whose easy version has k = 4.
// The shuffled cards are shown one at a time, and each action must name the k-th latest suit, the one
// on show being the first. The reward is 0 until k cards have been shown and then ±1/(52 − k), so the
// optimal return is 1.
//
// An observation is the suit on show, one-hot. The propositions are clubs, diamonds, hearts and spades.
//
// The perfect machine reads the first label, and has a state for each sequence of at most k suits.
// For a k above 6 that exceeds [lrm.MaxStates], so the environment is only an [lrm.Scripted].
func RepeatPrevious(k int) (lrm.EnvFactory, error) {
	if err := validate.InRange("k of repeat previous", k, 1, cardsPerDeck-1); err != nil {
		return nil, err
	}
	if k > maxSolvedK {
		return func() lrm.Env { return repeatPrevious{newCardDeck(1), k} }, nil
	}
	return func() lrm.Env { return solvedRepeatPrevious{repeatPrevious{newCardDeck(1), k}} }, nil
}

// maxSolvedK is the largest k whose perfect machine has at most [lrm.MaxStates] states.
const maxSolvedK = 6

type repeatPrevious struct {
	*cardDeck
	k int
}

func (e repeatPrevious) Step(action int) (lrm.Observation, float64, lrm.Status) {
	if e.shownIndex+1 < e.k {
		return e.showNextCard(0)
	}
	return e.showNextCard(scoreAnswer(action, e.OptimalAction()) / float64(cardsPerDeck-e.k))
}

func (e repeatPrevious) OptimalAction() int { return e.suits[max(0, e.shownIndex+1-e.k)] }

// A solvedRepeatPrevious is a repeatPrevious that implements [lrm.Solved].
type solvedRepeatPrevious struct{ repeatPrevious }

// PerfectMachine returns a shift register of the latest k suits. Its states are
// the nodes of a complete 4-ary tree of depth k, numbered in breadth-first order.
func (e solvedRepeatPrevious) PerfectMachine() *lrm.Machine {
	suitCount, firstLeaf, leafCount := len(suitLabels), 0, 1
	for range e.k {
		firstLeaf, leafCount = firstLeaf+leafCount, leafCount*suitCount
	}
	var transitions []lrm.Transition
	for u := range firstLeaf + leafCount {
		for suit, label := range suitLabels {
			next := suitCount*u + 1 + suit
			if u >= firstLeaf { // drop the oldest suit
				next = firstLeaf + (suitCount*(u-firstLeaf)+suit)%leafCount
			}
			transitions = append(transitions, lrm.Transition{From: u, Label: label, To: next})
		}
	}
	return must(lrm.NewMachine(firstLeaf+leafCount, transitions...)).WithFirstLabel(true)
}
