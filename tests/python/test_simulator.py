"""Tests of nefsim.Simulator, compared with nengo.Simulator where both can use the same neurons."""

import gc
import signal
import subprocess
import sys
import textwrap
import threading
import time
import weakref

import nefsim
import nengo
import numpy as np
import pytest
import scipy.sparse
from nengo.exceptions import BuildError, SimulationError, SimulatorClosed, ValidationError
from numpy.testing import assert_allclose, assert_array_equal


def make_fixed_ensemble(rng, n_neurons, dimensions, **options):
    """Return an ensemble with explicit tuning and evaluation points, drawn from `rng`."""
    options.setdefault("neuron_type", nengo.LIFRate())
    return nengo.Ensemble(
        n_neurons,
        dimensions,
        encoders=rng.normal(size=(n_neurons, dimensions)),
        intercepts=rng.uniform(-1, 0.9, n_neurons),
        max_rates=rng.uniform(200, 400, n_neurons),
        eval_points=rng.uniform(-0.7, 0.7, (200, dimensions)),
        **options,
    )


def run_network(simulator, network, seconds=0.1, **options):
    with simulator(network, progress_bar=False, **options) as sim:
        sim.run(seconds)
    return sim


def assert_same_as_nengo(network, seconds=0.1):
    nengo_sim = run_network(nengo.Simulator, network, seconds)
    nefsim_sim = run_network(nefsim.Simulator, network, seconds, precision="double")
    for probe in network.all_probes:
        assert np.any(nengo_sim.data[probe]), probe
        assert_allclose(nefsim_sim.data[probe], nengo_sim.data[probe], atol=1e-8, strict=True)
    return nefsim_sim, nengo_sim


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_functions_slices_and_tables_match_nengo(rng):
    with nengo.Network() as net:
        stimulus = nengo.Node(lambda t: [np.sin(20 * t), t, 1], label="a.b[0]")
        with nengo.Network(label="a.b[0]"):
            a = make_fixed_ensemble(rng, 40, 2, radius=2, label="neurons")
            b = make_fixed_ensemble(rng, 30, 3, label="neurons")
            nengo.Connection(stimulus[::-2], a)
        nengo.Connection(a, b[[2]], function=lambda x: x[0] * x[1], synapse=nengo.Alpha(0.01))
        nengo.Connection(a[1], b[np.array([True, False, False])], function=np.square)
        points = rng.uniform(-1, 1, (50, 2))
        table = nengo.Connection(a, b[1], eval_points=points, function=points[:, :1] ** 3)
        nengo.Connection(a.neurons[3:6], b.neurons[:2], transform=np.full((2, 3), -1e-3))
        total = nengo.Node(lambda t, x: x.sum(), size_in=3)
        nengo.Connection(b, total, solver=nengo.solvers.LstsqL2(weights=False, reg=0.02))
        nengo.Probe(total, sample_every=0.003)
        nengo.Probe(b[1:], synapse=0.01)
        nengo.Probe(a.neurons[::3], "input")
        nengo.Probe(table, "weights")
    nefsim_sim, nengo_sim = assert_same_as_nengo(net)
    for actual_field, expected_field in zip(nefsim_sim.data[a], nengo_sim.data[a], strict=True):
        assert_allclose(actual_field, expected_field, rtol=1e-9)
    assert_allclose(nefsim_sim.data[table].weights, nengo_sim.data[table].weights, atol=1e-12)
    assert_allclose(nefsim_sim.data[table].eval_points, 2 * points)
    assert_allclose(
        nefsim_sim.data[table].solver_info["rmses"], nengo_sim.data[table].solver_info["rmses"]
    )
    assert_array_equal(nefsim_sim.trange(sample_every=0.003), nengo_sim.trange(sample_every=0.003))
    assert nefsim_sim.data[total] is None


def test_learning_rules_match_nengo(rng):
    with nengo.Network() as net:
        stimulus = nengo.Node(np.cos)
        a, b = make_fixed_ensemble(rng, 20, 1), make_fixed_ensemble(rng, 10, 1)
        nengo.Connection(stimulus, a)
        rules = {"hebb": nengo.BCM(), "error": nengo.PES(pre_synapse=None)}
        with nengo.Network():
            solver = nengo.solvers.LstsqL2(weights=True)
            learned = nengo.Connection(a, b, solver=solver, learning_rule_type=rules)
        nengo.Connection(stimulus, learned.learning_rule["error"])
        nengo.Probe(learned, "weights")
        nengo.Probe(learned.learning_rule["hebb"], "theta")
        nengo.Probe(learned.learning_rule["error"], "delta", synapse=0.002)
    assert_same_as_nengo(net)


