package envs

import (
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// MaxDecks is the largest deckCount that [RepeatFirst] accepts.
const MaxDecks = 16

// RepeatFirst returns POPGym's repeat first task, whose easy, medium and hard versions have a
// deckCount of 1, 8 and 16. The cards of the shuffled decks are shown one at a time, and each
// action must name the suit of the first. The reward is ±1/(cards − 1), so the optimal return is 1.
//
// An observation is the suit on show, one-hot. The propositions are clubs, diamonds, hearts and spades.
//
// The perfect machine reads the first label, and stays in state 1 + its suit. It does not
// count the cards that remain, and has no rewards, since they depend on the action.
func RepeatFirst(deckCount int) (lrm.EnvFactory, error) {
	if err := validate.InRange("the number of decks", deckCount, 1, MaxDecks); err != nil {
		return nil, err
	}
	return func() lrm.Env { return repeatFirst{newCardDeck(deckCount)} }, nil
}

type repeatFirst struct{ *cardDeck }

func (e repeatFirst) Step(action int) (lrm.Observation, float64, lrm.Status) {
	return e.showNextCard(scoreAnswer(action, e.OptimalAction()) / float64(len(e.suits)-1))
}

func (e repeatFirst) OptimalAction() int { return e.suits[0] }

func (repeatFirst) PerfectMachine() *lrm.Machine {
	var transitions []lrm.Transition
	for suit, label := range suitLabels {
		transitions = append(transitions, lrm.Transition{From: 0, Label: label, To: 1 + suit})
	}
	return must(lrm.NewMachine(1+len(suitLabels), transitions...)).WithFirstLabel(true)
}
