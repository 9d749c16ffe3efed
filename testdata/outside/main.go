// This program is a module of a user's own. It learns a machine and trains an
// agent, first with the library's parts and then with an objective and an agent
// that it brings itself.
package main

import (
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
)

// A hall has a lamp at one end and a bell at the other, which ends the episode and pays only if the lamp was lit.
type hall struct {
	x   int
	lit bool
}

func newHall() lrm.Env { return new(hall) }

func (h *hall) Actions() int { return 2 }

func (h *hall) Reset(uint64) lrm.Observation {
	*h = hall{x: 2}
	return lrm.Observation{0, 0, 1, 0, 0}
}

func (h *hall) Step(action int) (o lrm.Observation, reward float64, status lrm.Status) {
	h.x = min(max(h.x+2*action-1, 0), 4)
	h.lit = h.lit || h.x == 0
	if h.x == 4 {
		status = lrm.Terminal
		if h.lit {
			reward = 1
		}
	}
	o = make(lrm.Observation, 5)
	o[h.x] = 1
	return o, reward, status
}

func (h *hall) Label() lrm.Label {
	if h.x == 4 && h.lit {
		return lrm.NewLabel("bell", "rings")
	}
	return lrm.NewLabel([]string{"lamp", "", "", "", "bell"}[h.x])
}

// frugal is the paper's cost with a price on every edge.
type frugal struct{}

func (frugal) Score(m *lrm.Machine, traces *lrm.Traces) float64 {
	return lrm.Cost(m, traces) + 10*float64(len(m.Edges()))
}

// plainQ is one-step Q-learning in a table.
type plainQ struct {
	Task   lrm.Task
	Random *rand.PCG
	Q      map[string][]float64
}

func newPlainQ(task lrm.Task) (lrm.Agent, error) {
	return &plainQ{task, rand.NewPCG(task.Seed, 0), map[string][]float64{}}, nil
}

func (a *plainQ) values(o lrm.Observation, u int) []float64 {
	key := fmt.Sprint(o, u)
	if a.Q[key] == nil {
		a.Q[key] = slices.Repeat([]float64{1}, a.Task.Actions)
	}
	return a.Q[key]
}

func (a *plainQ) Adopt(lrm.Automaton, *lrm.Traces) error {
	clear(a.Q)
	return nil
}

func (a *plainQ) Act(o lrm.Observation, u int) (int, error) {
	if rng := rand.New(a.Random); rng.Float64() < a.Task.Settings.Epsilon {
		return rng.IntN(a.Task.Actions), nil
	}
	q := a.values(o, u)
	return slices.Index(q, slices.Max(q)), nil
}

func (a *plainQ) Learn(e lrm.Experience) error {
	target := e.Reward
	if e.Status != lrm.Terminal {
		target += a.Task.Settings.Gamma * slices.Max(a.values(e.NextObservation, e.NextState))
	}
	q := a.values(e.Observation, e.State)
	q[e.Action] += 0.2 * (target - q[e.Action])
	return nil
}

func (a *plainQ) Save(w io.Writer) error { return gob.NewEncoder(w).Encode(a) }

func (a *plainQ) Load(r io.Reader, _ lrm.Automaton) error { return gob.NewDecoder(r).Decode(a) }

func main() {
	ctx := context.Background()
	result, err := search.Learn(ctx, lrm.Collect(envs.Cookie, 200_000, 1))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Machine.States())

	config := train.Default()
	config.WarmUp, config.Steps = 5000, 30_000
	for _, newAgent := range []lrm.AgentFactory{nets.DQRM, newPlainQ} {
		run, err := train.Train(ctx, newHall, newAgent, config)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(run.Reward(10_000))
		config.Objective = frugal{}
	}
}
