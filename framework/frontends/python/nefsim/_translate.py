"""Translates a Nengo network to a ModelDescription, through Nengo's public API."""

import itertools
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

import nengo
import numpy as np
from nengo.exceptions import BuildError, NengoWarning

from nefsim._callbacks import ProcessCallback, to_array
from nefsim._description import (
    EndpointDescription,
    ModelDescription,
    ObjectDescription,
    ObjectPath,
    Section,
)
from nefsim._errors import add_error_code
from nefsim._support import UnsupportedError, check_builder
from nefsim._values import ValueTranslator

Entry = dict[str, Any]

# These names have a special meaning in an endpoint or as keys of a run's output.
RESERVED_NAMES = ("t", "neurons", "learning_rule", "none", "None", "null", "Null", "NULL")


def draw_random_seed() -> int:
    """Draw from NumPy's global generator, so that `np.random.seed` makes a model reproducible."""
    return int(np.random.randint(np.iinfo(np.int32).max))


def describe_network(network: Any, dt: float) -> ModelDescription:
    """Translate `network`. Raise a BuildError that names any object the library cannot run."""
    seed = draw_random_seed() if network.seed is None else int(network.seed)
    translator = NetworkTranslator(ModelDescription(seed, dt))
    translator.add_objects(network, ())
    translator.add_consumers()
    return translator.description


def has_neurons(obj: Any) -> bool:
    return isinstance(obj, nengo.Ensemble) and not isinstance(obj.neuron_type, nengo.Direct)


def has_weights(connection: Any) -> bool:
    has_transform = not isinstance(connection.transform, nengo.transforms.NoTransform)
    return has_transform or has_neurons(connection.pre_obj)


def get_learning_rules(connection: Any) -> list[Any]:
    rules = connection.learning_rule
    if isinstance(rules, dict):
        return list(rules.values())
    return list(rules) if isinstance(rules, list | tuple) else [] if rules is None else [rules]


def resolve_indices(key: Any, size: int) -> range | list[int] | None:
    """Return the indices that the slice, list or mask `key` selects, or None for all in order."""
    if key is None:
        return None
    if not isinstance(key, slice):
        return [int(index) for index in np.arange(size)[key].flat]
    indices = range(size)[key]
    return None if indices == range(size) else indices if indices.step == 1 else list(indices)


def get_common_prefix(first: ObjectPath, second: ObjectPath) -> ObjectPath:
    if first == second[: len(first)]:
        return first
    pairs = zip(first, second, strict=False)
    return tuple(name for name, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))


def warn_about_unused_tuning(ensemble: Any) -> None:
    defaults = nengo.Ensemble.max_rates.default, nengo.Ensemble.intercepts.default
    values = ensemble.max_rates, ensemble.intercepts
    if any(isinstance(value, np.ndarray) for value in values) or values != defaults:
        message = f"{ensemble} has a gain and a bias, so its max_rates and intercepts are not used"
        warnings.warn(NengoWarning(message), stacklevel=1)


def has_unused_point_count(ensemble: Any) -> bool:
    """Return whether `n_eval_points` differs from `len(eval_points)`. The library rejects that."""
    points = ensemble.eval_points
    return isinstance(points, np.ndarray) and ensemble.n_eval_points not in (None, len(points))


