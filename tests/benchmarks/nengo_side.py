"""Measure one Nengo network in a separate process, and print the result as JSON."""

import argparse
import inspect
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nengo
import numpy as np

from tests.reference.nengo_model import NengoModel, make_simulator

# Spikes are subsampled so that the probes store about this many values at most.
MAX_RATE_SAMPLES = 2e7


def make_nefsim_factory(model: NengoModel) -> Callable[[], Any]:
    from nefsim import Simulator

    return lambda: Simulator(model.network, dt=model.dt, progress_bar=False)


def warm_up() -> None:
    """Trigger Nengo's lazy SciPy imports, so that they do not count as build time."""
    with nengo.Network() as network:
        nengo.Probe(nengo.Ensemble(10, 3), synapse=0.01)
    with make_simulator(network) as simulator:
        simulator.step()


def measure_times(model: NengoModel, seconds: float, build: Callable[[], Any]) -> dict[str, float]:
    """Time the build and the run. Unlike the command's, this build time excludes file parsing."""
    warm_up()
    start_time = time.perf_counter()
    with build() as simulator:
        build_end_time = time.perf_counter()
        simulator.run(seconds)
        run_end_time = time.perf_counter()
    return {
        "neurons": model.network.n_neurons,
        "steps": int(simulator.n_steps),
        "python_nodes": sum(inspect.isfunction(node.output) for node in model.network.all_nodes),
        "build_seconds": build_end_time - start_time,
        "run_seconds": run_end_time - build_end_time,
    }


def measure_mean_rate(model: NengoModel, seconds: float) -> dict[str, float]:
    sample_count = model.network.n_neurons * seconds / model.dt
    period = model.dt * np.ceil(sample_count / MAX_RATE_SAMPLES)
    with model.network:
        probes = [
            nengo.Probe(ensemble.neurons, sample_every=period, synapse=None)
            for ensemble in model.network.all_ensembles
            if not isinstance(ensemble.neuron_type, nengo.Direct)
        ]
    with model.make_simulator() as simulator:
        simulator.run(seconds)
    return {"mean_rate": float(np.hstack([simulator.data[p].mean(axis=0) for p in probes]).mean())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--time", type=float)
    parser.add_argument("--rate", action="store_true", help="the mean firing rate, not the times")
    parser.add_argument("--nefsim", action="store_true", help="under nefsim.Simulator")
    options = parser.parse_args()
    model = NengoModel(options.model, dict(text.split("=", 1) for text in options.set))
    seconds = options.time or model.time
    build = make_nefsim_factory(model) if options.nefsim else model.make_simulator
    print(
        json.dumps(
            measure_mean_rate(model, seconds)
            if options.rate
            else measure_times(model, seconds, build)
        )
    )


if __name__ == "__main__":
    main()
