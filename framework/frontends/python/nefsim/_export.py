"""Writes a Nengo network as a model file."""

import os
import shutil
import tempfile
import urllib.parse
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import nengo
import numpy as np
import yaml
from nengo.exceptions import BuildError

from nefsim import _core
from nefsim._callbacks import Array, Callback, has_callback
from nefsim._description import (
    CoreModel,
    EndpointDescription,
    ModelDescription,
    ObjectDescription,
    Section,
)
from nefsim._errors import add_error_code
from nefsim._simulator import translate_errors
from nefsim._translate import describe_network

MAX_INLINE_VALUES = 16


def export(
    network: Any,
    file: str | PathLike[str],
    *,
    inputs: Iterable[Any] = (),
    dt: float = 0.001,
    time: float = 1.0,
) -> dict[Any, str]:
    """Write `network` to `file`, and its larger arrays to an NPZ file of the same stem.

    The nodes in `inputs` become External nodes, which a host sets. The input of such a node is
    exposed as a probe with the same path. `time` is the file's run duration, in seconds.

    Return the path in the file of each Nengo object. Raise BuildError, and write nothing, if any
    object requires Python at run time, or if the NPZ file exists and is not from an export.
    """
    file = Path(file)
    if file.suffix == ".npz":
        message = f"the array file would overwrite file '{file}'; use the suffix .yaml"
        raise add_error_code("invalid_output", BuildError(message))
    description = describe_network(network, float(dt))
    make_inputs_external(description, inputs)
    reject_step_callbacks(description)
    with translate_errors(BuildError):
        freeze_build_callbacks(description)
    array_file = get_array_file(file)
    writer = DocumentWriter(array_file.name)
    text = yaml.dump(
        writer.make_document(description, float(time)),
        Dumper=QuotingDumper,
        sort_keys=False,
        default_flow_style=None,
        allow_unicode=True,
        width=100,
    )
    with tempfile.TemporaryDirectory() as directory:
        staged_file = Path(directory, "model.yaml")
        staged_file.write_text(text, encoding="utf-8")
        if writer.arrays:
            check_replaceable(array_file)
            np.savez(Path(directory, array_file.name), allow_pickle=False, **writer.arrays)
        with translate_errors(BuildError):  # Enforces the limits of a model file.
            _core.Network.read_file(staged_file, [], None)
        if writer.arrays:
            shutil.copyfile(Path(directory, array_file.name), array_file)
    file.write_text(text, encoding="utf-8")
    items = description.items.items()
    return {
        obj: ".".join(item.path) for obj, item in items if not isinstance(obj, ObjectDescription)
    }


def get_array_file(file: Path) -> Path:
    """Return the NPZ path for `file`, with braces and unprintable characters percent-encoded."""
    stem = file.stem if file.suffix in (".yaml", ".yml") else file.name
    encoded_stem = (
        c if c.isprintable() and c not in "{}" else urllib.parse.quote(os.fsencode(c)) for c in stem
    )
    return file.with_name("".join(encoded_stem) + ".npz")


def check_replaceable(array_file: Path) -> None:
    """Raise BuildError if `array_file` is an archive that `export` did not write."""
    if not zipfile.is_zipfile(array_file):
        return
    prefixes = tuple(f"{section}/" for section in get_args(Section))
    with zipfile.ZipFile(array_file) as archive:
        if not all(name.startswith(prefixes) for name in archive.namelist()):
            message = (
                f"the model's arrays would overwrite '{array_file}', which is not from an export; "
                "move that file, or export to another file name"
            )
            raise add_error_code("invalid_output", BuildError(message))


def make_inputs_external(description: ModelDescription, nodes: Iterable[Any]) -> None:
    items = description.items
    for node in dict.fromkeys(nodes):
        if not isinstance(node, nengo.Node) or node not in items:
            message = f"inputs contains {node}, which is not a node of the network"
            raise add_error_code("invalid_value", BuildError(message))
        item = items[node]
        item.entry = {"output": {"type": "External", "initial": 0}, "size_out": int(node.size_out)}
        if node.size_out == 0:
            item.entry = {"size_in": max(int(node.size_in), 1)}
        if node.size_in > 0:
            expose_input(description, item, int(node.size_in))


def expose_input(description: ModelDescription, node: ObjectDescription, size: int) -> None:
    """Redirect the connections into `node` to a passthrough node, and probe that for the host."""
    same_path_items = [item for item in description.items.values() if item.path == node.path]
    if any(item.section == "probes" for item in same_path_items):
        message = f"a probe and an input node are both named '{node.name}'; change either label"
        raise add_error_code("duplicate_name", BuildError(message))
    # The name is unique, since names derived from labels contain no hyphen.
    sink = ObjectDescription("nodes", node.network_path, f"{node.name}-input", {"size_in": size})
    for item in description.items.values():
        if "post" in item.endpoints and item.endpoints["post"].item is node:
            item.endpoints["post"] = replace(item.endpoints["post"], item=sink)
    probe = ObjectDescription(
        "probes",
        node.network_path,
        node.name,
        {"record": False},
        {"target": EndpointDescription(sink)},
    )
    ordered_items = list(description.items.items())
    insert_index = next(index for index, (_, item) in enumerate(ordered_items) if item is node) + 1
    ordered_items[insert_index:insert_index] = [(sink, sink), (probe, probe)]
    description.items.clear()
    description.items.update(ordered_items)


