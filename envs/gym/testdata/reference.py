"""Prints, as JSON, three episodes of an environment that Gymnasium itself runs and flattens."""

import json
import sys

import fixtures
import gymnasium

env_id, arguments = sys.argv[1], json.loads(sys.argv[2])
env = fixtures.Sampler(**arguments) if arguments else gymnasium.make(env_id)
steps = []


def append_step(observation, reward, terminated, truncated):
    flat = gymnasium.spaces.flatten(env.observation_space, observation).astype("float32")
    status = 1 if terminated else 2 if truncated else 0
    steps.append({"Observation": flat.tolist(), "Reward": float(reward), "Status": status})


for seed in range(3):
    append_step(env.reset(seed=seed)[0], 0, False, False)
    for t in range(250):
        append_step(*env.step(t % env.action_space.n)[:4])
        if steps[-1]["Status"]:
            break
print(json.dumps(steps))
