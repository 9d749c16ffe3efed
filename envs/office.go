package envs

import (
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// OfficeMap is the text map of [Office], without a task. The walls between rooms take
// no step to cross, so the agent has 12 × 9 positions.
const OfficeMap = `
#################
#...#...#...#...#
#.B.:.n.:.n.:.C.#
#...#c..#...#...#
##:###:###:###:##
#...#...#...#...#
#.n.#.o.#.m.#.n.#
#...#...#...#...#
##:###########:##
#...#...#..c#...#
#.A@:.n.:.n.:.D.#
#...#...#...#...#
#################

: = passage
A = place A
B = place B
C = place C
D = place D
c = place coffee
m = place mail
o = place office
n = goal plant reward=0
observe = position
`

var officeTasks = [...]string{
	"coffee > office",
	"mail > office",
	"(coffee | mail) > office",
	"A > B > C > D",
}

// Office returns task 1, 2, 3 or 4 of the Office world (Toro Icarte et al., ICML 2018):
// deliver coffee, deliver the mail, deliver both, or patrol A, B, C and D in that order.
// Completing the task gives reward 1 and ends the episode. Stepping on a plant ends
// it with reward 0. The agent observes its position, but not the task's progress.
// Moves are deterministic, and an episode is cut off after 1,000 steps.
//
// The propositions are A, B, C, D, coffee, mail, office and plant: the object in the agent's cell.
func Office(task int) (lrm.EnvFactory, error) {
	if err := validate.InRange("the Office task", task, 1, len(officeTasks)); err != nil {
		return nil, err
	}
	return ParseMap(OfficeMap + "task = " + officeTasks[task-1])
}
