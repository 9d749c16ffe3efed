"""Tabular Q-learning in the cafe, with and without the machine that the notebook exports."""

from collections import defaultdict

import numpy as np
from cafe import Cafe
from machine import RewardMachineWrapper


def run_episode(env, values, rng, epsilon, step_size):
    """Play one ε-greedy episode, update values, and return the episode's total reward."""
    observation, _ = env.reset(seed=int(rng.integers(2**31)))
    total_reward, is_done = 0.0, False
    while not is_done:
        q = values[tuple(observation.values())]
        action = rng.integers(len(q)) if rng.random() < epsilon else q.argmax()
        observation, reward, terminated, truncated, _ = env.step(action)
        next_value = 0 if terminated else values[tuple(observation.values())].max()
        q[action] += step_size * (reward + 0.9 * next_value - q[action])
        total_reward, is_done = total_reward + reward, terminated or truncated
    return total_reward


def train_and_evaluate(env, seed):
    """Train for 500 episodes, and return the mean return of 100 greedy ones."""
    values, rng = defaultdict(lambda: np.ones(env.action_space.n)), np.random.default_rng(seed)
    for _ in range(500):
        run_episode(env, values, rng, epsilon=0.1, step_size=0.2)
    return np.mean([run_episode(env, values, rng, epsilon=0, step_size=0) for _ in range(100)])


for name, env in [("without", Cafe()), ("with", RewardMachineWrapper(Cafe()))]:
    returns = [f"{train_and_evaluate(env, seed):.2f}" for seed in range(3)]
    print(f"mean return {name} the machine, for three seeds:", *returns)
