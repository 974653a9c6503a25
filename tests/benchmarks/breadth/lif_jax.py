"""The integrators of cases.yaml as a JAX user would write them: one jitted scan, in float32."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from tests.reference.nengo_model import NengoModel

DT, TAU_RC, TAU_REF = 0.001, 0.02, 0.002
FEEDBACK_DECAY, PROBE_DECAY = float(np.exp(-DT / 0.1)), float(np.exp(-DT / 0.01))


def step_lif(current: Any, voltage: Any, refractory: Any) -> tuple[Any, Any, Any]:
    refractory -= DT
    voltage -= (current - voltage) * jnp.expm1(-jnp.clip(DT - refractory, 0, DT) / TAU_RC)
    spiked = voltage > 1
    spike_time = DT + TAU_RC * jnp.log1p((1 - voltage) / (current - 1))
    return (
        spiked / DT,
        jnp.where(spiked, 0, jnp.maximum(voltage, 0)),
        jnp.where(spiked, TAU_REF + spike_time, refractory),
    )


def simulate(encoders: Any, bias: Any, decoders: Any, drive: Any, times: Any) -> Any:
    """Return the probed values. `encoders` and `decoders` are (ensembles, dimensions, neurons)."""

    def step(state: tuple[Any, ...], t: Any) -> tuple[tuple[Any, ...], Any]:
        voltage, refractory, x, probed = state
        current = bias + jnp.einsum("kdn,kd->kn", encoders, x)
        spikes, voltage, refractory = step_lif(current, voltage, refractory)
        decoded = jnp.einsum("kdn,kn->kd", decoders, spikes)
        x = FEEDBACK_DECAY * x + (1 - FEEDBACK_DECAY) * (decoded + drive * jnp.sin(10 * t))
        return (voltage, refractory, x, PROBE_DECAY * probed + (1 - PROBE_DECAY) * decoded), probed

    voltage, values = jax.random.uniform(jax.random.key(0), bias.shape), jnp.zeros_like(drive)
    return jax.lax.scan(step, (voltage, jnp.zeros_like(bias), values, values), times)[1]


def make_jax_timer(model: NengoModel, simulator: Any) -> Callable[[int], float]:
    """Return a function that times a given number of steps. `simulator` must already have run."""
    data, ensembles = simulator.data, model.network.all_ensembles
    decoders = {c.pre_obj: data[c].weights for c in model.network.all_connections}
    arrays = [
        jnp.array(np.stack([data[e].scaled_encoders.T for e in ensembles])),
        jnp.array(np.stack([data[e].bias for e in ensembles])),
        jnp.array(np.stack([decoders[e] for e in ensembles])),
        jnp.array(model.network.connections[0].transform.init.reshape(len(ensembles), -1)),
    ]

    @cache
    def compile_steps(step_count: int) -> Callable[[], Any]:
        times = DT * jnp.arange(1, step_count + 1)
        program = jax.jit(simulate).lower(*arrays, times).compile()
        return lambda: program(*arrays, times).block_until_ready()

    expected = data[model.probes["out"]][:200]
    actual = np.reshape(compile_steps(len(expected))(), expected.shape)
    if np.linalg.norm(actual - expected) > 0.25 * np.linalg.norm(expected):
        raise RuntimeError("the JAX loop differs from Nengo by more than 25%")

    def time_steps(step_count: int) -> float:
        program = compile_steps(step_count)
        start_time = time.perf_counter()
        program()
        return time.perf_counter() - start_time

    return time_steps
