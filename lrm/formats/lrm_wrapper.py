"""A reward machine, and a Gymnasium wrapper that adds its state to the observation.

    env = RewardMachineWrapper(gymnasium.make("MyTask-v0"), labels=my_labels)

`labels` must be the labelling function that the machine was learned with.
Omit it if the machine was learned without one: its detectors then read the observation.
This file was written by lrm, and needs only Gymnasium. The machine is at its end.
"""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray


class Conjunction(NamedTuple):
    """Holds if every `positive` proposition does, and no `negative` one."""

    positive: Sequence[str]
    negative: Sequence[str]

    def holds(self, propositions: set[str]) -> bool:
        return propositions.issuperset(self.positive) and propositions.isdisjoint(self.negative)


class Rule(NamedTuple):
    """An edge to `next_state`, taken if any conjunction of `formula` holds."""

    formula: Sequence[Conjunction]
    next_state: int
    reward: float


class Detector(NamedTuple):
    """Defines a proposition that holds if `low <= entries[entry] <= high`."""

    proposition: str
    entry: int
    low: float
    high: float

    def holds(self, entries: NDArray[np.float32]) -> bool:
        return self.low <= float(entries[self.entry]) <= self.high


def flatten_observation(space: spaces.Space[Any], value: Any) -> NDArray[np.float32]:
    """Return the entries that detectors read: `spaces.flatten`, without text."""
    if isinstance(space, (spaces.Dict, spaces.Tuple)):
        parts = space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces)
        flattened = [flatten_observation(part, value[key]) for key, part in parts]
        return np.concatenate([np.empty(0, np.float32), *flattened])
    if space.dtype is not None and space.dtype.kind in "SU":
        return np.empty(0, np.float32)
    if not isinstance(space, spaces.Box):
        value = spaces.flatten(space, value)
    return np.asarray(value, np.float32).ravel()


@dataclass(frozen=True)
class Machine:
    """A reward machine. A label is its sorted propositions, separated by spaces."""

    state_count: int
    initial_state: int = 0
    reads_first_label: bool = False
    # These are dropped from each label before it is read.
    ignored_propositions: Sequence[str] = ()
    # Whether the state depends on a labelling function.
    needs_labels: bool = True
    # These add their propositions to each label.
    detectors: Sequence[Detector] = ()
    # Maps (state, label) to (next state, reward).
    table: Mapping[tuple[int, str], tuple[int, float]] = field(default_factory=dict)
    # The rules of each state, for labels outside the table. The first match is taken.
    rules: Mapping[int, Sequence[Rule]] = field(default_factory=dict)
    terminal_states: Sequence[int] = ()
    terminates_on_no_match: bool = False
    # Whether training uses the machine's rewards, and not the environment's, by default.
    gives_rewards: bool = False

    def detect_propositions(self, entries: NDArray[np.float32]) -> list[str]:
        """Return the propositions whose detectors hold at a flattened observation."""
        for detector in self.detectors:
            if detector.entry >= len(entries):
                raise ValueError(f"{detector} cannot read an observation of {len(entries)} entries")
        return [detector.proposition for detector in self.detectors if detector.holds(entries)]

    def start(self, first_label: str) -> int:
        """Return the state at the start of an episode."""
        if self.reads_first_label:
            return self.step(self.initial_state, first_label)[0]
        return self.initial_state

    def step(self, state: int, label: str) -> tuple[int, float, bool]:
        """Return the next state, the reward, and whether the task has ended."""
        if state in self.terminal_states:
            return state, 0.0, True
        if self.ignored_propositions:
            label = " ".join(p for p in label.split() if p not in self.ignored_propositions)
        if (state, label) in self.table:
            return (*self.table[state, label], False)
        propositions = set(label.split())
        for rule in self.rules.get(state, ()):
            if any(conjunction.holds(propositions) for conjunction in rule.formula):
                return rule.next_state, rule.reward, rule.next_state in self.terminal_states
        return state, 0.0, self.terminates_on_no_match


def format_label(value: object) -> str:
    """Convert the result of a labelling function to a label."""
    if value is None:
        return ""
    if isinstance(value, str):
        names = [value]
    elif isinstance(value, Mapping):
        for name, holds in value.items():
            if holds not in (True, False):
                raise TypeError(f"the proposition {name!r} is {holds!r}: expected True or False")
        names = [name for name, holds in value.items() if holds]
    elif isinstance(value, Iterable):
        names = list(value)
    else:
        raise TypeError(f"the label is {value!r}: expected str, a collection of str, or None")
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"the label is {value!r}: each proposition must be a str")
    return " ".join(sorted(set(" ".join(names).split())))


