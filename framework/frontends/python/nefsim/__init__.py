"""A fast simulator for Nengo networks and nefsim model files. See docs/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

from nefsim._core import Error, ModelError, SimulationError
from nefsim._model_file import Simulation, load

if TYPE_CHECKING:
    from nefsim._export import export
    from nefsim._simulator import Simulator
    from nefsim._solvers import Geometric

__all__ = [
    "Error",
    "Geometric",
    "ModelError",
    "Simulation",
    "SimulationError",
    "Simulator",
    "export",
    "load",
]

# Nengo is optional, so these are imported on first use.
_NENGO_DEPENDENT_MODULES = {"Geometric": "_solvers", "Simulator": "_simulator", "export": "_export"}


def _import_on_demand(name: str) -> Any:
    if name not in _NENGO_DEPENDENT_MODULES:
        raise AttributeError(f"module 'nefsim' has no attribute {name!r}")
    try:
        return getattr(importlib.import_module(f"nefsim.{_NENGO_DEPENDENT_MODULES[name]}"), name)
    except ModuleNotFoundError as error:
        if error.name == "nengo":
            error.add_note(f"nefsim.{name} requires Nengo: pip install nengo")
        raise


if not TYPE_CHECKING:
    __getattr__ = _import_on_demand
