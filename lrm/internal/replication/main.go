// Command replication measures the agents of docs/given-machines.md as the
// reward_machines library measures its own, and prints rows of a Markdown table.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/rmtabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// An experiment trains every agent once for each seed from 0 to runCount - 1.
type experiment struct {
	runCount, stepCount, stepsPerPoint int
	newTask                            func(seed uint64) task
}

type task struct {
	newEnv       lrm.EnvFactory
	machine      lrm.Automaton
	optimalScore float64
}

var experiments = map[string]experiment{
	"office":           {60, 100_000, 1000, func(uint64) task { return newSolvedTask(testkit.Must(envs.Office(3))) }},
	"office-published": {60, 100_000, 1000, newPublishedOfficeTask},
	"craft":            {10, 2_000_000, 10_000, func(seed uint64) task { return newSolvedTask(testkit.Must(envs.Craft(10, seed))) }},
}

// agents are the table's columns.
var agents = []lrm.AgentFactory{rmtabular.QLearning, rmtabular.CRM, rmtabular.HRM, rmtabular.ShapedQLearning, rmtabular.ShapedCRM, rmtabular.ShapedHRM}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if w, found := waterExperiments[flag.Arg(0)]; found {
		w.printRows()
		return
	}
	e, found := experiments[flag.Arg(0)]
	if !found {
		log.Fatal("usage: replication office|office-published|craft|water|water-dqrm")
	}
	var tasks []task
	for seed := range uint64(e.runCount) {
		tasks = append(tasks, e.newTask(seed))
	}
	for _, newAgent := range agents {
		curve := e.measureMedianCurve(tasks, newAgent)
		if i := slices.IndexFunc(curve, func(score float64) bool { return score >= 0.9 }); i >= 0 {
			fmt.Printf("| %dk ", (i+1)*e.stepsPerPoint/1000)
		} else {
			fmt.Print("| never ")
		}
		fmt.Printf("(%.2f) ", curve[len(curve)-1])
	}
	fmt.Println("|")
}

// newSolvedTask returns an environment's own task. The optimal score is its scripted policy's, with ε = 0.1.
func newSolvedTask(newEnv lrm.EnvFactory) task {
	env := newEnv()
	solved := env.(lrm.Solved)
	traces := lrm.Record(env, 300_000, 0, 0.1, func(lrm.Observation, []lrm.Step) int { return solved.OptimalAction() })
	var episodes []train.Episode
	for _, trace := range traces.List {
		episodes = append(episodes, train.Episode{Steps: len(trace.Steps) - 1, Reward: trace.Steps[len(trace.Steps)-1].Reward})
	}
	return task{newEnv, solved.PerfectMachine(), computeScore(episodes)}
}

// newPublishedOfficeTask returns Office task 3 as reward_machines runs it: once the
// agent has the coffee and the mail, a plant gives the same reward as the office.
func newPublishedOfficeTask(uint64) task {
	const empty, hasCoffee, hasMail, hasBoth, done = 0, 1, 2, 3, 4
	const publishedOptimalScore = 0.03134
	newRule := func(from int, formula string, to int, reward float64) lrm.Rule {
		return lrm.Rule{From: from, Formula: testkit.Must(lrm.ParseFormula(formula)), To: to, Reward: reward}
	}
	machine := testkit.Must(lrm.NewRuleMachine(lrm.RuleMachineSpec{
		States: 5, Terminal: []int{done}, TerminateOnNoMatch: true,
		Rules: []lrm.Rule{
			newRule(empty, "coffee", hasCoffee, 0), newRule(empty, "mail", hasMail, 0), newRule(empty, "!plant", empty, 0),
			newRule(hasCoffee, "mail", hasBoth, 0), newRule(hasCoffee, "!plant", hasCoffee, 0),
			newRule(hasMail, "coffee", hasBoth, 0), newRule(hasMail, "!plant", hasMail, 0),
			newRule(hasBoth, "office | plant", done, 1), newRule(hasBoth, "True", hasBoth, 0),
		},
	}))
	return task{testkit.Must(envs.Office(3)), machine, publishedOptimalScore}
}

// computeScore returns the mean of the episodes' rewards per step.
func computeScore(episodes []train.Episode) (score float64) {
	for _, episode := range episodes {
		score += episode.Reward / float64(episode.Steps) / float64(len(episodes))
	}
	return score
}

// measureMedianCurve returns, for each point, the median over the runs of the score of the last 100 episodes, divided by the optimal score.
func (e experiment) measureMedianCurve(tasks []task, newAgent lrm.AgentFactory) (curve []float64) {
	scoresByPoint := make([][]float64, e.stepCount/e.stepsPerPoint)
	for seed, t := range tasks {
		config := train.Paper()
		config.Machine, config.Seed, config.Steps, config.EvaluateEvery = t.machine, uint64(seed), e.stepCount, 0
		episodes := testkit.Must(train.Train(context.Background(), t.newEnv, newAgent, config)).Episodes
		for point := range scoresByPoint {
			end, _ := slices.BinarySearchFunc(episodes, (point+1)*e.stepsPerPoint, func(episode train.Episode, step int) int {
				return episode.Start + episode.Steps - step
			})
			scoresByPoint[point] = append(scoresByPoint[point], computeScore(episodes[max(0, end-100):end])/t.optimalScore)
		}
	}
	for _, scores := range scoresByPoint {
		slices.Sort(scores)
		curve = append(curve, stat.Quantile(0.5, stat.Empirical, scores, nil))
	}
	return curve
}
