"""Environments and labelling functions that exercise the bridge."""

import ctypes
import os
import random
import subprocess
import sys

import gymnasium
import numpy as np
from corridor import Corridor
from gymnasium import spaces


class Sampler(gymnasium.Env):
    """Observations are random, and the label repeats the action."""

    def __init__(self, observations="Discrete(2)", actions="Discrete(2)"):
        self.observation_space = eval(observations, vars(spaces))
        self.action_space = eval(actions, vars(spaces))

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert action in self.action_space
        info = {"action": str(action).replace(" ", "_"), "flag": np.True_, "room": 3}
        return self.observation_space.sample(), np.float32(0.5), False, False, info


def echo_arguments(**arguments):
    print(arguments)
    return Corridor()


class Faulty(Corridor):
    """Has a fault on its step number `at`. It appends the IDs of its processes to `pid_file`."""

    def __init__(self, fault=None, at=3, pid_file=None):
        super().__init__()
        self.fault, self.remaining_steps = fault, at
        if pid_file:
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
            with open(pid_file, "a") as file:
                print(os.getpid(), child.pid, file=file)

    def reset(self, *, seed=None, options=None):
        return super().reset(seed=random.getrandbits(30) if self.fault == "ignore_seed" else seed)

    def step(self, action):
        observation, *others = super().step(action)
        self.remaining_steps -= 1
        match self.fault if self.remaining_steps == 0 else None:
            case "exception":
                raise ValueError("the door is stuck")
            case "exit":
                os._exit(7)
            case "segfault":
                ctypes.string_at(0)
            case "hang":
                print("hanging")
                ctypes.PyDLL(None).sleep(600)  # holds the GIL
            case "print":
                print("from Python")
                os.write(1, b"from C\n" * 20_000)
            case "observation":
                observation = 99
        return observation, *others


def label_transition(obs, previous_observation, action, env):
    return [f"{previous_observation},{action},{obs}", f"length={env.unwrapped.length}"]


def label_with_unknown_parameter(observation, next_observation):
    return None


def label_with_number(observation):
    return 3


def label_with_count(observation):
    return {"keys": 2}
