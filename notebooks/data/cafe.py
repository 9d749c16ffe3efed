"""A Gymnasium environment that needs memory, for the notebook Gymnasium."""

import gymnasium
from gymnasium import spaces

TEA, COFFEE = 1, 2
COUNTER = 2
DRINK_BY_POSITION = {0: TEA, 4: COFFEE}


class Cafe(gymnasium.Env):
    """A waiter on positions 0 to 4 brings a drink to the counter. The actions are left and right.

    Only the first observation shows the order, and none shows the drink in hand.
    """

    def __init__(self):
        self.action_space = spaces.Discrete(2)
        self.observation_space = spaces.Dict(position=spaces.Discrete(5), order=spaces.Discrete(3))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.order = int(self.np_random.choice([TEA, COFFEE]))
        self.position, self.drink, self.step_count = COUNTER, None, 0
        return {"position": self.position, "order": self.order}, {}

    def step(self, action):
        self.position = min(max(self.position + (1 if action else -1), 0), 4)
        self.drink = DRINK_BY_POSITION.get(self.position, self.drink)
        self.step_count += 1
        is_served = self.position == COUNTER and self.drink is not None
        reward = (1.0 if self.drink == self.order else -1.0) if is_served else 0.0
        return {"position": self.position, "order": 0}, reward, is_served, self.step_count == 50, {}
