package boxes

import (
	"fmt"
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A Belief is the probability that the prize is in each box.
type Belief [boxCount]float64

var uniformBelief = Belief{1.0 / boxCount, 1.0 / boxCount, 1.0 / boxCount}

// updateBelief applies Bayes' rule to a peek into box. It also returns the probability of the observation.
func (g Game) updateBelief(prior Belief, box, observation int) (posterior Belief, probability float64) {
	for prizeBox := range prior {
		likelihood := g.glintProbability(box, prizeBox)
		if observation == dark {
			likelihood = 1 - likelihood
		}
		posterior[prizeBox] = prior[prizeBox] * likelihood
		probability += posterior[prizeBox]
	}
	for prizeBox := range posterior {
		posterior[prizeBox] /= max(probability, math.SmallestNonzeroFloat64)
	}
	return posterior, probability
}

// BeliefMachine builds the machine in the proof of Theorem 4.1, with one state
// for each reachable belief. It returns an error if there are more than maxStates.
func (g Game) BeliefMachine(maxStates int) (*lrm.Machine, []Belief, error) {
	beliefs := []Belief{uniformBelief}
	var transitions []lrm.Transition
	for u := 0; u < len(beliefs); u++ {
		for box := range boxCount {
			for _, observation := range []int{dark, glint} {
				posterior, probability := g.updateBelief(beliefs[u], box, observation)
				if probability == 0 {
					continue
				}
				to := slices.IndexFunc(beliefs, posterior.approxEqual)
				if to < 0 {
					to, beliefs = len(beliefs), append(beliefs, posterior)
				}
				transitions = append(transitions, lrm.Transition{From: u, Label: newLabel(box, observation), To: to})
			}
		}
		if len(beliefs) > maxStates {
			return nil, nil, fmt.Errorf("more than %d beliefs can be reached", maxStates)
		}
	}
	m, err := lrm.NewMachine(len(beliefs), transitions...)
	return m, beliefs, err
}

func (b Belief) approxEqual(other Belief) bool {
	return slices.EqualFunc(b[:], other[:], func(x, y float64) bool { return math.Abs(x-y) <= 1e-9*max(x, y) })
}

// Optimum returns the highest expected return of any policy that peeks at most
// maxPeeks times. It searches all histories by expectimax, and uses no machine.
func (g Game) Optimum(maxPeeks int) float64 { return g.expectimax(uniformBelief, maxPeeks) }

func (g Game) expectimax(belief Belief, maxPeeks int) float64 {
	value := 2*slices.Max(belief[:]) - 1 // of opening the most probable box
	for box := 0; box < boxCount && maxPeeks > 0; box++ {
		nextValue := 0.0
		for _, observation := range []int{dark, glint} {
			if posterior, probability := g.updateBelief(belief, box, observation); probability > 0 {
				nextValue += probability * g.expectimax(posterior, maxPeeks-1)
			}
		}
		value = max(value, Gamma*nextValue)
	}
	return value
}
