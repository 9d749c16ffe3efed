"""A memory task: a cue, then a corridor, then a choice that must match the cue."""

import gymnasium
import numpy as np
from gymnasium import spaces

START, LEFT_CUE, RIGHT_CUE, CORRIDOR, JUNCTION = range(5)


class Corridor(gymnasium.Env):
    """The agent advances on every step. At the junction, action 0 is left and 1 is right."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}

    def __init__(self, length=5, render_mode=None):
        self.length, self.render_mode = length, render_mode
        self.observation_space, self.action_space = spaces.Discrete(5), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.side, self.position = int(self.np_random.integers(2)), 0
        return START, {}

    def step(self, action):
        if self.position == self.length:
            return START, 1.0 if action == self.side else -1.0, True, False, {}
        self.position += 1
        if self.position == 1:
            return LEFT_CUE + self.side, 0.0, False, False, {}
        return JUNCTION if self.position == self.length else CORRIDOR, 0.0, False, False, {}

    def render(self):
        frame = np.full((3, self.length + 1, 3), 255, np.uint8)
        frame[1], frame[:, -1] = 204, 204
        frame[2 * self.side, -1], frame[1, self.position] = (0, 153, 102), (0, 102, 204)
        return frame


def label(observation, reward):
    return {
        "left": observation == LEFT_CUE,
        "right": observation == RIGHT_CUE,
        "junction": observation == JUNCTION,
        "win": reward > 0,
        "lose": reward < 0,
    }


gymnasium.register("Corridor-v0", Corridor)
