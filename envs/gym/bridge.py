"""Serves Gymnasium environments to the Go package gym, which runs this file.

Requests arrive on file descriptor 3 and replies leave on 4, so an environment may
print. A message is a HEADER and a payload. process.go and batch.go are the other end.
"""

from __future__ import annotations

import ast
import base64
import faulthandler
import importlib
import importlib.machinery
import importlib.util
import itertools
import json
import math
import os
import signal
import struct
import sys
import sysconfig
import traceback
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

try:
    import gymnasium
    import numpy as np
    from gymnasium import spaces
except ModuleNotFoundError as missing:
    sys.exit(f"{sys.executable} cannot import Gymnasium ({missing}): pip install gymnasium")

REQUEST_FD, REPLY_FD = 3, 4
HEADER = struct.Struct("<cI")  # the message's kind, and the length of its payload
RESULT = struct.Struct("<dBI")  # the reward, the status, and the length of the label
IMAGE_SIZE = struct.Struct("<II")  # the width and the height
RUNNING, TERMINAL, CUT_OFF = range(3)  # the values of lrm.Status
MAX_ACTIONS = 1 << 16
MAX_FEATURES = 1 << 20


class UsageError(Exception):
    """An error whose message says everything, so that it needs no traceback."""


# Spaces


def list_actions(space: spaces.Space[Any]) -> list[Any]:
    """Return every action of a discrete space. The last component varies fastest."""

    def check_count(count: int) -> None:
        if count > MAX_ACTIONS:
            raise UsageError(f"the action space {space} has over {MAX_ACTIONS} actions")

    def combine(components: list[Any]) -> Iterator[tuple[Any, ...]]:
        check_count(math.prod(map(len, components)))
        return itertools.product(*components)

    if isinstance(space, spaces.Discrete):
        check_count(int(space.n))
        return list(range(int(space.start), int(space.start) + int(space.n)))
    if isinstance(space, spaces.Tuple):
        return list(combine([list_actions(entry) for entry in space.spaces]))
    if isinstance(space, spaces.Dict):
        actions = combine([list_actions(entry) for entry in space.spaces.values()])
        return [dict(zip(space.spaces, action, strict=True)) for action in actions]
    if isinstance(space, spaces.MultiDiscrete):
        bounds = zip(space.start.ravel().tolist(), space.nvec.ravel().tolist(), strict=True)
        ranges = [range(start, start + count) for start, count in bounds]
    elif isinstance(space, spaces.MultiBinary):
        ranges = [range(2)] * math.prod(space.shape)
    else:
        kind = "continuous" if isinstance(space, spaces.Box) else "not discrete"
        raise UsageError(
            f"the action space {space} is {kind}, and only discrete actions are supported: "
            "discretize it in a wrapper, and return that from a FILE.py:FUNCTION"
        )
    return [np.array(action, space.dtype).reshape(space.shape) for action in combine(ranges)]


Encoder = Callable[[Any], bytes]


