"""Prints the nanoseconds per step of CartPole in a plain Python loop of the given length."""

import sys
import time

import gymnasium

env, step_count = gymnasium.make("CartPole-v1"), int(sys.argv[1])
env.reset(seed=0)
start = time.perf_counter_ns()
for t in range(step_count):
    _, _, terminated, truncated, _ = env.step(t % 2)
    if terminated or truncated:
        env.reset()
print((time.perf_counter_ns() - start) / step_count)
