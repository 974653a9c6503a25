"""Stores ten Adam updates of a small place-cell network in PyTorch, in double precision.

Run from the project root, with tests/benchmarks/training-requirements.txt installed:
    PYTHONPATH=. python tests/unit/training/make_pytorch_reference.py
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from tests.benchmarks.place_cells_torch import make_learner, make_network, make_trials

torch.manual_seed(1)
torch.set_default_dtype(torch.float64)
inputs, targets = make_trials(batch_size=20, step_count=24, size=3)
rnn, readout = make_network(hidden_size=20, size=3)
parameters = {
    "input/weights": rnn.weight_ih_l0,
    "recurrent/weights": rnn.weight_hh_l0,
    "offset/weights": rnn.bias_ih_l0[:, None],
    "hidden/bias": rnn.bias_hh_l0,
    "readout/weights": readout.weight,
    "places/bias": readout.bias,
}


def copy_parameters(prefix: str) -> dict[str, Any]:
    return {f"{prefix}/{name}": value.detach().numpy().copy() for name, value in parameters.items()}


arrays = copy_parameters("before")
apply_update = make_learner(rnn, readout, 1e-2)
arrays["losses"] = [
    apply_update(inputs[:, i : i + 2], targets[:, i : i + 2]) for i in range(0, 20, 2)
]
arrays |= copy_parameters("after")
arrays["inputs"] = inputs.transpose(0, 1).contiguous().numpy()
arrays["targets"] = targets.transpose(0, 1).contiguous().numpy()
np.savez_compressed(Path(__file__).with_name("pytorch_reference.npz"), **arrays)
