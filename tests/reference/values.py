"""Converts model-file values to Nengo arguments: numbers, arrays, typed objects and functions.

Expressions are run as Python, so this is only for files that you trust.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nengo
import numpy as np

TEXT_KEYS = {"attr", "interpolation", "label", "method", "padding"}
SHAPE_KEYS = {"input_shape", "kernel_size", "shape", "strides"}
NUMPY_NAMES = (
    *("sin", "cos", "tan", "tanh", "arctan2", "exp", "log", "sqrt", "abs", "sign", "floor", "ceil"),
    *("round", "clip", "sum", "prod", "dot", "transpose", "argmax", "pi"),
)
BUILT_INS: dict[str, Any] = {
    **{name: getattr(np, name) for name in NUMPY_NAMES},
    "norm": np.linalg.norm,
    "min": lambda a, b=None: np.min(a) if b is None else np.minimum(a, b),
    "max": lambda a, b=None: np.max(a) if b is None else np.maximum(a, b),
}


def find_nengo_type(name: str) -> Any:
    """Return Nengo's class for a type name, or None."""
    normalized_name = name.replace("_", "").lower().replace("relu", "rectifiedlinear")
    if normalized_name == "geometric":  # Nengo has only the sampled form of this solver.
        normalized_name = "lstsql2"
    families = ("neurons", "solvers", "synapses", "dists", "processes", "transforms")
    for family in (*families, "learning_rules", "networks"):
        for member_name, member in vars(getattr(nengo, family)).items():
            if member_name.lower() == normalized_name and isinstance(member, type):
                return member
    return None


def to_python_source(expression: object) -> str:
    if isinstance(expression, list):
        return f"[{', '.join(to_python_source(item) for item in expression)}]"
    return str(expression).replace("^", "**")


def is_function(expression: object) -> bool:
    """Return whether a node's output is a function, as opposed to a constant or a process."""
    return not isinstance(expression, dict) and bool(re.search(r"\b[tx]\b", str(expression)))


@dataclass(frozen=True)
class Scope:
    """The params and `repeat` indices in scope, and the base directory of relative paths."""

    directory: Path
    names: Mapping[str, Any]

    def with_names(self, names: Mapping[str, Any]) -> "Scope":
        return Scope(self.directory, {**self.names, **names})

    def evaluate(self, text: str) -> Any:
        return eval(text, {**BUILT_INS, **self.names})

    def substitute_braces(self, text: str) -> str:
        return re.sub(r"\{([^}]*)\}", lambda brace_match: str(self.evaluate(brace_match[1])), text)

    def make_function(self, expression: object, **example_arguments: Any) -> Callable[..., Any]:
        """Return `expression` as a lambda whose parameters are the keys of `example_arguments`."""
        function: Callable[..., Any] = self.evaluate(
            f"lambda {', '.join(example_arguments)}: {to_python_source(expression)}"
        )
        result = function(**example_arguments)
        if isinstance(result, list) and any(np.ndim(item) > 0 for item in result):
            return lambda *arguments: np.hstack(function(*arguments))
        return function

    def evaluate_value(self, raw: Any) -> Any:
        match raw:
            case str() if raw.lower() == "none":
                return None
            case str() if raw not in self.names and find_nengo_type(raw):
                return find_nengo_type(raw)()
            case str():
                return self.evaluate(to_python_source(raw))
            case list():
                items = [self.evaluate_value(item) for item in raw]
                return np.array(items) if np.array(items).dtype != object else items
            case {"file": name, "key": key}:
                return np.load(self.directory / name)[key]
            case {"shape": shape, "formula": formula}:
                indices = np.indices(self.evaluate_value(shape))
                return self.with_names(dict(zip("ijkl", indices, strict=False))).evaluate_value(
                    formula
                )
            case {"type": name}:
                return find_nengo_type(name)(**self.evaluate_arguments(raw, "type"))
            case dict():
                return self.evaluate_arguments(raw)
        return raw

    def evaluate_arguments(self, entry: Mapping[Any, Any], *excluded_keys: str) -> dict[Any, Any]:
        """Return the entry's keys as arguments for a Nengo constructor."""
        return {
            key: self.evaluate_argument(key, raw)
            for key, raw in entry.items()
            if key not in excluded_keys
        }

    def evaluate_argument(self, key: object, raw: Any) -> Any:
        if key in TEXT_KEYS:
            return raw
        if key in SHAPE_KEYS:
            return tuple(self.evaluate_value(extent) for extent in raw)
        if key == "data":
            return {
                time: self.make_function(piece, t=time)
                if is_function(piece)
                else self.evaluate_value(piece)
                for time, piece in raw.items()
            }
        if key == "initial_state":
            return {
                name: nengo.dists.Choice([initial_value])
                if np.isscalar(initial_value)
                else initial_value
                for name, initial_value in self.evaluate_arguments(raw).items()
            }
        return self.evaluate_value(raw)
