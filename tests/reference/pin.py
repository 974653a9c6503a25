"""Pin model files, so that nefsim and Nengo can be compared sample by sample.

For NAME.yaml, this writes three files to the sibling directory NAME. model.yaml and arrays.npz
specify every ensemble parameter that Nengo sampled, and expected.npz holds Nengo's probe data for
that model. The model must have no other randomness, and its ensembles must not use `repeat`.
"""

import argparse
from pathlib import Path
from typing import Any

import nengo
import numpy as np
import yaml

from tests.reference.nengo_model import Entry, NengoModel

Arrays = dict[str, Any]


def get_sampled_parameters(ensemble: Any, built: Any) -> Arrays:
    tuning = ("intercepts", "max_rates") if ensemble.gain is None else ("gain", "bias")
    return {
        "encoders": built.encoders,
        "eval_points": built.eval_points / ensemble.radius,
        **{name: getattr(built, name) for name in tuning},
    }


def sample_initial_state(ensemble: Any, rng: np.random.RandomState) -> Arrays:
    initial_values = dict(ensemble.neuron_type.initial_state or {})
    if "voltage" in ensemble.neuron_type.state:
        initial_values.setdefault("voltage", nengo.dists.Uniform(0, 1))
    return {
        name: nengo.dists.get_samples(initial_value, ensemble.n_neurons, rng=rng)
        for name, initial_value in initial_values.items()
    }


def pin_sampled_parameters(model: NengoModel) -> Arrays:
    """Replace sampled parameters in `model.document` with keys of arrays.npz; return its arrays."""
    stored_arrays: Arrays = {}

    def store_arrays(path: str, arrays: Arrays) -> Entry:
        stored_arrays.update({f"{path}.{name}": array for name, array in arrays.items()})
        return {name: {"file": "arrays.npz", "key": f"{path}.{name}"} for name in arrays}

    rng = np.random.RandomState(model.network.seed)
    with model.make_simulator() as simulator:
        for path, (ensemble, entry) in model.ensembles.items():
            if isinstance(ensemble.neuron_type, nengo.Direct):
                continue
            entry.pop("n_eval_points", None)
            entry.update(
                store_arrays(path, get_sampled_parameters(ensemble, simulator.data[ensemble]))
            )
            if initial_values := sample_initial_state(ensemble, rng):
                neuron_type = entry.get("neuron_type", type(ensemble.neuron_type).__name__)
                type_entry = {"type": neuron_type} if isinstance(neuron_type, str) else neuron_type
                entry["neuron_type"] = type_entry | {
                    "initial_state": store_arrays(path, initial_values)
                }
    return stored_arrays


def compute_probe_arrays(model: NengoModel) -> Arrays:
    """Run the model, and return what `nefsim run --out FILE.npz` should write."""
    with model.make_simulator() as simulator:
        simulator.run(model.time)
    arrays = {"t": simulator.trange()}
    for name, probe in model.probes.items():
        arrays[name] = simulator.data[probe]
        if probe.sample_every is not None:
            arrays[f"{name}.t"] = simulator.trange(sample_every=probe.sample_every)
    return arrays


def pin_model(source: Path) -> None:
    output_directory = source.with_suffix("")
    output_directory.mkdir(exist_ok=True)
    model = NengoModel(source)
    if arrays := pin_sampled_parameters(model):
        np.savez_compressed(output_directory / "arrays.npz", **arrays)
    text = yaml.safe_dump(model.document, sort_keys=False, default_flow_style=None, width=100)
    (output_directory / "model.yaml").write_text(f"# Pinned from ../{source.name}.\n{text}")
    np.savez_compressed(
        output_directory / "expected.npz",
        **compute_probe_arrays(NengoModel(output_directory / "model.yaml")),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, metavar="NAME.yaml")
    for source in parser.parse_args().models:
        print(source)
        pin_model(source)


if __name__ == "__main__":
    main()
