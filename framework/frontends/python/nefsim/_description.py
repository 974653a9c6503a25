"""An intermediate representation in model-file terms, which can be built or exported."""

from dataclasses import dataclass, field
from typing import Any, Literal

from nefsim import _core

Section = Literal["networks", "nodes", "ensembles", "connections", "probes"]
ObjectPath = tuple[str, ...]


@dataclass(eq=False, slots=True)
class ObjectDescription:
    """A model object. `entry` holds all of its model-file keys except the endpoints."""

    section: Section
    network_path: ObjectPath
    name: str
    entry: dict[str, Any]
    endpoints: dict[str, "EndpointDescription"] = field(default_factory=dict)

    @property
    def path(self) -> ObjectPath:
        return (*self.network_path, self.name)


@dataclass(frozen=True, slots=True)
class EndpointDescription:
    """An endpoint: an object, its neurons or one of its learning rules, or a slice of those."""

    item: ObjectDescription
    selects_neurons: bool = False
    rule_index: int | None = None
    indices: range | list[int] | None = None

    def format_relative_to(self, network_path: ObjectPath) -> str:
        text = ".".join(self.item.path[len(network_path) :])
        if self.selects_neurons:
            text += ".neurons"
        if self.rule_index is not None:
            text += f".learning_rule[{self.rule_index}]"
        if isinstance(self.indices, range):
            return f"{text}[{self.indices.start}:{self.indices.stop}]"
        return text if self.indices is None else f"{text}[{self.indices}]"


@dataclass
class ModelDescription:
    seed: int
    dt: float
    # Keyed by Nengo object, in dependency order.
    items: dict[Any, ObjectDescription] = field(default_factory=dict)


class CoreModel:
    """The C++ network of a description. Keeps alive the callbacks that the network borrows."""

    def __init__(self, description: ModelDescription) -> None:
        self.description = description
        self.network = _core.Network(description.seed, description.dt)
        self.handles: dict[ObjectDescription, _core.Endpoint] = {}
        networks: dict[ObjectPath, _core.Network] = {(): self.network}
        for item in description.items.values():
            if item.section == "networks":
                networks[item.path] = networks[item.network_path].add_network(item.name, item.entry)
            else:
                self.handles[item] = self._add_object(networks[item.network_path], item)

    def _add_object(self, network: _core.Network, item: ObjectDescription) -> _core.Endpoint:
        if item.section == "nodes":
            return network.add_node(item.name, item.entry)
        if item.section == "ensembles":
            return network.add_ensemble(item.name, item.entry)
        handles = {key: self._resolve_endpoint(value) for key, value in item.endpoints.items()}
        if item.section == "probes":
            return network.add_probe(item.name, handles["target"], item.entry)
        return network.add_connection(item.name, handles["pre"], handles["post"], item.entry)

    def _resolve_endpoint(self, endpoint: EndpointDescription) -> _core.Endpoint:
        handle = self.handles[endpoint.item]
        if endpoint.selects_neurons:
            handle = handle.select_neurons()
        if endpoint.rule_index is not None:
            handle = handle.select_learning_rule(endpoint.rule_index)
        if isinstance(endpoint.indices, range):
            return handle.select_range(endpoint.indices.start, endpoint.indices.stop)
        return handle if endpoint.indices is None else handle.select_indices(endpoint.indices)
