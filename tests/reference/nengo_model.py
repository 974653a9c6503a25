"""Makes a Nengo network from a model file, through Nengo's public API.

It covers the part of the format that maps directly onto Nengo, and validates nothing.
"""

import itertools
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import nengo
import numpy as np
import yaml

from tests.reference.values import Scope, is_function

Entry = dict[str, Any]


def expand_repeat(name: str, entry: Entry, scope: Scope) -> Iterator[tuple[str, Scope]]:
    """Yield a name and a scope for each object that the `repeat` key of `entry` generates."""
    counts = scope.evaluate_arguments(entry.get("repeat", {}))
    for indices in itertools.product(*(range(count) for count in counts.values())):
        inner_scope = scope.with_names(dict(zip(counts, indices, strict=True)))
        yield inner_scope.substitute_braces(name), inner_scope


def iterate_entries(
    document: Entry, section: str, scope: Scope
) -> Iterator[tuple[str, Entry, Scope]]:
    entries = document.get(section, {})
    pairs = (
        entries.items() if isinstance(entries, dict) else ((e.get("name", ""), e) for e in entries)
    )
    for template, raw in pairs:
        entry = raw if isinstance(raw, dict) else {"target": raw}
        for name, inner_scope in expand_repeat(template, entry, scope):
            yield name, entry, inner_scope


def make_node(entry: Entry, scope: Scope) -> Any:
    arguments = scope.evaluate_arguments(entry, "repeat", "output")
    output = entry.get("output")
    if not is_function(output):
        return nengo.Node(scope.evaluate_value(output), **arguments)
    example_arguments = {"x": np.zeros(arguments["size_in"])} if "size_in" in arguments else {}
    return nengo.Node(scope.make_function(output, t=0.0, **example_arguments), **arguments)


def make_connection(entry: Entry, scope: Scope, objects: Mapping[str, Any]) -> Any:
    pre, post = (find_endpoint(entry[key], scope, objects) for key in ("pre", "post"))
    arguments = scope.evaluate_arguments(entry, "repeat", "name", "pre", "post", "function")
    match entry.get("function"):
        case {"points": points, "targets": targets}:
            arguments |= {
                "eval_points": scope.evaluate_value(points),
                "scale_eval_points": False,
                "function": scope.evaluate_value(targets),
            }
        case str() | list() as expression:
            arguments["function"] = scope.make_function(expression, x=np.zeros(pre.size_out))
    return nengo.Connection(pre, post, **arguments)


def find_endpoint(text: str, scope: Scope, objects: Mapping[str, Any]) -> Any:
    return scope.with_names(objects).evaluate(scope.substitute_braces(text))


def make_simulator(network: Any, dt: float = 0.001) -> Any:
    """Return a nengo.Simulator with default settings, but with the decoder cache disabled."""
    nengo.rc["decoder_cache"]["enabled"] = "False"
    return nengo.Simulator(network, dt=dt, optimize=True, progress_bar=False)


class NengoModel:
    def __init__(self, file: Path, assignments: Mapping[str, str] | None = None) -> None:
        """`assignments` override the file's params, as `--set` does."""
        self.document: Entry = yaml.safe_load(file.read_text())
        scope = Scope(file.parent, {})
        for name, raw in {**self.document.get("params", {}), **(assignments or {})}.items():
            scope = scope.with_names({name: scope.evaluate_value(raw)})
        self.dt: float = scope.evaluate_value(self.document.get("dt", 0.001))
        self.time: float = scope.evaluate_value(self.document.get("time", 1.0))
        self.probes: dict[str, Any] = {}
        # Maps each path to the ensemble and its entry in `document`. Excludes library networks.
        self.ensembles: dict[str, tuple[Any, Entry]] = {}
        self.network = nengo.Network(seed=scope.evaluate_value(self.document.get("seed", 0)))
        self._add_objects(self.network, self.document, scope, prefix="")

    def make_simulator(self) -> Any:
        return make_simulator(self.network, self.dt)

    def _add_objects(
        self, network: Any, document: Entry, outer_scope: Scope, prefix: str
    ) -> dict[str, Any]:
        """Add the document's objects to the network, and return them by name."""
        for kind, defaults in document.get("defaults", {}).items():
            network.config[getattr(nengo, kind.capitalize())].update(
                outer_scope.evaluate_arguments(defaults)
            )
        objects: dict[str, Any] = {}
        with network:
            for name, entry, scope in iterate_entries(document, "nodes", outer_scope):
                objects[name] = make_node(entry, scope)
            for name, entry, scope in iterate_entries(document, "ensembles", outer_scope):
                objects[name] = nengo.Ensemble(**scope.evaluate_arguments(entry, "repeat"))
                self.ensembles[prefix + name] = objects[name], entry
            for name, entry, scope in iterate_entries(document, "networks", outer_scope):
                objects[name] = self._make_network(entry, scope, f"{prefix}{name}.")
            for name, entry, scope in iterate_entries(document, "connections", outer_scope):
                objects[name] = make_connection(entry, scope, objects)
            for name, entry, scope in iterate_entries(document, "probes", outer_scope):
                target = find_endpoint(entry["target"], scope, objects)
                arguments = scope.evaluate_arguments(entry, "repeat", "target")
                self.probes[prefix + name] = nengo.Probe(target, **arguments)
        return objects

    def _make_network(self, entry: Entry, scope: Scope, prefix: str) -> Any:
        if "file" in entry:
            raise NotImplementedError("a network from another file")
        if "type" in entry:
            return scope.evaluate_value({key: raw for key, raw in entry.items() if key != "repeat"})
        return SimpleNamespace(**self._add_objects(nengo.Network(), entry, scope, prefix))