class ObservationLayout:
    """Flattens observations to float32, as `gymnasium.spaces.flatten` does, but omits text."""

    def __init__(self, space: spaces.Space[Any]) -> None:
        self.feature_count = 0
        self.ignored_entries: list[str] = []
        self.encode = self._make_encoder(space, "observation")
        if self.feature_count == 0:
            raise UsageError(f"the observation space {space} has no numeric entry")

    def _add_features(self, count: int) -> None:
        self.feature_count += count
        if self.feature_count > MAX_FEATURES:
            raise UsageError(f"the flattened observation has over {MAX_FEATURES} entries")

    def _make_encoder(self, space: spaces.Space[Any], name: str) -> Encoder:
        if isinstance(space, spaces.Discrete):
            return self._make_one_hot_encoder(int(space.start), int(space.n), name)
        if isinstance(space, (spaces.Box, spaces.MultiBinary)):
            return self._make_array_encoder(math.prod(space.shape), name)
        if isinstance(space, spaces.MultiDiscrete):
            entries: list[tuple[Any, spaces.Space[Any]]] = [
                (index, spaces.Discrete(space.nvec[index], start=space.start[index]))
                for index in np.ndindex(space.shape)
            ]
            encode_entries = self._make_composite_encoder(entries, name)
            return lambda value: encode_entries(np.asarray(value))
        if isinstance(space, spaces.Tuple):
            return self._make_composite_encoder(list(enumerate(space.spaces)), name)
        if isinstance(space, spaces.Dict):
            return self._make_composite_encoder(list(space.spaces.items()), name)
        if space.dtype is not None and space.dtype.kind in "SU":  # Text, or a space like it
            self.ignored_entries.append(name)
            return lambda _: b""
        raise UsageError(f"the space of {name} is {space}, which has no fixed-length encoding")

    def _make_one_hot_encoder(self, start: int, count: int, name: str) -> Encoder:
        self._add_features(count)
        zeros, one = bytes(4 * count), struct.pack("<f", 1)

        def encode(value: Any) -> bytes:
            index = int(value) - start
            if not 0 <= index < count or index + start != value:
                raise UsageError(f"{name} is {value}: expected {start} to {start + count - 1}")
            return zeros[: 4 * index] + one + zeros[4 * index + 4 :]

        return encode

    def _make_array_encoder(self, size: int, name: str) -> Encoder:
        self._add_features(size)
        float32 = np.dtype("<f4")

        def encode(value: Any) -> bytes:
            array = np.asarray(value, float32)
            if array.size != size:
                raise UsageError(f"{name} has {array.size} entries, but its space has {size}")
            return array.tobytes()

        return encode

    def _make_composite_encoder(
        self, entries: list[tuple[Any, spaces.Space[Any]]], name: str
    ) -> Encoder:
        encoders = [(key, self._make_encoder(space, f"{name}[{key!r}]")) for key, space in entries]
        return lambda value: b"".join([encode(value[key]) for key, encode in encoders])


def list_entry_names(space: spaces.Space[Any], name: str = "") -> Iterator[str]:
    """Name each entry of an ObservationLayout, as in obs=2, image[1,2,0] or agent.direction=3."""
    if isinstance(space, spaces.Dict):
        for key, part in space.spaces.items():
            yield from list_entry_names(part, f"{name}.{key}" if name else str(key))
        return
    name = name or "obs"
    if isinstance(space, spaces.Tuple):
        for position, part in enumerate(space.spaces):
            yield from list_entry_names(part, f"{name}[{position}]")
    elif isinstance(space, spaces.Discrete):
        yield from (f"{name}={int(space.start) + offset}" for offset in range(int(space.n)))
    elif isinstance(space, (spaces.Box, spaces.MultiBinary, spaces.MultiDiscrete)):
        for index in np.ndindex(space.shape):
            element = f"{name}[{','.join(map(str, index))}]" if index else name
            if isinstance(space, spaces.MultiDiscrete):
                part = spaces.Discrete(space.nvec[index], start=space.start[index])
                yield from list_entry_names(part, element)
            else:
                yield element


# The user's code

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()


def is_installed(path: Path) -> bool:
    """Report whether a resolved path belongs to Python or to an installed package."""
    return is_in_package_directory(path) or path.is_relative_to(STANDARD_LIBRARY)


def is_in_package_directory(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def override_sources(snapshot: dict[str, str]) -> None:
    """Compile the user's modules from snapshot, which maps paths to Base64, or from their files.

    This bypasses the bytecode cache, which misses a quick edit that keeps a file's size.
    """
    get_cached_code = importlib.machinery.SourceFileLoader.get_code

    def get_code(loader: importlib.machinery.SourceFileLoader, name: str) -> types.CodeType | None:
        path = Path(loader.path).resolve()
        if is_installed(path):
            return get_cached_code(loader, name)
        source = (
            base64.b64decode(snapshot[str(path)]) if str(path) in snapshot else path.read_bytes()
        )
        return compile(source, loader.path, "exec", dont_inherit=True)

    importlib.machinery.SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]


def list_module_files() -> dict[Path, types.ModuleType]:
    """Return the imported modules by their resolved paths."""
    files = {}
    for module in list(sys.modules.values()):
        path = getattr(module, "__dict__", {}).get("__file__")  # getattr could trigger an import
        if isinstance(path, str) and os.path.isfile(path):
            files[Path(path).resolve()] = module
    return files


