"""Implements `Simulator.data`, with the value types that Nengo uses."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import nengo
import numpy as np
from nengo.builder.connection import BuiltConnection
from nengo.builder.ensemble import BuiltEnsemble

from nefsim._callbacks import Array, SolverCallback
from nefsim._description import CoreModel, ObjectDescription
from nefsim._runner import Runner


class SolverInfo(Mapping[str, Any]):
    """Computes "rmses" on first access, by solving again. Copies and pickles as a dict."""

    def __init__(self, compute_rmses: Callable[[], Array], core_model: CoreModel) -> None:
        self._compute_rmses = compute_rmses
        self._core_model = core_model  # Keeps alive the callbacks that `compute_rmses` borrows.

    @functools.cached_property
    def _info(self) -> dict[str, Any]:
        return {"rmses": self._compute_rmses()}

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._info,)

    def __repr__(self) -> str:
        return repr(self._info)

    def __getitem__(self, key: str) -> Any:
        return self._info[key]

    def __iter__(self) -> Iterator[str]:
        return iter(["rmses"])

    def __len__(self) -> int:
        return 1


class SimulationData(Mapping[Any, Any]):
    """Maps probes to samples, ensembles and connections to built parameters, and others to None."""

    def __init__(self, network: Any, core_model: CoreModel, runner: Runner) -> None:
        self._core_model = core_model
        self._runner = runner
        self._built_model = runner.core.get_built_model()
        self._items = core_model.description.items
        self._objects = dict.fromkeys([network, *self._items, *network.all_nodes])

    def __getitem__(self, obj: Any) -> Any:
        if self._objects[obj] is not None or obj not in self._items:
            return self._objects[obj]
        item = self._items[obj]
        if item.section == "probes":
            return self._runner.get_samples(".".join(item.path))
        if item.section == "ensembles":
            self._objects[obj] = self._make_built_ensemble(item)
        elif item.section == "connections":
            self._objects[obj] = self._make_built_connection(item, obj.transform)
        return self._objects[obj]

    def __contains__(self, obj: object) -> bool:
        return obj in self._objects

    def __iter__(self) -> Iterator[Any]:
        return iter(self._objects)

    def __len__(self) -> int:
        return len(self._objects)

    def _make_built_ensemble(self, item: ObjectDescription) -> Any:
        handle = self._core_model.handles[item]
        tuning = self._built_model.get_tuning_arrays(handle)
        if tuning["encoders"] is None:
            tuning["encoders"] = tuning["scaled_encoders"] = np.eye(item.entry["dimensions"])
        return BuiltEnsemble(eval_points=self._built_model.compute_eval_points(handle), **tuning)

    def _make_built_connection(self, item: ObjectDescription, transform: Any) -> Any:
        handle = self._core_model.handles[item]
        solver = item.entry.get("solver")
        points = weights = None
        info: Mapping[str, Any] | None = None
        if isinstance(solver, dict) and solver["type"] == "NoSolver":
            info = {}
        elif solver is not None:
            thread_count = self._runner.thread_count
            points = self._built_model.sample_points(handle, thread_count)
            compute_rmses = functools.partial(self._built_model.compute_rmses, handle, thread_count)
            is_callback = isinstance(solver, SolverCallback)
            info = solver.info if is_callback else SolverInfo(compute_rmses, self._core_model)
        transform_entry = item.entry.get("transform")
        if solver is not None or transform_entry is not None:
            weights = self._built_model.compute_weights(handle)
        if isinstance(transform_entry, dict) and transform_entry["type"] == "Sparse":
            indices = transform_entry["indices"].astype(int)
            weights = nengo.transforms.SparseMatrix(
                indices, weights, tuple(transform_entry["shape"])
            )
        return BuiltConnection(
            eval_points=points, solver_info=info, weights=weights, transform=transform
        )
