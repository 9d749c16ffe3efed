"""Checks the wrapper of each module in the arguments, and prints what it does on random labels.

Standard input is the JSON list of labels. Each line of output is a JSON list of steps.
"""

import importlib
import json
import sys

import gymnasium
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

LABELS = json.load(sys.stdin)


class RandomLabels(gymnasium.Env):
    """The observation is the index of a random label. Every reward is 100."""

    def __init__(self, is_dict=False):
        self.is_dict, self.action_space = is_dict, spaces.Discrete(2)
        space = spaces.Discrete(len(LABELS))
        self.observation_space = spaces.Dict(observation=space) if is_dict else space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        observation, *_, info = self.step(0)
        return observation, info

    def step(self, action):
        index = int(self.np_random.integers(len(LABELS)))
        info = {"events": LABELS[index].split(" ")[::-1]}
        return {"observation": index} if self.is_dict else index, 100.0, False, False, info


gymnasium.register("RandomLabels-v0", RandomLabels, max_episode_steps=20)

for index, name in enumerate(sys.argv[1:]):
    wrapper = importlib.import_module(name).RewardMachineWrapper
    env = gymnasium.make("RandomLabels-v0", is_dict=index % 2 == 1, disable_env_checker=True)
    check_env(wrapper(env, lambda info: info["events"]))
    env, steps, is_done = wrapper(env, "info:events"), [], True
    for seed in range(100_000):
        is_reset, reward, terminated, truncated = is_done, 0, False, False
        if is_reset:
            observation, _ = env.reset(seed=seed)
        else:
            observation, reward, terminated, truncated, _ = env.step(0)
        is_done = terminated or truncated
        steps.append(
            {
                "IsReset": is_reset,
                "LabelIndex": observation["observation"],
                "State": int(observation["machine_state"]),
                "Reward": reward,
                "Terminated": terminated,
            }
        )
    print(json.dumps(steps))
