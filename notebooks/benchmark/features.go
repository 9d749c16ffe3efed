//go:build unix

package main

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/diagram"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/plots"
	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/sweep"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
	"github.com/lrm-go/rewardmachines/notebooks/cell"
)

// A feature is one task, as an API call, a command and a cell. Each reads its input from files.
type feature struct {
	name     string
	baseSize int // at scale 1
	unit     string
	call     func(ctx context.Context, size int) error
	// In the command's arguments and the cell's code, SIZE stands for the size.
	command, cell string
	cached        bool // the store caches the cell's result
}

func (f feature) substituteSize(text string, scale int) string {
	return strings.ReplaceAll(text, "SIZE", strconv.Itoa(scale*f.baseSize))
}

const (
	baseRowCount   = 500_000
	baseStateCount = 10
)

func readTraces(path string) *lrm.Traces { return cell.Must(formats.ReadTraces(path)) }

func readMachine(path string) lrm.Automaton { return cell.Must(formats.ReadMachine(path)) }

var features = []feature{
	{name: "bare encoding/csv loop", baseSize: baseRowCount, unit: "rows", call: scanCSV},
	{
		name: "read CSV", baseSize: baseRowCount, unit: "rows", cached: true,
		call: func(context.Context, int) error { _, err := formats.ReadTraces("traces.csv"); return err },
		cell: `readTraces()`,
	},
	{
		name: "CSV to JSON Lines", baseSize: baseRowCount, unit: "rows",
		call:    func(context.Context, int) error { return formats.WriteTraces("out.jsonl", readTraces("traces.csv")) },
		command: "convert traces.csv out.jsonl",
		cell:    `cell.Check(formats.WriteTraces("out.jsonl", readTraces()))`,
	},
	{
		name: "JSON Lines to Abbadingo", baseSize: baseRowCount, unit: "rows",
		call:    func(context.Context, int) error { return formats.WriteTraces("out.dat", readTraces("traces.jsonl")) },
		command: "convert traces.jsonl out.dat",
		cell:    `cell.Check(formats.WriteTraces("out.dat", cell.Must(formats.ReadTraces("traces.jsonl"))))`,
	},
	{
		name: "collect on a text map", baseSize: baseRowCount, unit: "steps",
		call: func(_ context.Context, size int) error {
			return formats.WriteTraces("out.csv", lrm.Collect(cell.Must(envs.ReadMap("map.txt")), size, 0))
		},
		command: "collect -env map.txt -steps SIZE out.csv",
		cell:    `cell.Check(formats.WriteTraces("out.csv", lrm.Collect(cell.Must(envs.ReadMap("map.txt")), SIZE, 0)))`,
	},
	{
		name: "learn", baseSize: baseRowCount, unit: "rows", cached: true,
		call:    func(ctx context.Context, _ int) error { return learnMachine(ctx, search.Local{}) },
		command: "learn -json traces.csv",
		cell:    `openLog().Learn(search.Local{}, lrm.Problem{States: 10})`,
	},
	{
		name: "learn by tabu search", baseSize: baseRowCount, unit: "rows", cached: true,
		call:    func(ctx context.Context, _ int) error { return learnMachine(ctx, search.Tabu{}) },
		command: "learn -method tabu -json traces.csv",
		cell:    `openLog().Learn(search.Tabu{}, lrm.Problem{States: 10})`,
	},
	{
		name: "score", baseSize: baseRowCount, unit: "rows",
		call: func(context.Context, int) error {
			m, all := readMachine("perfect.json"), readTraces("traces.csv")
			lrm.Cost(m, all.Compress())
			lrm.FindConfusion(m, all)
			return nil
		},
		command: "score perfect.json traces.csv",
		cell:    `m, all := readMachine("perfect.json"), readTraces(); lrm.Cost(m, all.Compress()); lrm.FindConfusion(m, all)`,
	},
	{
		name: "plot one trace", baseSize: baseRowCount, unit: "rows", cached: true,
		call: func(context.Context, int) error {
			return plots.Save(plots.Timeline("", readTraces("traces.csv").List[50], readMachine("perfect.json")), "out.png")
		},
		command: "plot timeline -trace 50 -machine perfect.json traces.csv out.png",
		cell: `log := openLog()
			cell.Show(plots.Timeline("", log.Trace(50), log.Learn(search.Local{}, lrm.Problem{States: 10}).Machine))`,
	},
	{
		name: "plot a heatmap", baseSize: baseRowCount, unit: "rows",
		call: func(context.Context, int) error {
			return plots.Save(plots.Density("", readTraces("traces.csv")), "out.png")
		},
		command: "plot heatmap traces.csv out.png",
		cell:    `cell.Show(plots.Density("", readTraces()))`,
	},
	{
		name: "convert a machine", baseSize: baseStateCount, unit: "states",
		call:    func(context.Context, int) error { return formats.WriteMachine("out.dot", readMachine("ring.rm")) },
		command: "convert ring.rm out.dot",
		cell:    `cell.Check(formats.WriteMachine("out.dot", readMachine("ring.rm")))`,
	},
	{
		name: "draw a machine", baseSize: baseStateCount, unit: "states",
		call: func(context.Context, int) error {
			return plots.Save(diagram.Machine(readMachine("ring.rm")), "out.png")
		},
		command: "draw ring.rm out.png",
		cell:    `cell.Show(diagram.Machine(readMachine("ring.rm")))`,
	},
	{
		name: "train", baseSize: 100_000, unit: "steps", cached: true,
		call:    func(ctx context.Context, size int) error { _, err := trainAgent(ctx, size); return err },
		command: "train -env cookie -steps SIZE",
		cell:    `config := train.Default(); config.Steps = SIZE; cell.Train(envs.Cookie, nets.DQRM, config)`,
	},
	{
		name: "sweep", baseSize: 2, unit: "runs", cached: true,
		call: func(ctx context.Context, size int) error {
			config := train.Default()
			config.Steps = 100_000
			s := sweep.Sweep{Seeds: sweep.Seeds(size), Variants: []sweep.Variant{{Name: "DQRM", Env: envs.Cookie, Agent: nets.DQRM, Config: config}}}
			_, err := s.Run(ctx, cell.Must(runs.Open("")), sweep.Cores(0))
			return err
		},
		command: "sweep -env cookie -steps 100000 -seeds SIZE",
		cell: `config := train.Default(); config.Steps = 100_000; config.CutOff++ // to avoid a cache hit on the train cell's run
			cell.Sweep(sweep.Sweep{Seeds: sweep.Seeds(SIZE), Variants: []sweep.Variant{{Name: "DQRM", Env: envs.Cookie, Agent: nets.DQRM, Config: config}}})`,
	},
	{
		name: "load and evaluate", baseSize: 100_000, unit: "steps",
		call: func(ctx context.Context, size int) error {
			_, err := cell.Must(train.LoadPolicy(cell.Must(os.Open("agent")), nets.DQRM)).Evaluate(ctx, envs.Cookie, train.Evaluation{Steps: size, Epsilon: 0.1})
			return err
		},
		command: "evaluate -agent dqrm -env cookie -steps SIZE agent",
		cell: `policy := cell.Must(train.LoadPolicy(cell.Must(os.Open("agent")), nets.DQRM))
			cell.Must(policy.Evaluate(cell.Context(), envs.Cookie, train.Evaluation{Steps: SIZE, Epsilon: 0.1}))`,
	},
}

