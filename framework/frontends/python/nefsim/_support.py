"""Decides which Nengo classes, and which of their parameter values, the library implements."""

import functools
import inspect
from typing import Any

import nengo
from nengo.exceptions import BuildError
from nengo.params import Parameter

from nefsim import _core
from nefsim._errors import ErrorCode, add_error_code
from nefsim._solvers import Geometric

# Each family's name, base class and module. A synapse is also a process, so it comes first.
FAMILIES = (
    ("synapse", nengo.synapses.Synapse, nengo.synapses),
    ("process", nengo.Process, nengo.processes),
    ("distribution", nengo.dists.Distribution, nengo.dists),
    ("neuron type", nengo.neurons.NeuronType, nengo.neurons),
    ("solver", nengo.solvers.Solver, nengo.solvers),
    ("transform", nengo.transforms.Transform, nengo.transforms),
    ("learning rule", nengo.learning_rules.LearningRuleType, nengo.learning_rules),
)
CALLBACK_FAMILIES = ("process", "distribution", "solver")
# Parameters of a class and its subclasses that the library does not need: each is computed from
# those that it has, or has no effect on a simulation.
REDUNDANT_PARAMETERS = {
    nengo.Process: ("default_dt", "default_size_in", "default_size_out"),
    nengo.synapses.Synapse: ("seed",),
    nengo.Lowpass: ("num", "den"),
    nengo.Alpha: ("num", "den"),
    nengo.processes.BrownNoise: ("synapse",),
    nengo.dists.SqrtBeta: ("m", "n"),
    nengo.learning_rules.LearningRuleType: ("size_in",),
}


class UnsupportedError(BuildError):  # type: ignore[misc]
    """A value that the library cannot run. The caller adds context with `to_build_error`."""

    def __init__(self, message: str, code: ErrorCode = "unsupported") -> None:
        super().__init__(message)
        self.code = code

    def to_build_error(self, obj: Any) -> Exception:
        """Return a BuildError that names `obj`, the Nengo object that holds the value."""
        error: Exception = BuildError(f"{obj}: {self}")
        return add_error_code(self.code, error)


def check_builder(obj: Any) -> None:
    """Raise UnsupportedError if a custom builder function is registered for `obj`."""
    builders = nengo.builder.Builder.builders
    for cls in type(obj).__mro__:
        if (builder := builders.get(cls)) is None:
            continue
        module = getattr(builder, "__module__", None) or ""
        if not module.startswith("nengo.builder.") or hasattr(builder, "__wrapped__"):
            raise UnsupportedError(
                f"{type(obj).__name__} has the registered builder "
                f"{getattr(builder, '__name__', builder)}, and nefsim cannot run custom builders"
            )
        return


@functools.cache
def get_library_types() -> dict[type, tuple[str, list[str]]]:
    """Return the family and parameter names of each Python class that the library implements."""
    declared_parameters = _core.list_type_parameters()
    modules = {family: module for family, _, module in FAMILIES}
    types = {
        getattr(modules[family], name): (family, parameters)
        for (family, name), parameters in declared_parameters.items()
        if hasattr(modules.get(family), name)
    }
    return {**types, Geometric: ("solver", declared_parameters["solver", "Geometric"])}


def is_preset_of(subclass: type, base: type) -> bool:
    """Return whether `subclass` only presets parameters, and overrides no behavior of `base`."""
    derived_classes = [cls for cls in subclass.__mro__ if cls not in base.__mro__]
    names = (name for cls in derived_classes for name in vars(cls))
    return not any(cls in nengo.builder.Builder.builders for cls in derived_classes) and not any(
        hasattr(base, name) and not name.startswith("__") and name != "_argreprs" for name in names
    )


def find_library_type(value: Any) -> type | None:
    """Return the library-implemented class that is equivalent to the type of `value`, or None."""
    types = get_library_types()
    base = next((cls for cls in type(value).__mro__ if cls in types), None)
    if base is None or any(callable(getattr(base, name, None)) for name in vars(value)):
        return None  # An instance attribute may override a method.
    if type(value) is base:
        return base
    return (
        base
        if types[base][0] not in CALLBACK_FAMILIES and is_preset_of(type(value), base)
        else None
    )


@functools.cache
def get_assumed_values(cls: type) -> dict[str, Any]:
    """Map each parameter that only Nengo's `cls` has to the value that the library implements.

    That is its default in the nearest constructor, which `**kwargs` may reach in a base class. A
    parameter without a default maps to a sentinel that equals no value.
    """
    members = inspect.getmembers_static(cls, lambda member: isinstance(member, Parameter))
    names = {name for name, _ in members} | set(inspect.signature(cls).parameters)
    names -= {"kwargs", *get_library_types()[cls][1]}
    defaults: dict[str, Any] = dict.fromkeys(names, inspect.Parameter.empty)
    for base in reversed(cls.__mro__[:-1]):
        names.difference_update(REDUNDANT_PARAMETERS.get(base, ()))
        defaults |= {name: p.default for name, p in inspect.signature(base).parameters.items()}
    return {name: defaults[name] for name in sorted(names)}


def find_unsupported_parameters(value: Any, cls: type) -> list[str]:
    """Return the parameters of `value` that the library's version of `cls` cannot represent."""
    return [
        name
        for name, assumed in get_assumed_values(cls).items()
        if (actual := getattr(value, name)) != assumed and (actual != {} or assumed is not None)
    ]