@pytest.mark.parametrize("post_slice", [slice(None), slice(1, 3)])
@pytest.mark.parametrize("pre_slice", [slice(None), slice(0, 2)])
@pytest.mark.parametrize("kind", ["nn", "ne", "en", "ee", "weights"])
def test_pes_matches_nengo_for_all_endpoint_kinds(rng, kind, pre_slice, post_slice):
    with nengo.Network() as net:
        a, b = make_fixed_ensemble(rng, 10, 3), make_fixed_ensemble(rng, 12, 4)
        pre = (a.neurons if kind[0] == "n" else a)[pre_slice]
        post = (b.neurons if kind[1] == "n" else b)[post_slice]
        learned = nengo.Connection(
            pre,
            post,
            solver=nengo.solvers.LstsqL2(weights=kind == "weights"),
            transform=rng.normal(size=(post.size_in, pre.size_out)) / 1000,
            learning_rule_type=nengo.PES(),
        )
        error = nengo.Node(rng.normal(size=learned.learning_rule.size_in))
        nengo.Connection(error, learned.learning_rule)
        nengo.Probe(b.neurons, "input")
    assert_same_as_nengo(net, 0.02)


def test_rls_inverse_correlations_match_nengo(rng):
    with nengo.Network() as net:
        a = make_fixed_ensemble(rng, 21, 1)
        nengo.Connection(nengo.Node(lambda t: np.sin(100 * t)), a)
        learned = nengo.Connection(a, nengo.Node(size_in=1), learning_rule_type=nengo.RLS(10))
        nengo.Probe(learned.learning_rule, "inv_gamma")
        nengo.Probe(learned.learning_rule, "inv_gamma", sample_every=0.01, synapse=0.01)
    assert_same_as_nengo(net)


def test_a_node_without_input_or_output_runs_on_every_step():
    times = []
    with nengo.Network() as net:
        nengo.Node(lambda t: times.append(t), size_out=0)
    run_network(nefsim.Simulator, net, 3, dt=1)
    assert times == [1, 2, 3]


def make_transposed_convolution(input_shape, output_shape, strides, **options):
    channels = input_shape[-1 if options.get("channels_last", True) else 0]
    kernel_size = (3, 4)[: len(strides)]
    init = np.random.default_rng(0).normal(size=(*kernel_size, channels, 3))
    return nengo.ConvolutionTranspose(
        3, input_shape, output_shape, kernel_size, strides, init=init, **options
    )


@pytest.mark.parametrize(
    "transform",
    [
        nengo.Sparse((4, 18), indices=[[0, 1], [3, 17], [0, 1]], init=[1.0, 2.0, 3.0]),
        nengo.Sparse((4, 18), init=scipy.sparse.random(4, 18, density=0.3, format="csr", rng=0)),
        nengo.Convolution(2, (3, 3, 2), (2, 2), init=np.arange(16.0).reshape(2, 2, 2, 2)),
        make_transposed_convolution((4, 2), None, (1,)),
        make_transposed_convolution((4, 3, 2), None, (2, 3)),
        make_transposed_convolution((4, 3, 2), (10, 11, 3), (2, 3)),
        make_transposed_convolution((4, 3, 2), None, (1, 1), padding="same"),
        make_transposed_convolution((4, 3, 2), None, (2, 3), padding="same"),
        make_transposed_convolution(
            (2, 4, 3), (3, 8, 9), (2, 3), padding="same", channels_last=False
        ),
    ],
)
def test_transforms_match_nengo(transform):
    with nengo.Network() as net:
        source = nengo.Node(lambda t: np.sin(np.arange(transform.size_in) + t))
        sink = nengo.Node(size_in=transform.size_out)
        nengo.Connection(source, sink, transform=transform)
        nengo.Probe(sink)
    assert_same_as_nengo(net, 0.01)