class Labeler:
    """Labels the steps of one environment, by a function or by "info:KEY".

    The function's parameters are passed by name, from PARAMETERS. A first
    parameter with any other name receives the observation.
    """

    PARAMETERS = ("observation", "info", "action", "reward", "previous_observation", "env")

    def __init__(self, labels: Callable[..., object] | str, env: gymnasium.Env[Any, Any]) -> None:
        self._function = self._make_info_reader(labels) if isinstance(labels, str) else labels
        self._env = env
        self._previous_observation: object = None
        self._positional: list[str] = []
        self._keywords: list[str] = []
        for index, parameter in enumerate(inspect.signature(self._function).parameters.values()):
            if parameter.name in self.PARAMETERS:
                is_positional = parameter.kind is parameter.POSITIONAL_ONLY
                (self._positional if is_positional else self._keywords).append(parameter.name)
            elif index == 0:
                self._positional.append("observation")
            elif parameter.default is parameter.empty and parameter.kind not in (
                parameter.VAR_POSITIONAL,
                parameter.VAR_KEYWORD,
            ):
                raise TypeError(
                    f"the labelling function has the unknown parameter {parameter.name!r}: "
                    f"choose from {', '.join(self.PARAMETERS)}"
                )
        self._needs_previous = "previous_observation" in self._positional + self._keywords

    @staticmethod
    def _make_info_reader(source: str) -> Callable[..., object]:
        if not source.startswith("info:"):
            raise ValueError(f"labels is {source!r}: expected a function or 'info:KEY'")
        key = source.removeprefix("info:")

        def read_info(info: Mapping[str, object], action: object) -> object:
            if key not in info and action is not None:
                raise KeyError(f"the info of a step has no key {key!r}: its keys are {list(info)}")
            value = info.get(key)
            if isinstance(value, (bool, np.bool_)):
                return {key: value}
            return f"{key}={value}" if isinstance(value, (int, np.integer)) else value

        return read_info

    def label_reset(self, observation: object, info: Mapping[str, object]) -> str:
        """Return the first label of an episode."""
        self._previous_observation = None
        return self.label_step(None, observation, 0.0, info)

    def label_step(
        self, action: object, observation: object, reward: float, info: Mapping[str, object]
    ) -> str:
        """Return the label of a step."""
        values = {
            "observation": observation,
            "info": info,
            "action": action,
            "reward": reward,
            "previous_observation": self._previous_observation,
            "env": self._env,
        }
        if self._needs_previous:
            self._previous_observation = copy.deepcopy(observation)  # env may reuse its array
        positional = [values[name] for name in self._positional]
        keywords = {name: values[name] for name in self._keywords}
        return format_label(self._function(*positional, **keywords))


class RewardMachineWrapper(
    gymnasium.Wrapper[dict[str, Any], Any, Any, Any], gymnasium.utils.RecordConstructorArgs
):
    """Tracks MACHINE, and adds its state to each observation as "machine_state".

    A Dict observation gains that key. Any other becomes the "observation" of a Dict.
    An episode terminates when the environment's does, or when the machine ends the task.

    Args:
        env: The environment to wrap.
        labels: A labelling function, or "info:KEY". It is required if MACHINE.needs_labels.
        use_machine_rewards: Whether the machine's rewards replace the environment's.
            The default is MACHINE.gives_rewards.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        labels: Callable[..., object] | str | None = None,
        use_machine_rewards: bool | None = None,
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(
            self, labels=labels, use_machine_rewards=use_machine_rewards
        )
        gymnasium.Wrapper.__init__(self, env)
        self.machine = MACHINE
        self.machine_state = MACHINE.initial_state
        if labels is None and MACHINE.needs_labels:
            raise ValueError("labels is None, but the machine needs its labelling function")
        self._labeler = Labeler((lambda: None) if labels is None else labels, env)
        self._uses_machine_rewards = (
            MACHINE.gives_rewards if use_machine_rewards is None else use_machine_rewards
        )
        space = env.observation_space
        self._is_dict = isinstance(space, spaces.Dict)
        entries = dict(space.spaces) if isinstance(space, spaces.Dict) else {"observation": space}
        if "machine_state" in entries:
            raise ValueError("the observation already has the key 'machine_state'")
        entries["machine_state"] = spaces.Discrete(MACHINE.state_count)
        self.observation_space = spaces.Dict(list(entries.items()))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        label = self._add_detections(self._labeler.label_reset(observation, info), observation)
        self.machine_state = self.machine.start(label)
        return self._add_state(observation), info

    def step(self, action: Any) -> tuple[dict[str, Any], SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        label = self._labeler.label_step(action, observation, float(reward), info)
        label = self._add_detections(label, observation)
        self.machine_state, machine_reward, ended = self.machine.step(self.machine_state, label)
        if self._uses_machine_rewards:
            reward = machine_reward
        return self._add_state(observation), reward, bool(terminated or ended), truncated, info

    def _add_detections(self, label: str, observation: Any) -> str:
        if not self.machine.detectors:
            return label
        entries = flatten_observation(self.env.observation_space, observation)
        return format_label([label, *self.machine.detect_propositions(entries)])

    def _add_state(self, observation: Any) -> dict[str, Any]:
        entries = observation if self._is_dict else {"observation": observation}
        return {**entries, "machine_state": np.int64(self.machine_state)}


MACHINE = Machine(state_count=1)
