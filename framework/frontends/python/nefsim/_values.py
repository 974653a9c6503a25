"""Translates the values of Nengo's parameters to model-file values.

A type that the library has under the same name becomes a dict of the parameters that the library
declares for it, so most types need no type-specific code here.
"""

from collections.abc import Callable, Mapping
from typing import Any

import nengo
import numpy as np

from nefsim._callbacks import (
    DistributionCallback,
    FunctionCallback,
    KernelCallback,
    ProcessCallback,
    SolverCallback,
    has_callback,
    to_array,
)
from nefsim._support import (
    FAMILIES,
    UnsupportedError,
    check_builder,
    find_library_type,
    find_unsupported_parameters,
    get_library_types,
)

PluginEntry = dict[str, Any]

# Distributions whose statistics do not depend on the shape of the sample.
ELEMENTWISE_DISTRIBUTIONS = (nengo.dists.Uniform, nengo.dists.Gaussian, nengo.dists.Exponential)
# Functions that the library computes itself, without Python.
EXPRESSIONS = {
    np.square: "{}**2",
    np.negative: "-{}",
    np.absolute: "abs({})",
    np.sqrt: "sqrt({})",
    np.exp: "exp({})",
    np.sin: "sin({})",
    np.cos: "cos({})",
    np.tanh: "tanh({})",
}


def normalize_entry(entry: PluginEntry) -> PluginEntry:
    """Rewrite, in place, the parameter values that Nengo accepts but a model file rejects."""
    if entry["type"] == "Uniform":
        entry["low"], entry["high"] = sorted((entry["low"], entry["high"]))
    if entry.get("surface"):
        del entry["min_magnitude"]
    return entry


def needs_kernel_callback(init: Any) -> bool:
    """Return whether a convolution's `init` depends on the shape in which Nengo samples it."""
    is_distribution = isinstance(init, nengo.dists.Distribution)
    return is_distribution and find_library_type(init) not in ELEMENTWISE_DISTRIBUTIONS


def is_random_solver(value: Any) -> bool:
    """Return whether a translated solver, or one nested in it, may draw random numbers."""
    if not isinstance(value, dict):
        return isinstance(value, SolverCallback)
    return "noise" in value or any(map(is_random_solver, value.values()))