def test_a_small_convolution_keeps_double_precision_by_default(rng):
    transform = nengo.Convolution(4, (4, 4, 2), padding="same", init=rng.normal(size=(3, 3, 2, 4)))
    with nengo.Network() as net:
        sink = nengo.Node(size_in=transform.size_out)
        nengo.Connection(nengo.Node(lambda t: np.arange(32) + t), sink, transform=transform)
        probe = nengo.Probe(sink)
    nefsim_sim, nengo_sim = (
        run_network(simulator, net) for simulator in (nefsim.Simulator, nengo.Simulator)
    )
    assert_allclose(nefsim_sim.data[probe], nengo_sim.data[probe], rtol=1e-10)


class AccumulatorProcess(nengo.Process):
    def make_state(self, shape_in, shape_out, dt, dtype=None):
        return {"total": np.zeros(shape_out)}

    def make_step(self, shape_in, shape_out, dt, rng, state):
        def step(t, x):
            state["total"] += x * dt + rng.uniform()
            return state["total"]

        return step


class RampDistribution(nengo.dists.Distribution):
    def sample(self, n, d=None, rng=np.random):
        ramp = np.linspace(-0.9, 0.8, n)
        return ramp if d is None else np.tile(ramp[:, None], d)


class RidgeSolver(nengo.solvers.Solver):
    def __call__(self, activities, targets, rng=np.random):
        gram = activities.T @ activities + 1e4 * np.eye(activities.shape[1])
        return np.linalg.solve(gram, activities.T @ targets), {"rmses": None, "custom": True}


def test_user_defined_types_run_as_callbacks():
    with nengo.Network() as net:
        stimulus = nengo.Node(nengo.processes.Piecewise({0: 0.5, 0.02: lambda t: -t}))
        accumulator = nengo.Node(AccumulatorProcess(seed=3), size_in=1, size_out=1)
        filter_node = nengo.Node(nengo.Lowpass(0.01), size_in=1, size_out=1)
        a = nengo.Ensemble(
            20,
            1,
            neuron_type=nengo.LIF(initial_state={"voltage": RampDistribution()}),
            encoders=RampDistribution(),
            intercepts=RampDistribution(),
            max_rates=np.full(20, 200),
            eval_points=RampDistribution(),
            noise=nengo.processes.WhiteNoise(RampDistribution(), scale=False),
        )
        nengo.Connection(stimulus, a)
        decoded = nengo.Connection(a, accumulator, solver=RidgeSolver())
        nengo.Connection(accumulator, filter_node)
        nengo.Probe(filter_node)
        truncated_solver = nengo.utils.least_squares_solvers.Conjgrad(maxiters=2)
        nengo.Probe(a, solver=nengo.solvers.LstsqL2(solver=truncated_solver), synapse=0.01)
    nefsim_sim, _ = assert_same_as_nengo(net)
    assert nefsim_sim.data[decoded].solver_info["custom"]


def test_reset_restarts_user_defined_process():
    with nengo.Network() as net:
        probe = nengo.Probe(nengo.Node(AccumulatorProcess(), size_in=1, size_out=1))
    with nefsim.Simulator(net) as sim:
        sim.run_steps(5)
        first = sim.data[probe]
        sim.reset()
        assert sim.n_steps == len(sim.data[probe]) == 0
        sim.run_steps(5)
    assert_array_equal(sim.data[probe], first, strict=True)


def test_simulator_seed_changes_only_noise():
    with nengo.Network(seed=1) as net, nengo.Network(seed=2):
        noise = nengo.Probe(nengo.Node(nengo.processes.WhiteNoise()))
        fixed = nengo.Probe(nengo.Node(nengo.processes.WhiteNoise(seed=3)))
        a = nengo.Ensemble(10, 1, neuron_type=nengo.PoissonSpiking(nengo.LIFRate()))
        spikes = nengo.Probe(a.neurons)
    first, same_seed, other_seed = (
        run_network(nefsim.Simulator, net, seed=seed) for seed in (None, 2, 5)
    )
    for probe in (noise, spikes):
        assert_array_equal(first.data[probe], same_seed.data[probe])
        assert np.any(first.data[probe] != other_seed.data[probe])
    assert_array_equal(first.data[fixed], other_seed.data[fixed])
    assert_array_equal(first.data[a].gain, other_seed.data[a].gain)


def test_ensemble_and_connection_share_eval_points():
    with nengo.Network() as net:
        a = nengo.Ensemble(10, 2, radius=3)
        recorded_points = []
        connection = nengo.Connection(a, a, function=lambda x: recorded_points.append(x) or x)
    recorded_points.clear()
    sim = run_network(nefsim.Simulator, net)
    assert_array_equal(sim.data[a].eval_points, recorded_points)
    assert_array_equal(sim.data[connection].eval_points, recorded_points)