def reject_step_callbacks(description: ModelDescription) -> None:
    violations = []
    for obj, item in description.items.items():
        if has_callback(item.entry.get("output")):
            violations.append(f"{obj}: output is computed in Python; list the node in inputs")
        if has_callback(item.entry.get("function")) and "solver" not in item.entry:
            violations.append(f"{obj}: function runs Python on every step; decode from neurons")
        for key in ("noise", "neuron_type"):
            if has_callback(item.entry.get(key)):
                violations.append(f"{obj}: {key} requires Python; use only built-in types")
    if violations:
        message = "\n".join(["a model file cannot contain Python code:", *violations])
        raise add_error_code("unsupported", BuildError(message))


def freeze_build_callbacks(description: ModelDescription) -> None:
    """Build and validate the model, then replace each build-time callback with its results."""
    core_model = CoreModel(description)
    built_model = _core.Simulation(core_model.network, True, 0, None).get_built_model()
    frozen = {
        item: (freeze_ensemble if item.section == "ensembles" else freeze_consumer)(
            item.entry, built_model, handle
        )
        for item, handle in core_model.handles.items()
        if has_callback(item.entry)
    }
    # The entries are replaced last, since the library borrows their callbacks.
    for item, entry in frozen.items():
        item.entry = entry


def freeze_ensemble(
    entry: dict[str, Any], built_model: _core.BuiltModel, handle: _core.Endpoint
) -> dict[str, Any]:
    sampled_values = built_model.get_tuning_arrays(handle) | {
        "eval_points": built_model.compute_eval_points(handle) / entry["radius"]
    }
    frozen = {
        key: sampled_values[key] if isinstance(value, Callback) else value
        for key, value in entry.items()
    }
    # A Direct ensemble samples nothing.
    return {key: value for key, value in frozen.items() if value is not None}


def freeze_consumer(
    entry: dict[str, Any], built_model: _core.BuiltModel, handle: _core.Endpoint
) -> dict[str, Any]:
    frozen = dict(entry)
    if has_callback(transform := entry.get("transform")):
        sampled_values = built_model.sample_transform(handle)
        frozen["transform"] = (
            (transform | {"init": sampled_values})
            if isinstance(transform, dict)
            else sampled_values
        )
    if not any(has_callback(entry.get(key)) for key in ("function", "eval_points", "solver")):
        return frozen
    solver = entry["solver"]
    if has_callback(entry.get("function")) or has_callback(entry.get("eval_points")):
        frozen["function"] = {
            "points": built_model.sample_points(handle, 0),
            "targets": built_model.compute_targets(handle, 0),
        }
        frozen.pop("eval_points", None)
        frozen.pop("scale_eval_points", None)
    # Geometric does not support a function given as a table.
    if has_callback(solver) or solver["type"] == "Geometric":
        frozen["solver"] = make_no_solver_entry(solver, built_model.solve_decoders(handle, 0))
    return frozen


def make_no_solver_entry(solver: Any, decoders: Array) -> dict[str, Any]:
    if isinstance(solver, dict):
        weights, compositional = solver["weights"], solver["type"] == "Geometric"
    else:
        weights, compositional = solver.weights, solver.compositional
    if weights and not compositional:
        message = (
            "a model file cannot represent a non-compositional Python solver with weights=True; "
            "connect the neurons directly, with the solved weights as the transform"
        )
        raise add_error_code("unsupported", BuildError(message))
    return {"type": "NoSolver", "values": decoders.T, "weights": weights}


class QuotingDumper(yaml.SafeDumper):
    """Quotes all strings except dotted names, since the reader rejects `f(x` in a flow mapping."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        is_name = all(part.isidentifier() for part in text.split("."))
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=None if is_name else '"')


QuotingDumper.add_representer(str, QuotingDumper.represent_text)


class DocumentWriter:
    """Converts a description to YAML data, and collects the larger arrays in `arrays`."""

    def __init__(self, array_file: str) -> None:
        self._array_file = array_file
        self._keys: dict[tuple[tuple[int, ...], bytes], str] = {}
        self.arrays: dict[str, Array] = {}

    def make_document(self, description: ModelDescription, time: float) -> dict[str, Any]:
        root: dict[str, Any] = {"seed": description.seed, "dt": description.dt, "time": time}
        networks: dict[tuple[str, ...], dict[str, Any]] = {(): root}
        for item in description.items.values():
            endpoints = {
                key: endpoint.format_relative_to(item.network_path)
                for key, endpoint in item.endpoints.items()
            }
            entry = endpoints | self._to_yaml_data(item.entry, "/".join((item.section, *item.path)))
            parent = networks[item.network_path]
            if item.section == "connections":
                parent.setdefault("connections", []).append({"name": item.name} | entry)
            else:
                parent.setdefault(item.section, {})[item.name] = entry
            if item.section == "networks":
                networks[item.path] = entry
        return root

    def _to_yaml_data(self, value: Any, array_key: str) -> Any:
        if isinstance(value, dict):
            return {
                key: self._to_yaml_data(item, f"{array_key}/{key}") for key, item in value.items()
            }
        if isinstance(value, list):
            return [
                self._to_yaml_data(item, f"{array_key}/{index}") for index, item in enumerate(value)
            ]
        if not isinstance(value, np.ndarray):
            return value
        if value.ndim <= 2 and 0 < value.size <= MAX_INLINE_VALUES:
            return value.tolist()
        key = self._keys.setdefault((value.shape, value.tobytes()), array_key)
        self.arrays[key] = value
        return {"file": self._array_file, "key": key}
