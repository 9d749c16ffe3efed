"""Trains Stable-Baselines3's PPO on the corridor, with and without the machine in machine.py."""

import sys

from corridor import Corridor, label
from machine import RewardMachineWrapper
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

for seed in range(int(sys.argv[1])):
    for name, policy, env in [
        ("without the machine", "MlpPolicy", Corridor()),
        ("with the machine", "MultiInputPolicy", RewardMachineWrapper(Corridor(), label)),
    ]:
        model = PPO(policy, env, seed=seed).learn(20_000)
        mean_return, _ = evaluate_policy(model, Monitor(env), n_eval_episodes=1000)
        print(f"seed {seed}, {name}: mean return {mean_return:.2f}")