def test_redundant_settings_that_nengo_allows_are_accepted():
    class PresetLIF(nengo.LIF):
        def __init__(self):
            super().__init__(tau_rc=0.05)

    with nengo.Network() as net:
        nengo.Node()
        with pytest.warns(UserWarning, match="min_magnitude"):
            encoders = nengo.dists.UniformHypersphere(surface=True, min_magnitude=0.5)
        intercepts = nengo.dists.Uniform(0.5, 0.25)
        a = nengo.Ensemble(50, 1, intercepts=intercepts, encoders=encoders, neuron_type=PresetLIF())
        nengo.Connection(nengo.Node(1), a, solver=nengo.solvers.Lstsq())
    built = run_network(nefsim.Simulator, net).data[a]
    assert np.all((built.intercepts >= 0.25) & (built.intercepts <= 0.5))
    assert_allclose(built.gain, PresetLIF().gain_bias(built.max_rates, built.intercepts)[0])


def test_geometric_decodes_a_python_function():
    with nengo.Network(seed=0) as net:
        a = nengo.Ensemble(100, 2, neuron_type=nengo.LIFRate())
        product = nengo.Node(size_in=1)
        nengo.Connection(nengo.Node([0.5, -0.6]), a)
        solver = nefsim.Geometric(reg=0.01)
        connection = nengo.Connection(a, product, function=lambda x: x[0] * x[1], solver=solver)
        probe = nengo.Probe(product)
    geometric = run_network(nefsim.Simulator, net).data[probe][-1]
    # Sampled least squares converges to the same decoders as the number of points increases.
    a.n_eval_points, connection.solver = 100_000, nengo.solvers.LstsqL2(reg=0.01)
    assert_allclose(geometric, run_network(nefsim.Simulator, net).data[probe][-1], atol=1e-3)
    connection.solver = solver
    with pytest.raises(BuildError, match=r"use nefsim\.Simulator"):
        nengo.Simulator(net)
    a.eval_points = nengo.dists.Uniform(0, 1)
    with pytest.raises(BuildError, match="eval_points"):
        nefsim.Simulator(net)


class CustomNeuronType(nengo.RectifiedLinear):
    def step(self, dt, current, output):
        output[...] = np.maximum(current, 0.1 * current)


class CustomSynapse(nengo.Lowpass):
    def make_step(self, *arguments):
        return lambda t, x: x


class CustomLearningRule(nengo.learning_rules.LearningRuleType):
    modifies = "decoders"


@pytest.mark.parametrize(
    ("invalidate", "message"),
    [
        (
            lambda a, c: setattr(a, "neuron_type", CustomNeuronType()),
            "'cells'.*neuron type CustomNeuronType",
        ),
        (
            lambda a, c: setattr(a, "neuron_type", nengo.RegularSpiking(CustomNeuronType())),
            "type CustomNeuronType",
        ),
        (
            lambda a, c: setattr(c, "synapse", CustomSynapse(0.1)),
            "Connection.*synapse CustomSynapse",
        ),
        (
            lambda a, c: setattr(c, "learning_rule_type", CustomLearningRule()),
            "learning rule CustomLearningRule",
        ),
        (lambda a, c: setattr(c, "synapse", None), "loop.*cells|cells.*loop"),
        (lambda a, c: setattr(a, "intercepts", np.ones(5)), "cells: .*intercepts"),
        (lambda a, c: setattr(a, "encoders", np.zeros((5, 1))), "cells: .*encoders"),
        (lambda a, c: setattr(a, "intercepts", np.full(5, 2)), "cells: .*intercepts"),
        (
            lambda a, c: (setattr(a, "gain", [0] * 5), setattr(a, "bias", [0] * 5)),
            "no neuron fires",
        ),
        (lambda a, c: nengo.Node(nengo.processes.WhiteSignal(1, 600)), "high must be at most"),
        (lambda a, c: setattr(c, "function", lambda x: None if x < 0 else x), "not None"),
        (lambda a, c: nengo.Probe(nengo.Node(1, add_to_container=False)), "not in the model"),
    ],
)
def test_build_error_names_invalid_object(invalidate, message):
    with nengo.Network() as net:
        a = nengo.Ensemble(5, 1, label="cells")
        invalidate(a, nengo.Connection(a, a))
    with pytest.raises(BuildError, match=message):
        nefsim.Simulator(net)


