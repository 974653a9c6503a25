"""Writes nengo_decoders.npz: the solution of each Nengo solver for a few small, fixed problems.

Needs nengo 4.1 and scikit-learn. Arrays are keyed CASE/NAME, with decoders under CASE/SOLVER and
full weights under CASE/SOLVER/weights.
"""

from pathlib import Path
from typing import Any

import nengo
import numpy as np
from nengo import solvers
from numpy.typing import NDArray

Arrays = dict[str, NDArray[np.float64]]

RADIUS = 1.5
SOLVERS: dict[str, tuple[Any, dict[str, Any]]] = {
    "LstsqL2": (solvers.LstsqL2, {}),
    "LstsqL2_light": (solvers.LstsqL2, {"reg": 0.003}),
    "LstsqL2nz": (solvers.LstsqL2nz, {}),
    "Lstsq": (solvers.Lstsq, {}),
    "Lstsq_fine": (solvers.Lstsq, {"rcond": 2e-4}),
    "Lstsq_finest": (solvers.Lstsq, {"rcond": 1e-5}),
    "LstsqL1": (solvers.LstsqL1, {"l1": 1e-3, "l2": 1e-3, "max_iter": 100_000}),
    "LstsqDrop": (solvers.LstsqDrop, {}),
    "Nnls": (solvers.Nnls, {}),
    "NnlsL2": (solvers.NnlsL2, {}),
    "NnlsL2nz": (solvers.NnlsL2nz, {}),
}
# Each case's neuron type, neuron count and point count.
CASES: dict[str, tuple[Any, int, int]] = {
    "lif": (nengo.LIFRate(), 30, 150),
    "few_points": (nengo.LIFRate(), 33, 20),
    "tanh": (nengo.Tanh(), 21, 70),
}


def make_problem(rng: np.random.Generator, n_neurons: int, n_points: int) -> Arrays:
    encoders = rng.normal(size=(n_neurons, 2))
    points = rng.uniform(-1, 1, size=(n_points, 2))
    bias = rng.uniform(-2, 4, size=n_neurons)
    bias[3] = -50  # A neuron whose input current is always negative.
    return {
        "encoders": encoders / np.linalg.norm(encoders, axis=1, keepdims=True),
        "gain": rng.uniform(2, 8, size=n_neurons),
        "bias": bias,
        "points": points,
        "targets": np.stack([points[:, 0] * points[:, 1], np.exp(points[:, 0])], axis=1),
        "transform": rng.normal(size=(2, 2)),
        "post_encoders": rng.normal(size=(5, 3)),
        "post_gain": rng.uniform(1, 3, size=5),
    }


def solve_problem(problem: Arrays, neuron_type: Any, solver: Any) -> NDArray[np.float64]:
    with nengo.Network(seed=0) as network:
        pre = nengo.Ensemble(
            len(problem["gain"]),
            2,
            radius=RADIUS,
            neuron_type=neuron_type,
            encoders=problem["encoders"],
            gain=problem["gain"],
            bias=problem["bias"],
        )
        post = nengo.Ensemble(
            5,
            3,
            radius=2,
            encoders=problem["post_encoders"],
            gain=problem["post_gain"],
            bias=[0] * 5,
        )
        connection = nengo.Connection(
            pre,
            post[1:],
            function=problem["targets"],
            eval_points=problem["points"],
            scale_eval_points=False,
            transform=problem["transform"] if solver.weights else 1,
            solver=solver,
        )
    with nengo.Simulator(network, progress_bar=False) as simulator:
        return np.array(simulator.data[connection].weights, dtype=np.float64)


def main() -> None:
    nengo.rc["decoder_cache"]["enabled"] = "False"
    rng = np.random.default_rng(1)
    arrays: dict[str, Any] = {}
    for case, (neuron_type, n_neurons, n_points) in CASES.items():
        problem = make_problem(rng, n_neurons, n_points)
        arrays |= {f"{case}/{name}": values for name, values in problem.items()}
        for name, (solver_type, options) in SOLVERS.items():
            arrays[f"{case}/{name}"] = solve_problem(problem, neuron_type, solver_type(**options))
            if case == "lif":
                solver = solver_type(weights=True, **options)
                arrays[f"{case}/{name}/weights"] = solve_problem(problem, neuron_type, solver)
    np.savez_compressed(Path(__file__).with_name("nengo_decoders.npz"), **arrays)


if __name__ == "__main__":
    main()
