package main

import (
	"errors"
	"flag"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/nets"
)

// openCUDA is replaced in a build with the tag cuda.
var openCUDA = func() (nets.Backend, error) {
	return nets.Backend{}, usageErrorf(`this lrm was built without the GPU backend: build it with "make build TAGS=cuda"`)
}

func defineBackendFlag(flags *flag.FlagSet) (openBackend func() (nets.Backend, error)) {
	name := flags.String("backend", "go", "where the networks run: go for the CPU, or cuda for an NVIDIA GPU")
	return func() (nets.Backend, error) {
		switch *name {
		case "go":
			return nets.Backend{}, nil
		case "cuda":
			return openCUDA()
		}
		return nets.Backend{}, usageErrorf("unknown backend %q: choose go or cuda", *name)
	}
}

// moveToBackend returns the factory of the named agent on a backend.
func moveToBackend(backend nets.Backend, agent string, inputs trainInputs) (lrm.AgentFactory, error) {
	if backend.Backend == nil {
		return inputs.newAgent, nil
	}
	// A group keeps all its data on the device, even with one member. That has nobody to wait for, so it need not leave.
	members, err := backend.NewGroup(inputs.newAgent, inputs.config.Agent, 1)
	if err == nil {
		return members[0].NewAgent, nil
	}
	if !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	newAgent, hasNetwork := map[string]lrm.AgentFactory{
		"dqrm": backend.DQRM, "ddqn": backend.DDQN, "stacked-ddqn": backend.StackedDDQN,
		"a3c": backend.A3C, "acer": backend.ACER, "ppo": backend.PPO,
	}[agent]
	if agent == "dcrm" {
		return nil, usageErrorf("-agent dcrm runs only on the CPU, so it takes no -backend")
	}
	if !hasNetwork {
		return nil, usageErrorf("-agent %s has no network, so it takes no -backend", agent)
	}
	return newAgent, nil
}
