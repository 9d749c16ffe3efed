package envs

import (
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

const cardsPerDeck = 52

var (
	suitNames        = []string{"clubs", "diamonds", "hearts", "spades"}
	suitLabels       = [...]lrm.Label{lrm.NewLabel("clubs"), lrm.NewLabel("diamonds"), lrm.NewLabel("hearts"), lrm.NewLabel("spades")}
	suitObservations = [...]lrm.Observation{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}
)

// A cardDeck is the part of [lrm.Env] that [RepeatFirst] and [RepeatPrevious] share. It shows
// shuffled cards one at a time. The observation and the label are the suit, and an action names a suit.
type cardDeck struct {
	suits      []int // of the cards, in the order in which they are shown
	shownIndex int
}

func newCardDeck(deckCount int) *cardDeck {
	d := &cardDeck{suits: make([]int, deckCount*cardsPerDeck)}
	d.Reset(0)
	return d
}

func (d *cardDeck) Actions() int { return len(suitNames) }

func (d *cardDeck) ActionNames() []string { return slices.Clone(suitNames) }

func (d *cardDeck) Propositions() []string { return slices.Clone(suitNames) }

func (d *cardDeck) Reset(seed uint64) lrm.Observation {
	for i, card := range rand.New(rand.NewPCG(seed, seed)).Perm(len(d.suits)) {
		d.suits[i] = card % len(suitNames)
	}
	d.shownIndex = 0
	return suitObservations[d.suits[0]]
}

// showNextCard returns the results of a step with the given reward. The last card ends the episode.
func (d *cardDeck) showNextCard(reward float64) (lrm.Observation, float64, lrm.Status) {
	d.shownIndex++
	status := lrm.Running
	if d.shownIndex == len(d.suits)-1 {
		status = lrm.Terminal
	}
	return suitObservations[d.suits[d.shownIndex]], reward, status
}

func (d *cardDeck) Label() lrm.Label { return suitLabels[d.suits[d.shownIndex]] }
