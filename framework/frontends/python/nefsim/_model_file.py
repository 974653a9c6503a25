"""Runs model files. This module does not require Nengo."""

import json
import math
import operator
import os
from collections.abc import Mapping
from os import PathLike
from typing import Any

from numpy.typing import ArrayLike

from nefsim import _core
from nefsim._callbacks import Array, to_array
from nefsim._errors import add_error_code
from nefsim._runner import Precision, Runner


def format_yaml(value: Any, param_name: str) -> str:
    """Return `value` as YAML in flow style."""
    match value:
        case float() if not math.isfinite(value):
            return ".nan" if math.isnan(value) else ".inf" if value > 0 else "-.inf"
        case None | int() | float() | str():
            return json.dumps(value, ensure_ascii=False)
        case PathLike():
            path = os.fsdecode(value)
            if "{" in path or "}" in path:
                message = (
                    f"param {param_name}: the path {path!r} must not contain braces, which a model "
                    "file evaluates as an expression"
                )
                raise add_error_code("invalid_value", _core.ModelError(message))
            return format_yaml(path, param_name)
        case Mapping():
            items = ([format_yaml(part, param_name) for part in item] for item in value.items())
            return "{" + ", ".join(f"{key}: {item}" for key, item in items) + "}"
        case list() | tuple() | range():
            return "[" + ", ".join(format_yaml(item, param_name) for item in value) + "]"
        case _ if hasattr(value, "tolist"):
            return format_yaml(value.tolist(), param_name)
    message = (
        f"param {param_name} must be a number, array, string, path, list, dict or None, "
        f"not {type(value).__name__}"
    )
    raise add_error_code("invalid_type", _core.ModelError(message))


class Simulation:
    """A model file, built and ready to step.

    `params` and `seed` override the file's values. `threads=0` uses every processor. An invalid
    model raises `nefsim.ModelError`, and a failed run raises `nefsim.SimulationError`.
    """

    def __init__(
        self,
        file: str | PathLike[str],
        *,
        params: Mapping[str, Any] | None = None,
        seed: int | None = None,
        precision: Precision = "single",
        threads: int = 0,
    ) -> None:
        # A string is parsed as YAML, as on the command line.
        param_texts = [
            (name, value if isinstance(value, str) else format_yaml(value, name))
            for name, value in (params or {}).items()
        ]
        self._network = _core.Network.read_file(file, param_texts, seed)
        self._runner = Runner(self._network, precision, threads)

    @property
    def dt(self) -> float:
        return self._runner.dt

    @property
    def n_steps(self) -> int:
        return self._runner.step_count

    @property
    def time(self) -> float:
        return self.n_steps * self.dt

    @property
    def data(self) -> dict[str, Array]:
        """Each probe's samples, by path. `t` has the time of every step, and `NAME.t` the times
        of a probe with its own `sample_every`.
        """
        data = {"t": _core.compute_sample_times(self.n_steps, self.dt, None)}
        for path, _, period in self._runner.probes:
            if path == "t":
                message = "probe name 't' is reserved for the sample times; rename the probe"
                raise add_error_code("duplicate_name", _core.ModelError(message))
            data[path] = self._runner.get_samples(path)
            if period is not None:
                data[f"{path}.t"] = _core.compute_sample_times(self.n_steps, self.dt, period)
        return data

    def run(self, seconds: float | None = None) -> None:
        """Advance by `seconds`, which defaults to the file's `time`."""
        seconds = self._network.time if seconds is None else seconds
        self.run_steps(self._runner.core.convert_to_steps(seconds))

    def run_steps(self, steps: int) -> None:
        if operator.index(steps) < 0:
            message = f"steps must be at least 0, not {steps}"
            raise add_error_code("invalid_value", _core.ModelError(message))
        self._runner.run_steps(steps)

    def step(self) -> None:
        self._runner.step()

    def set(self, node: str, value: ArrayLike) -> None:
        """Set the output of the External node at path `node`. It persists across steps."""
        with self._runner.access_guard:
            self._runner.core.set_values(self._network.find_endpoint(node), to_array(value))

    def output(self, probe: str) -> Array:
        """Return the latest value of the probe at path `probe`, whether or not it records."""
        with self._runner.access_guard:
            return self._runner.core.get_latest_sample(self._network.find_probe(probe)).copy()

    def reset(self) -> None:
        self._runner.reset()


def load(
    file: str | PathLike[str],
    *,
    time: float | None = None,
    params: Mapping[str, Any] | None = None,
    seed: int | None = None,
    precision: Precision = "single",
    threads: int = 0,
) -> dict[str, Array]:
    """Run `file` for `time` seconds (default: the file's `time`), and return `Simulation.data`."""
    simulation = Simulation(file, params=params, seed=seed, precision=precision, threads=threads)
    simulation.run(time)
    return simulation.data