def import_file(filename: str) -> types.ModuleType:
    """Import a file once. Like a script, it can import the modules beside it."""
    path = Path(filename).resolve()
    if not path.is_file():
        raise UsageError(f"the file {path} does not exist")
    if imported := list_module_files().get(path):
        return imported
    sys.path.insert(0, str(path.parent))
    name = path.stem
    while name in sys.modules:
        name += "_"
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.machinery.ModuleSpec(name, loader, origin=str(path))
    spec.has_location = True
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def import_function(reference: str) -> Callable[..., Any]:
    """Return the function that FILE.py:FUNCTION names."""
    filename, _, name = reference.rpartition(":")
    if not filename.endswith(".py"):
        raise UsageError(f"{reference!r} does not have the form FILE.py:FUNCTION")
    function: Callable[..., Any] | None = getattr(import_file(filename), name, None)
    if not callable(function):
        raise UsageError(f"{filename} has no function {name!r}")
    return function


def parse_argument(name: str, text: str) -> object:
    """Parse a Python literal or a JSON value. Any other plain text is a str."""
    keywords = {"true": True, "false": False, "none": None, "null": None}
    if text.strip().lower() in keywords:
        return keywords[text.strip().lower()]
    parsers: list[Callable[[str], object]] = [ast.literal_eval, json.loads]
    for parse in parsers:
        try:
            return parse(text)
        except (ValueError, SyntaxError, TypeError):
            continue
    if text.lstrip().startswith(("[", "(", "{", "'", '"')):
        raise UsageError(f"the argument {name} is not a Python literal or JSON: {text}")
    return text


def make_env(env_id: str, arguments: dict[str, str]) -> gymnasium.Env[Any, Any]:
    keywords: dict[str, Any] = {name: parse_argument(name, arguments[name]) for name in arguments}
    filename, _, name = env_id.rpartition(":")
    if not filename.endswith(".py") and not env_id.endswith(".py"):
        return gymnasium.make(env_id, **keywords)
    if filename and not name.isidentifier():  # an ID that the file registers
        import_file(filename)
        return gymnasium.make(name, **keywords)
    env = import_function(env_id)(**keywords)
    if not isinstance(env, gymnasium.Env):
        raise UsageError(f"{name} returned {env!r}, which is not a gymnasium.Env")
    return env


def list_imported_files(source: Path) -> Iterator[Path]:
    """Yield the files that the import statements of source may load, run or not."""
    try:
        tree = ast.parse(source.read_bytes())
    except (SyntaxError, ValueError):  # it fails if it is ever imported
        return
    search_path = [Path(directory) for directory in sys.path]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            roots, names = search_path, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            roots = list(source.parents)[node.level - 1 : node.level] if node.level else search_path
            names = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
        else:
            continue
        for directory, name in itertools.product(roots, names):
            for part in name.split("."):
                directory /= part
                candidates = directory.with_name(part + ".py"), directory / "__init__.py"
                yield from (path.resolve() for path in candidates if os.path.isfile(path))


class DependencyTracker:
    """Finds the files that determine an environment's behaviour."""

    def __init__(self) -> None:
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._is_recording = True
        sys.addaudithook(self._record_event)

    def _record_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and self._is_recording and not isinstance(arguments[0], int):
            path, _, flags = arguments
            paths = self._written if flags & (os.O_WRONLY | os.O_RDWR) else self._read
            paths.add(os.path.abspath(os.fsdecode(path)))

    def list_files(self) -> dict[str, list[str]]:
        self._is_recording = False
        modules = list_module_files()
        sources = [path for path in modules if path.suffix == ".py" and not is_installed(path)]
        for source in sources:  # the list grows
            imported = set(list_imported_files(source)).difference(sources)
            sources.extend(path for path in imported if not is_installed(path))
        read = {
            Path(path).resolve()
            for path in self._read - self._written
            if os.path.isfile(path) and not path.startswith(("/proc/", "/sys/"))
        }
        groups = {
            "sources": sources,
            "data": [path for path in read.union(modules) - set(sources) if not is_installed(path)],
            "libraries": [path for path in modules if is_in_package_directory(path)],
        }
        return {name: sorted(map(str, paths)) for name, paths in groups.items()}


# The server


