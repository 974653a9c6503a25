"""Writes nengo_errors.npz: Nengo's decoding errors with its defaults, for seeds 0 to 49.

Needs nengo 4.1. For each dimension D, D/points holds test points in the unit ball, and D/errors a
row for each seed: the RMS error at those points of decoding x, and of decoding x**2.
"""

from pathlib import Path
from typing import Any

import nengo
import numpy as np
from nengo.utils.ensemble import tuning_curves
from numpy.typing import NDArray

NEURONS_PER_DIMENSION = 50
N_POINTS = 400
N_SEEDS = 50


def sample_ball_points(dimensions: int) -> NDArray[np.float64]:
    rng = np.random.default_rng(dimensions)
    directions = rng.normal(size=(N_POINTS, dimensions))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return directions * rng.uniform(size=(N_POINTS, 1)) ** (1 / dimensions)


def compute_errors(points: NDArray[np.float64], seed: int) -> list[float]:
    dimensions = points.shape[1]
    with nengo.Network(seed=seed) as network:
        ensemble = nengo.Ensemble(NEURONS_PER_DIMENSION * dimensions, dimensions)
        sink = nengo.Node(size_in=dimensions)
        identity = nengo.Connection(ensemble, sink)
        squared = nengo.Connection(ensemble, sink, function=np.square)
    with nengo.Simulator(network, progress_bar=False) as simulator:
        _, rates = tuning_curves(ensemble, simulator, points)
        return [
            float(np.sqrt(np.mean((rates @ simulator.data[connection].weights.T - expected) ** 2)))
            for connection, expected in ((identity, points), (squared, points**2))
        ]


def main() -> None:
    nengo.rc["decoder_cache"]["enabled"] = "False"
    arrays: dict[str, Any] = {}
    for dimensions in (1, 2, 8):
        points = sample_ball_points(dimensions)
        arrays[f"{dimensions}/points"] = points
        arrays[f"{dimensions}/errors"] = [compute_errors(points, seed) for seed in range(N_SEEDS)]
    np.savez_compressed(Path(__file__).with_name("nengo_errors.npz"), **arrays)


if __name__ == "__main__":
    main()
