"""Adapters that give user code the interfaces that binding/callbacks.cpp calls."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def to_array(values: Any) -> Array:
    return np.asarray(values, dtype=np.float64, order="C")


def flatten_result(result: Any) -> Array:
    """Convert a function's result, which may be a sequence of both numbers and arrays."""
    try:
        return to_array(result)
    except ValueError:
        if not isinstance(result, list | tuple):
            raise
        return np.concatenate([to_array(item).ravel() for item in result])


class Callback:
    """Wraps `source`, a Python object that a model file cannot represent."""

    def __init__(self, source: Any) -> None:
        self.source = source


def has_callback(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(has_callback, value.values()))
    return isinstance(value, Callback)


class RowCallback(Callback):
    """A callback whose `function` is called once per step, or once per evaluation point."""

    function: Callable[..., Any]
    size_out: int
    allocate_array = staticmethod(np.empty)

    def convert_output(self, result: Any) -> Array | None:
        """Return `result` as doubles, with a scalar broadcast to `size_out`, or None if invalid."""
        try:
            values = None if result is None else flatten_result(result)
        except (TypeError, ValueError):
            return None
        if values is not None and values.size == 1:
            return np.full(self.size_out, values.item())
        return values


class FunctionCallback(RowCallback):
    def __init__(
        self, function: Callable[..., Any], size_out: int, *, uses_time: bool, uses_input: bool
    ) -> None:
        super().__init__(function)
        self.function = function
        self.size_out = size_out
        self.uses_time = uses_time
        self.uses_input = uses_input


class ProcessCallback(RowCallback):
    # Nengo gives a process's node an output by default, even if the process returns None.
    has_consumer = True

    def convert_output(self, result: Any) -> Array | None:
        return super().convert_output(0.0 if result is None and not self.has_consumer else result)

    def start_run(self, size_in: int, size_out: int, dt: float, seed: int) -> None:
        """Create the state and step function. Called after the build, and on every reset."""
        rng = self.source.get_rng(np.random.RandomState(seed))
        state = self.source.make_state((size_in,), (size_out,), dt)
        # Copied because `make_state` may return the same arrays after a reset.
        state = {name: np.array(value) for name, value in state.items()}
        self.function = self.source.make_step((size_in,), (size_out,), dt, rng, state)
        self.size_out = size_out


class DistributionCallback(Callback):
    def __init__(self, source: Any, *, scalar: bool) -> None:
        """If `scalar` is true, sample with `d=None`, as Nengo does for per-neuron values."""
        super().__init__(source)
        self.scalar = scalar

    def sample(self, count: int, width: int, seed: int) -> Array:
        rng = np.random.RandomState(seed)
        samples = to_array(self.source.sample(count, None if self.scalar else width, rng=rng))
        return samples[:, np.newaxis] if samples.ndim == 1 else samples


class KernelCallback(Callback):
    """Samples a convolution's kernel as Nengo does: channels x filters for each position."""

    def __init__(self, source: Any, kernel_shape: tuple[int, ...], *, transposed: bool) -> None:
        super().__init__(source)
        self.kernel_shape = kernel_shape
        self.transposed = transposed

    def sample(self, count: int, width: int, seed: int) -> Array:
        rng = np.random.RandomState(seed)
        *kernel_size, channel_count, filter_count = self.kernel_shape
        samples = [
            self.source.sample(channel_count, filter_count, rng=rng)
            for _ in range(math.prod(kernel_size))
        ]
        kernel = np.reshape(samples, (-1, channel_count, filter_count))
        # For a transpose, the library requests the kernel of the forward convolution.
        return to_array(kernel.swapaxes(1, 2) if self.transposed else kernel).reshape(count, width)


class SolverCallback(Callback):
    def __init__(self, source: Any, *, weights: bool, seed: int | None) -> None:
        """`seed`, that of the connection or probe, overrides the one that `solve` receives."""
        super().__init__(source)
        self.seed = seed
        self.weights = weights
        self.compositional = bool(source.compositional)
        self.info: dict[str, Any] = {}

    def solve(self, activities: Array, targets: Array, seed: int) -> Array:
        """Return decoders of shape (outputs, neurons). The solver receives writable copies."""
        rng = np.random.RandomState(seed if self.seed is None else self.seed)
        decoders, self.info = self.source(activities.copy(), targets.copy(), rng=rng)
        return to_array(np.atleast_2d(np.transpose(decoders)))