class NetworkTranslator:
    def __init__(self, description: ModelDescription) -> None:
        self.description = description
        self._items = description.items
        self._values = ValueTranslator()
        self._owner_paths: dict[Any, ObjectPath] = {}  # Of connections and probes.
        self._used_names: set[tuple[ObjectPath, bool, str]] = set()
        self._name_counts: Counter[tuple[ObjectPath, str]] = Counter()

    def add_objects(self, network: Any, path: ObjectPath) -> None:
        consumers = [*network.connections, *network.probes]
        for obj in (network, *network.nodes, *network.ensembles, *consumers):
            try:
                check_builder(obj)
            except UnsupportedError as error:
                raise error.to_build_error(obj) from None
        for node in network.nodes:
            if node.size_out > 0 or not isinstance(node.output, np.ndarray | None):
                self._add_object("nodes", node, path, self._translate_node)
        for ensemble in network.ensembles:
            self._add_object("ensembles", ensemble, path, self._translate_ensemble)
        for subnetwork in network.networks:
            self.add_objects(
                subnetwork, self._add_object("networks", subnetwork, path, lambda _: {}).path
            )
        self._owner_paths.update(dict.fromkeys(consumers, path))

    def add_consumers(self) -> None:
        for consumer in self._owner_paths:
            if consumer not in self._items:
                self._add_consumer(consumer)

    def _add_consumer(self, consumer: Any) -> None:
        """Add a connection or probe to the innermost enclosing network that has its endpoints."""
        is_probe = isinstance(consumer, nengo.Probe)
        if is_probe:
            size = consumer.obj.size_in if consumer.attr == "input" else consumer.obj.size_out
            endpoints = {
                "target": self._translate_endpoint(consumer, consumer.obj, consumer.slice, size)
            }
        else:
            pre, post = consumer.pre_obj, consumer.post_obj
            endpoints = {
                "pre": self._translate_endpoint(consumer, pre, consumer.pre_slice, pre.size_out),
                "post": self._translate_endpoint(consumer, post, consumer.post_slice, post.size_in),
            }
        source = endpoints["target" if is_probe else "pre"].item.entry.get("output")
        if isinstance(source, ProcessCallback):
            source.has_consumer = True
        path = self._owner_paths[consumer]
        for endpoint in endpoints.values():
            path = get_common_prefix(path, endpoint.item.network_path)
        if is_probe:
            item = self._add_object("probes", consumer, path, self._translate_probe)
        else:
            item = self._add_object("connections", consumer, path, self._translate_connection)
        item.endpoints = endpoints

    def _translate_endpoint(
        self, consumer: Any, obj: Any, key: Any, size: int
    ) -> EndpointDescription:
        is_neurons = isinstance(obj, nengo.ensemble.Neurons)
        is_rule = isinstance(obj, nengo.connection.LearningRule)
        owner = obj.ensemble if is_neurons else obj.connection if is_rule else obj
        if owner not in self._items:
            if owner not in self._owner_paths:
                message = f"{consumer}: {obj} is not in the model; add the object to the network"
                raise add_error_code("unknown_name", BuildError(message))
            self._add_consumer(owner)
        rule_index = None
        if is_rule:
            rule_index = next(
                (i for i, rule in enumerate(get_learning_rules(owner)) if rule == obj), None
            )
            if rule_index is None:
                message = f"{consumer}: {obj} is no longer a learning rule of {owner}"
                raise add_error_code("unknown_name", BuildError(message))
        return EndpointDescription(
            self._items[owner], is_neurons, rule_index, resolve_indices(key, size)
        )

    def _add_object(
        self, section: Section, obj: Any, path: ObjectPath, make_entry: Any
    ) -> ObjectDescription:
        try:
            entry = make_entry(obj)
        except UnsupportedError as error:
            raise error.to_build_error(obj) from None
        if obj.seed is not None:
            entry["seed"] = int(obj.seed)
        name = self._make_unique_name(section, obj.label, path)
        if obj.label and obj.label != name:
            entry["label"] = "".join(c if c.isprintable() else " " for c in obj.label)
        self._items[obj] = ObjectDescription(section, path, name, entry)
        return self._items[obj]

    def _make_unique_name(self, section: Section, label: str | None, path: ObjectPath) -> str:
        """Return a unique identifier from `label`, or else `section`, numbered if necessary."""
        stem = re.sub(r"\W+", "_", label or "").strip("_")
        is_valid_name = stem.isidentifier() and stem not in RESERVED_NAMES
        if not is_valid_name:
            stem = f"{section[:-1]}_{stem}" if stem else section[:-1]
        name = next(
            name
            for name in self._generate_names(path, stem, numbered=not label)
            if (path, section == "probes", name) not in self._used_names
        )
        self._used_names.add((path, section == "probes", name))
        return name

    def _generate_names(self, path: ObjectPath, stem: str, *, numbered: bool) -> Iterator[str]:
        if not numbered:
            yield stem
        while True:
            self._name_counts[path, stem] += 1
            count = self._name_counts[path, stem]
            yield f"{stem}{count - 1}" if numbered else f"{stem}_{count + 1}"

    def _translate_node(self, node: Any) -> Entry:
        output, size_in, size_out = node.output, int(node.size_in), int(node.size_out)
        if output is None:
            return {"size_in": size_in}
        if isinstance(output, nengo.Process):
            output = self._values.translate_process(output, takes_input=size_in > 0)
            if isinstance(output, ProcessCallback):
                output.has_consumer = False
        elif callable(output):
            output = self._values.translate_node_function(output, size_in, size_out)
        elif isinstance(output, np.ndarray):
            return {"output": to_array(output)}
        else:
            raise UnsupportedError(
                f"Invalid node output type {type(output).__name__}", "invalid_type"
            )
        return {"output": output, "size_in": size_in, "size_out": size_out}

    def _translate_ensemble(self, ensemble: Any) -> Entry:
        translate_values = self._values.translate_values
        entry = {
            "n_neurons": int(ensemble.n_neurons),
            "dimensions": int(ensemble.dimensions),
            "radius": float(ensemble.radius),
            "neuron_type": self._values.translate_plugin(ensemble.neuron_type),
            "encoders": translate_values(ensemble.encoders),
            "normalize_encoders": bool(ensemble.normalize_encoders),
            "eval_points": translate_values(ensemble.eval_points),
        }
        tuning = {"gain": ensemble.gain, "bias": ensemble.bias}
        if all(value is None for value in tuning.values()):
            tuning = {"max_rates": ensemble.max_rates, "intercepts": ensemble.intercepts}
        else:
            warn_about_unused_tuning(ensemble)
        entry |= {
            key: translate_values(v, scalar=True) for key, v in tuning.items() if v is not None
        }
        if (count := ensemble.n_eval_points) is not None:
            if has_unused_point_count(ensemble):
                message = f"{ensemble} has explicit eval_points, so n_eval_points is not used"
                warnings.warn(message, stacklevel=1)
            else:
                entry["n_eval_points"] = int(count)
        if ensemble.noise is not None:
            entry["noise"] = self._values.translate_process(ensemble.noise)
        return entry

    def _translate_connection(self, connection: Any) -> Entry:
        entry: Entry = {"synapse": self._values.translate_plugin(connection.synapse)}
        function = connection.function
        if has_neurons(connection.pre_obj):
            entry |= self._translate_decoding(connection)
        if callable(function):
            entry["function"] = self._values.translate_connection_function(
                function, int(connection.size_mid)
            )
        elif function is not None and "function" not in entry:
            raise UnsupportedError("a function given as points can only be decoded from neurons")
        if (transform := self._values.translate_transform(connection.transform)) is not None:
            entry["transform"] = transform
        if connection.learning_rule_type is not None:
            rules = get_learning_rules(connection)
            for rule in rules:
                check_builder(rule)
            rule_types = [rule.learning_rule_type for rule in rules]
            entry["learning_rule_type"] = [
                self._values.translate_plugin(rule) for rule in rule_types
            ]
        return entry

    def _translate_decoding(self, connection: Any) -> Entry:
        solver, points = connection.solver, connection.eval_points
        weights = bool(solver.weights) and has_neurons(connection.post_obj)
        entry = {
            "solver": self._values.translate_solver(solver, weights=weights, seed=connection.seed)
        }
        if isinstance(connection.function, np.ndarray):
            scale = connection.pre_obj.radius if connection.scale_eval_points else 1
            table = {"points": to_array(points * scale), "targets": to_array(connection.function)}
            entry["function"] = table
        elif points is not None:
            pre = connection.pre_obj
            if isinstance(points, nengo.dists.Distribution) and has_unused_point_count(pre):
                # `n_eval_points` applies to this distribution, but is not passed to the library.
                seed = self.description.seed if connection.seed is None else connection.seed
                rng = np.random.RandomState(seed)
                points = points.sample(pre.n_eval_points, pre.dimensions, rng=rng)
            entry["eval_points"] = self._values.translate_values(points)
            entry["scale_eval_points"] = bool(connection.scale_eval_points)
        return entry

    def _translate_probe(self, probe: Any) -> Entry:
        target = probe.obj
        if probe.attr == "weights" and not has_weights(target):
            raise UnsupportedError(
                "a connection without a transform has no weights: cannot be probed"
            )
        entry = {"attr": probe.attr, "synapse": self._values.translate_plugin(probe.synapse)}
        if probe.sample_every is not None:
            entry["sample_every"] = float(probe.sample_every)
        if probe.attr == "decoded_output" and has_neurons(target):
            entry["solver"] = self._values.translate_solver(
                probe.solver, weights=False, seed=probe.seed
            )
        return entry
