// Worker is a user's program that runs a sweep on Slurm. Its arguments are the store's directory and flags for sbatch.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/sweep"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	config := train.Default()
	config.Steps = 60_000
	s := sweep.Sweep{Seeds: sweep.Seeds(1), Variants: []sweep.Variant{
		{Name: "working", Env: envs.Cookie, Config: config, Agent: func(task lrm.Task) (lrm.Agent, error) { return tabular.QRM(task) }},
		{Name: "failing", Env: envs.Cookie, Config: config, Agent: func(lrm.Task) (lrm.Agent, error) { return nil, errors.New("injected error") }},
		{Name: "exiting", Env: envs.Cookie, Config: config, Agent: func(lrm.Task) (lrm.Agent, error) { os.Exit(3); return nil, nil }},
	}}
	if sweep.IsWorker() {
		exitOnError(s.Work(ctx))
		return
	}
	store, err := runs.Open(os.Args[1])
	exitOnError(err)
	results, err := s.Run(ctx, store, sweep.Slurm{Flags: os.Args[2:]})
	exitOnError(err)
	exitOnError(results.Write(os.Stdout))
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
