package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// agentMetadata is what evaluate needs to rebuild a saved agent and its environment.
type agentMetadata struct {
	env     envOptions
	agent   string // a key of agentFactories
	mapHash string // of the text map at the start of training, or "" if unknown
}

// checkMap returns an error if the text map of the training is missing or has changed.
func (m agentMetadata) checkMap() error {
	hash, err := m.env.hashMap()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the agent was trained on the map %s, which was moved or is relative to another directory: give its path with -env", m.env.name)
	case err == nil && m.mapHash != "" && hash != m.mapHash:
		return fmt.Errorf("the map %s has changed since the agent was trained on it: give -env with the original map, or with this one to use it anyway", m.env.name)
	}
	return err
}

// loadAgent reads a saved agent. agentName, if not empty, overrides the type in the file.
func loadAgent(ctx context.Context, c console, path, agentName string) (policy *train.Policy, metadata agentMetadata, err error) {
	selectFactory := func(note string) (lrm.AgentFactory, error) {
		metadata = decodeAgentNote(note)
		if metadata.agent = cmp.Or(agentName, metadata.agent); metadata.agent == "" {
			return nil, usageErrorf("the file does not name its agent type and environment: give -agent and -env")
		}
		return lookupAgent(metadata.agent)
	}
	if path == stdioPath {
		policy, err = train.LoadPolicyByNote(c.cancellableStdin(ctx), selectFactory)
		return policy, metadata, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, metadata, errors.Unwrap(err) // the caller adds the path
	}
	defer file.Close()
	policy, err = train.LoadPolicyByNote(file, selectFactory)
	return policy, metadata, err
}

func saveAgent(c console, path string, run *train.Run, metadata agentMetadata) error {
	policy, err := run.Policy()
	if err != nil {
		return err
	}
	if policy.Note, err = encodeAgentNote(metadata); err != nil {
		return err
	}
	return c.writeOutput(path, policy.Save)
}
