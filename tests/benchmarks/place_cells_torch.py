"""The place-cell task as the notebook runs it: PyTorch, with the data made in a Python loop."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

SIZE = 16
STEPS = 256


def make_trials(
    batch_size: int, step_count: int = STEPS, size: int = SIZE
) -> tuple[Tensor, Tensor]:
    """Return inputs and targets, each of shape (step_count, batch_size, values)."""
    position = torch.rand(batch_size, 2) * (size - 1)
    velocity = torch.zeros(batch_size, 2)
    inputs, positions = [torch.zeros(batch_size, 4)], [position]
    for _ in range(step_count - 1):
        self_acceleration = 0.1 * torch.randn(batch_size, 2)
        velocity = velocity + self_acceleration
        unclamped = position + velocity
        position = unclamped.clamp(0, size - 1)
        wall_acceleration = -velocity * (position != unclamped)
        velocity = velocity + wall_acceleration
        inputs.append(torch.cat([self_acceleration, wall_acceleration], dim=1))
        positions.append(position)
    axis_activations = (1 - (torch.stack(positions)[..., None] - torch.arange(size)).abs()).clamp(
        min=0
    )
    targets = axis_activations[..., 0, :, None] * axis_activations[..., 1, None, :]
    return torch.stack(inputs), targets.flatten(2)


def make_network(hidden_size: int, size: int = SIZE) -> tuple[nn.RNN, nn.Linear]:
    return nn.RNN(4, hidden_size, nonlinearity="relu"), nn.Linear(hidden_size, size**2)


def make_learner(
    rnn: nn.RNN, readout: nn.Linear, learning_rate: float
) -> Callable[[Tensor, Tensor], float]:
    """Return a function that applies one Adam update, and returns the loss before the update."""
    optimizer = torch.optim.Adam([*rnn.parameters(), *readout.parameters()], lr=learning_rate)

    def apply_update(inputs: Tensor, targets: Tensor) -> float:
        outputs = nn.functional.leaky_relu(readout(rnn(inputs)[0]), 0.01)
        loss = nn.functional.mse_loss(outputs, targets)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return float(loss.item())

    return apply_update


def make_update(hidden_size: int, batch_size: int) -> Callable[[], float]:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    apply_update = make_learner(*make_network(hidden_size), 1e-4)
    return lambda: apply_update(*make_trials(batch_size))
