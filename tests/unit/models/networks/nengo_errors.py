"""Measures Nengo's error on each model in cases/, and writes it to nengo_errors.txt.

Run from the project root: python -m tests.unit.models.networks.nengo_errors

A model's error is the RMS of its probe `error` over the second half of the run. Each line gives a
model, then the mean of that over seeds 0 to 19, then the standard error of the mean.
"""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import nengo
import numpy as np
from scipy.signal import cont2discrete  # type: ignore[import-untyped]

from tests.reference.nengo_model import Entry, NengoModel
from tests.reference.values import Scope

SEEDS = range(20)
DT = 0.001


def make_recurrent_network(tau: float, n_neurons: int, feedback: Any, input_gain: float) -> Any:
    """Nengo 4.1 has no Integrator or Oscillator, so this builds either from an ensemble."""
    state = nengo.Ensemble(n_neurons, len(feedback))
    port = nengo.Node(size_in=len(feedback))
    nengo.Connection(port, state, transform=input_gain, synapse=None)
    nengo.Connection(state, state, transform=feedback, synapse=tau)
    return SimpleNamespace(input=port, output=state)


def make_linear_system(n_neurons: int, a: Any, b: Any, c: Any, tau: float = 0.1) -> Any:
    step_a, step_b, *_ = cont2discrete((a, b, c, 0), DT)
    decay = np.exp(-DT / tau)
    state = nengo.networks.EnsembleArray(n_neurons, len(a))
    ports = SimpleNamespace(input=nengo.Node(size_in=b.shape[1]), output=nengo.Node(size_in=len(c)))
    feedback = (step_a - decay * np.eye(len(a))) / (1 - decay)
    nengo.Connection(state.output, state.input, transform=feedback, synapse=tau)
    nengo.Connection(ports.input, state.input, transform=step_b / (1 - decay), synapse=tau)
    nengo.Connection(state.output, ports.output, transform=c, synapse=None)
    return ports


def make_legendre_memory(n_neurons: int, order: int, theta: float) -> Any:
    i, j = np.indices((order, order))
    scale = (2 * i + 1) / theta
    a = scale * np.where(i < j, -1, (-1.0) ** (i - j + 1))
    return make_linear_system(n_neurons, a, (scale * (-1.0) ** i)[:, :1], np.ones((1, order)))


def make_associative_memory(arguments: dict[str, Any]) -> Any:
    wta, thresholded = arguments.pop("wta", False), arguments.pop("threshold_outputs", False)
    default_output = arguments.pop("default_output_vector", None)
    memory = nengo.networks.AssociativeMemory(**arguments)
    if wta:
        memory.add_wta_network()
    if default_output is not None:
        memory.add_default_output_vector(default_output, n_neurons=arguments["n_neurons"])
    if thresholded:
        memory.add_threshold_to_outputs(n_neurons=arguments["n_neurons"])
    return memory


class LibraryModel(NengoModel):
    """Adds the networks that Nengo lacks, and the keys that Nengo sets through method calls."""

    def _make_network(self, entry: Entry, scope: Scope, prefix: str) -> Any:
        arguments = scope.evaluate_arguments(entry, "type", "outputs")
        match entry["type"]:
            case "EnsembleArray":
                network = nengo.networks.EnsembleArray(**arguments)
                for name, text in entry["outputs"].items():
                    example = np.zeros(network.dimensions_per_ensemble)
                    network.add_output(name, scope.make_function(text, x=example))
            case "Integrator":
                tau = arguments["recurrent_tau"]
                network = make_recurrent_network(
                    tau, arguments["n_neurons"], np.eye(arguments["dimensions"]), tau
                )
            case "Oscillator":
                tau = arguments["recurrent_tau"]
                rotation = arguments["frequency"] * tau
                network = make_recurrent_network(
                    tau, arguments["n_neurons"], [[1, -rotation], [rotation, 1]], 1
                )
            case "LinearSystem":
                network = make_linear_system(
                    arguments["n_neurons"], arguments["A"], arguments["B"], arguments["C"]
                )
            case "LegendreMemory":
                network = make_legendre_memory(**arguments)
            case "AssociativeMemory":
                network = make_associative_memory(arguments)
            case _:
                network = super()._make_network(entry, scope, prefix)
        return network


def measure_error(file: Path, seed: int) -> float:
    model = LibraryModel(file)
    model.network.seed = seed
    with model.make_simulator() as simulator:
        simulator.run(model.time)
    samples = simulator.data[model.probes["error"]]
    return float(np.sqrt(np.mean(samples[len(samples) // 2 :] ** 2)))


def main() -> None:
    directory = Path(__file__).parent
    lines = []
    for file in sorted(directory.glob("cases/*.yaml")):
        errors = [measure_error(file, seed) for seed in SEEDS]
        standard_error = np.std(errors, ddof=1) / np.sqrt(len(errors))
        lines.append(f"{file.stem} {np.mean(errors):.6g} {standard_error:.6g}\n")
    (directory / "nengo_errors.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