@pytest.mark.parametrize("invalid_result", [None, np.nan, "text", [1, 2, 3]])
def test_invalid_callback_result_stops_run_and_keeps_samples(invalid_result):
    with nengo.Network() as net:
        probe = nengo.Probe(
            nengo.Node(lambda t: [t, t] if t < 0.0035 else invalid_result, label="source")
        )
    with nefsim.Simulator(net) as sim, pytest.raises(SimulationError, match=r"source.*t = 0\.004"):
        sim.run(1)
    assert_allclose(sim.data[probe][:, 0], sim.trange())
    assert sim.n_steps == 3


def test_callback_exception_propagates():
    def raise_key_error(*arguments, rng=None):
        raise KeyError("from callback")

    with nengo.Network() as net:
        nengo.Node(raise_key_error, size_out=1)
    with nefsim.Simulator(net) as sim, pytest.raises(KeyError, match="from callback"):
        sim.step()

    class FailingSolver(RidgeSolver):
        __call__ = raise_key_error

    with nengo.Network() as net:
        for _ in range(8):
            nengo.Probe(nengo.Ensemble(5, 1), solver=FailingSolver())
    with pytest.raises(KeyError, match="from callback"):
        nefsim.Simulator(net, threads=4)


def test_invalid_calls_raise_nengo_exceptions():
    with nengo.Network() as net:
        nengo.Node(lambda t: sim.step(), size_out=0)
    with nefsim.Simulator(net) as sim:
        with pytest.raises(ValidationError):
            sim.run(-1)
        with pytest.raises(SimulationError, match="is running"):
            sim.run(0.01)
    with pytest.raises(SimulatorClosed):
        sim.step()


def test_returned_samples_are_read_only_and_unaffected_by_clear_probes():
    with nengo.Network() as net:
        probe = nengo.Probe(nengo.Node(lambda t: t))
    with nefsim.Simulator(net, dt=1) as sim:
        sim.run(2)
        earlier_samples = sim.data[probe]
        sim.step()
        sim.clear_probes()
        sim.run(2)
    assert_array_equal(earlier_samples, [[1], [2]])
    assert_array_equal(sim.data[probe], [[4], [5]])
    assert not earlier_samples.flags.writeable


def test_simulator_referenced_by_its_node_is_garbage_collected():
    def make_closed_simulator():
        with nengo.Network() as net:
            nengo.Node(lambda t: sim.dt, size_out=1)
        sim = nefsim.Simulator(net)
        sim.close()
        return weakref.ref(sim), net

    weak_reference, net = make_closed_simulator()
    net.nodes[0].output = 0
    gc.collect()
    assert weak_reference() is None


def test_other_threads_run_during_a_step_without_callbacks():
    with nengo.Network() as net:
        probe = nengo.Probe(nengo.Ensemble(1000, 1))
    errors = []

    def poll_probe_data():
        while not sim.closed and not errors:
            time.sleep(0.001)
            try:
                sim.data[probe]
            except nefsim.Error as error:
                errors.append(error)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Threads now switch only where the GIL is released.
    try:
        with nefsim.Simulator(net, progress_bar=False) as sim:
            threading.Thread(target=poll_probe_data, daemon=True).start()
            for _ in range(100):
                if not errors:
                    sim.run(1)
    finally:
        sys.setswitchinterval(interval)
    assert "is running" in str(errors[0])


@pytest.mark.parametrize("output", ["1", "lambda t: t"])
def test_ctrl_c_stops_a_run_and_keeps_the_samples(output):
    script = f"""
        import nengo, nefsim, signal
        from nengo.utils.progress import ProgressBar
        signal.signal(signal.SIGINT, signal.default_int_handler)
        class PrintingProgressBar(ProgressBar):
            def update(self, progress):
                if progress.n_steps > 1000:
                    print("running", flush=True)
        with nengo.Network() as net:
            a = nengo.Ensemble(100, 1)
            nengo.Connection(nengo.Node({output}), a)
            probe = nengo.Probe(a)
        with nefsim.Simulator(net) as sim:
            try:
                sim.run(1e7, progress_bar=PrintingProgressBar())
            except KeyboardInterrupt:
                print(len(sim.data[probe]) == len(sim.trange()) > 1000)
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0].endswith("True\n")
        finally:
            child.kill()
