"""The place-cell task in JAX: data, gradient and Adam in one jitted function, with scans."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

SIZE = 16
STEPS = 256

Tree = Any


def make_trials(key: Tree, batch_size: int) -> Tree:
    start_key, move_key = jax.random.split(key)
    self_acceleration = (0.1 * jax.random.normal(move_key, (STEPS, batch_size, 2))).at[0].set(0)

    def move_agent(state: Tree, acceleration: Tree) -> Tree:
        velocity = state[1] + acceleration
        unclamped = state[0] + velocity
        position = jnp.clip(unclamped, 0, SIZE - 1)
        wall_acceleration = jnp.where(position == unclamped, 0, -velocity)
        return (position, velocity + wall_acceleration), (position, wall_acceleration)

    start = jax.random.uniform(start_key, (batch_size, 2)) * (SIZE - 1)
    _, (positions, wall_acceleration) = jax.lax.scan(
        move_agent, (start, jnp.zeros((batch_size, 2))), self_acceleration
    )
    axis_activations = jnp.maximum(0, 1 - jnp.abs(positions[..., None] - jnp.arange(SIZE)))
    targets = axis_activations[..., 0, :, None] * axis_activations[..., 1, None, :]
    return jnp.concatenate([self_acceleration, wall_acceleration], -1), targets.reshape(
        STEPS, batch_size, -1
    )


def compute_loss(weights: Tree, inputs: Tree, targets: Tree) -> Tree:
    w_in, w_rec, w_out, bias, offset, out_bias = weights

    def step(hidden: Tree, drive: Tree) -> Tree:
        hidden = jax.nn.relu(drive + hidden @ w_rec)
        return hidden, hidden

    drives = inputs @ w_in + bias + offset
    _, hidden = jax.lax.scan(step, jnp.zeros_like(drives[0]), drives)
    return jnp.mean((jax.nn.leaky_relu(hidden @ w_out + out_bias, 0.01) - targets) ** 2)


def make_update(hidden_size: int, batch_size: int) -> Callable[[], float]:
    def apply_update(state: Tree) -> Tree:
        count, weights, first_moments, second_moments = state
        trials = make_trials(jax.random.fold_in(jax.random.key(0), count), batch_size)
        loss, gradients = jax.value_and_grad(compute_loss)(weights, *trials)
        first_moments = [0.9 * m + 0.1 * g for m, g in zip(first_moments, gradients, strict=True)]
        second_moments = [
            0.999 * v + 0.001 * g * g for v, g in zip(second_moments, gradients, strict=True)
        ]
        weights = [
            w - 1e-4 * m / (1 - 0.9**count) / (jnp.sqrt(v / (1 - 0.999**count)) + 1e-8)
            for w, m, v in zip(weights, first_moments, second_moments, strict=True)
        ]
        return (count + 1, weights, first_moments, second_moments), loss

    shapes = [
        (4, hidden_size),
        (hidden_size, hidden_size),
        (hidden_size, SIZE**2),
        (hidden_size,),
        (hidden_size,),
        (SIZE**2,),
    ]
    initial = [
        jax.random.uniform(jax.random.key(i), shape, minval=-1, maxval=1) / hidden_size**0.5
        for i, shape in enumerate(shapes, 1)
    ]
    state = (jnp.array(1), initial, *([jnp.zeros_like(w) for w in initial] for _ in range(2)))
    compiled = jax.jit(apply_update, donate_argnums=0)

    def update() -> float:
        nonlocal state
        state, loss = compiled(state)
        return float(loss)

    return update