func scanCSV(context.Context, int) error {
	records := csv.NewReader(cell.Must(os.Open("traces.csv")))
	records.ReuseRecord = true
	for {
		if _, err := records.Read(); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func learnMachine(ctx context.Context, learner lrm.Learner) error {
	_, err := learner.Learn(ctx, lrm.Problem{Traces: readTraces("traces.csv"), States: 10})
	return err
}

func trainAgent(ctx context.Context, steps int) (*train.Run, error) {
	config := train.Default()
	config.Steps = steps
	return train.Train(ctx, envs.Cookie, nets.DQRM, config)
}

// writeInputFiles writes the files that the features read.
func writeInputFiles(ctx context.Context, scale int) error {
	randomTraces := lrm.Collect(envs.Keys, scale*baseRowCount, 1)
	ring := lrm.RuleMachineSpec{States: scale * baseStateCount}
	for u := range ring.States {
		ring.Rules = append(ring.Rules,
			lrm.Rule{From: u, Formula: cell.Must(lrm.ParseFormula("a&!b")), To: (u + 1) % ring.States},
			lrm.Rule{From: u, Formula: cell.Must(lrm.ParseFormula("b")), To: u / 2, Reward: 1})
	}
	return errors.Join(
		formats.WriteTraces("traces.csv", randomTraces),
		formats.WriteTraces("traces.jsonl", randomTraces),
		formats.WriteMachine("perfect.json", envs.Keys().(lrm.Solved).PerfectMachine()),
		formats.WriteMachine("ring.rm", cell.Must(lrm.NewRuleMachine(ring))),
		os.WriteFile("map.txt", []byte(envs.ThreeKeysMap), 0o600),
		formats.WriteFile("agent", cell.Must(cell.Must(trainAgent(ctx, 80_000)).Policy()).Save))
}