class ValueTranslator:
    """Translates each value once, however many objects share it."""

    def __init__(self) -> None:
        self._entry_cache: dict[int, tuple[Any, PluginEntry]] = {}
        self._function_cache: dict[tuple[int, int], FunctionCallback] = {}

    def translate_values(self, value: Any, *, scalar: bool = False) -> Any:
        """Translate an array, or a distribution of numbers (if `scalar`) or of vectors."""
        if not isinstance(value, nengo.dists.Distribution):
            return to_array(value)
        return self._translate_built_in(value) or DistributionCallback(value, scalar=scalar)

    def translate_solver(self, solver: Any, *, weights: bool, seed: int | None = None) -> Any:
        """Translate `solver`. If `seed` is set, it replaces the ensemble's seed for the noise."""
        check_builder(solver)
        entry = self._translate_built_in(solver)
        if entry and (seed is None or not is_random_solver(entry)):
            return {**entry, "weights": weights}
        return SolverCallback(solver, weights=weights, seed=seed)

    def translate_process(self, process: Any, *, takes_input: bool = False) -> Any:
        """Translate `process`. If any parameter requires Python, the whole process runs there."""
        check_builder(process)
        if takes_input or isinstance(process, nengo.synapses.Synapse):
            return ProcessCallback(process)
        try:
            entry = self._translate_built_in(process)
        except UnsupportedError:
            entry = None
        return entry if entry and not has_callback(entry) else ProcessCallback(process)

    def translate_plugin(self, value: Any) -> PluginEntry | None:
        """Translate a value of a family without callbacks. Return None if `value` is None."""
        if value is None:
            return None
        check_builder(value)
        if entry := self._translate_built_in(value):
            return entry
        family = next(family for family, base, _ in FAMILIES if isinstance(value, base))
        if cls := find_library_type(value):
            names = find_unsupported_parameters(value, cls)
            settings = ", ".join(f"{name}={getattr(value, name)!r}" for name in names)
            raise UnsupportedError(f"nefsim cannot run the {family} {cls.__name__} with {settings}")
        raise UnsupportedError(
            f"nefsim cannot run the {family} {type(value).__name__}; use a type from "
            "'nefsim list', or write a C++ plug-in"
        )

    def translate_transform(self, transform: Any) -> Any:
        """Return None for a connection without a transform."""
        check_builder(transform)
        if isinstance(transform, nengo.transforms.NoTransform):
            return None
        cls = find_library_type(transform)
        if cls is nengo.Dense:
            return self.translate_values(transform.init)
        if cls is nengo.Sparse:
            return self._translate_sparse(transform)
        entry = self.translate_plugin(transform)
        if entry and needs_kernel_callback(transform.init):
            transposed = cls is nengo.ConvolutionTranspose
            kernel = KernelCallback(transform.init, transform.kernel_shape, transposed=transposed)
            return entry | {"init": kernel}
        return entry

    def _translate_sparse(self, transform: Any) -> PluginEntry:
        matrix = transform.init
        if not isinstance(matrix, nengo.transforms.SparseMatrix):
            coo_matrix = matrix.tocoo()
            indices, values = np.column_stack([coo_matrix.row, coo_matrix.col]), coo_matrix.data
        else:
            indices, values = matrix.indices, matrix.data
        return {
            "type": "Sparse",
            "shape": self._translate_parameter("shape", transform.shape),
            "indices": to_array(indices),
            "init": self.translate_values(values, scalar=True),
        }

    def translate_connection_function(self, function: Callable[..., Any], size_out: int) -> Any:
        if isinstance(function, np.ufunc) and function in EXPRESSIONS:
            return EXPRESSIONS[function].format("x")
        key = id(function), size_out
        if key not in self._function_cache:
            callback = FunctionCallback(function, size_out, uses_time=False, uses_input=True)
            self._function_cache[key] = callback
        return self._function_cache[key]

    def translate_node_function(
        self, function: Callable[..., Any], size_in: int, size_out: int
    ) -> Any:
        if isinstance(function, np.ufunc) and function in EXPRESSIONS and size_out == 1:
            return EXPRESSIONS[function].format("t")
        return FunctionCallback(function, size_out, uses_time=True, uses_input=size_in > 0)

    def _translate_built_in(self, value: Any) -> PluginEntry | None:
        if cached := self._entry_cache.get(id(value)):
            return cached[1]
        cls = find_library_type(value)
        if cls and cls in (nengo.Lowpass, nengo.Alpha) and find_unsupported_parameters(value, cls):
            cls = nengo.LinearFilter  # Their base class, which has `analog` and `method`.
        if cls is None or find_unsupported_parameters(value, cls):
            return None
        entry: PluginEntry = {"type": cls.__name__}
        for name in get_library_types()[cls][1]:
            parameter_value = getattr(value, name)
            if parameter_value is not None or name.endswith("synapse"):
                entry[name] = self._translate_parameter(name, parameter_value)
        # Holding the value keeps its id from being reused.
        self._entry_cache[id(value)] = value, normalize_entry(entry)
        return entry

    def _translate_parameter(self, name: str, value: Any) -> Any:
        match value:
            case None | bool() | int() | float() | str():
                return value.item() if isinstance(value, np.generic) else value
            case np.generic():
                return value.item()
            case nengo.transforms.ChannelShape():
                return self._translate_parameter(name, value.shape)
            case tuple():
                return [int(size) for size in value]
            case nengo.dists.Distribution():
                return self.translate_values(value)
            case nengo.solvers.Solver():
                return self.translate_solver(value, weights=value.weights)
            case nengo.synapses.Synapse() | nengo.neurons.NeuronType():
                return self.translate_plugin(value)
            case Mapping() if name == "initial_state":
                return {
                    key: self.translate_values(item, scalar=True) for key, item in value.items()
                }
            case Mapping():
                return {
                    float(time): self._translate_parameter(name, value[time])
                    for time in sorted(value)
                }
            case _ if callable(value):
                raise UnsupportedError(f"{name} contains a Python function")
        return to_array(value)