class Server:
    """Holds a batch of environments. Each public method answers one kind of request."""

    def __init__(self) -> None:
        self._envs: list[gymnasium.Env[Any, Any]] = []
        self._labelers: list[Any] = []  # lrm_wrapper.Labeler, or None for empty labels

    def open(self, payload: bytes) -> bytes:
        """Create the environments, and reply with their description."""
        request = json.loads(payload)
        override_sources(request["sources"])
        tracker = DependencyTracker() if request["list_files"] else None
        # The exported wrapper's module labels steps here too, so that both agree.
        wrapper_module = sys.modules["lrm_wrapper"] = types.ModuleType("lrm_wrapper")
        exec(compile(request["wrapper_source"], "<lrm_wrapper>", "exec"), vars(wrapper_module))
        labels = request["labels"]
        if labels and not labels.startswith("info:"):
            labels = import_function(labels)
        for _ in range(request["size"]):
            env = make_env(request["id"], request["arguments"])
            self._envs.append(env)
            self._labelers.append(wrapper_module.Labeler(labels, env) if labels else None)
        self._actions = list_actions(self._envs[0].action_space)
        self._layout = ObservationLayout(self._envs[0].observation_space)
        reply: dict[str, object] = {
            "action_count": len(self._actions),
            "feature_count": self._layout.feature_count,
            "ignored_entries": self._layout.ignored_entries,
            "python_version": sys.version,
        }
        if tracker:
            self.step(struct.pack("<q", -1))  # a reset may read files too
            reply |= tracker.list_files()
            reply["entry_names"] = list(list_entry_names(self._envs[0].observation_space))
        return json.dumps(reply).encode()

    def step(self, payload: bytes) -> bytes:
        """Run one int64 command in each environment: an action's index, or -1 - seed to reset.

        For each, the reply has a RESULT, the observation and the label.
        """
        commands = struct.unpack(f"<{len(self._envs)}q", payload)
        encode = self._layout.encode
        parts: list[bytes] = []
        for env, labeler, command in zip(self._envs, self._labelers, commands, strict=True):
            if command < 0:
                observation, info = env.reset(seed=-1 - command)
                reward, status = 0.0, RUNNING
                label = labeler.label_reset(observation, info).encode() if labeler else b""
            else:
                action = self._actions[command]
                observation, raw_reward, terminated, truncated, info = env.step(action)
                reward = float(raw_reward)
                status = TERMINAL if terminated else CUT_OFF if truncated else RUNNING
                label = (
                    labeler.label_step(action, observation, reward, info).encode()
                    if labeler
                    else b""
                )
            parts += RESULT.pack(reward, status, len(label)), encode(observation), label
        return b"".join(parts)

    def render(self, _: bytes) -> bytes:
        """Reply with the first environment's IMAGE_SIZE and RGB pixels."""
        frame = np.asarray(self._envs[0].render())
        if frame.ndim != 3 or frame.shape[2] not in (3, 4) or frame.dtype.kind not in "iu":
            raise UsageError(
                "render() returned no RGB array of integers: "
                "the environment must support render_mode='rgb_array'"
            )
        height, width, _channel_count = frame.shape
        return IMAGE_SIZE.pack(width, height) + frame[:, :, :3].astype(np.uint8).tobytes()

    def close(self) -> None:
        for env in self._envs:
            env.close()


def format_error(error: BaseException) -> str:
    """Return a summary, and the traceback without this file's outer frames."""
    if isinstance(error, UsageError):
        return str(error)
    frame = error.__traceback__
    while frame and frame.tb_frame.f_code.co_filename.startswith("<"):
        frame = frame.tb_next
    summary = f"{type(error).__name__}: {error}"
    if frame is None and not isinstance(error, SyntaxError):
        return summary
    return summary + "\n" + "".join(traceback.format_exception(type(error), error, frame)).rstrip()


def main() -> None:
    faulthandler.enable()  # a crash prints the traceback
    faulthandler.register(signal.SIGUSR1, chain=True)  # sent after a timeout
    globals().pop("__file__", None)  # multiprocessing would try to run "<stdin>"
    os.set_inheritable(REQUEST_FD, False)
    os.set_inheritable(REPLY_FD, False)
    server = Server()
    handlers = {b"O": server.open, b"S": server.step, b"R": server.render}
    with open(REQUEST_FD, "rb") as requests, open(REPLY_FD, "wb") as replies:
        while header := requests.read(HEADER.size):
            kind, length = HEADER.unpack(header)
            try:
                kind, reply = b"+", handlers[kind](requests.read(length))
            except (Exception, SystemExit) as error:
                kind, reply = b"!", format_error(error).encode(errors="backslashreplace")
            replies.write(HEADER.pack(kind, len(reply)) + reply)
            replies.flush()
    server.close()


if __name__ == "__main__":
    main()
