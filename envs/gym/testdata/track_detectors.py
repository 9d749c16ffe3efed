"""Prints the states of the module `machine`, with no labels, in fixtures.Sampler.

The arguments are the observation space, and the numbers of episodes and of states in each.
"""

import sys

from fixtures import Sampler
from machine import RewardMachineWrapper

env = RewardMachineWrapper(Sampler(sys.argv[1]))
for seed in range(int(sys.argv[2])):
    print(env.reset(seed=seed)[0]["machine_state"])
    for _ in range(int(sys.argv[3]) - 1):
        print(env.step(0)[0]["machine_state"])
