"""Tests of the settings and subclasses that the translation must support or reject."""

import copy
import functools
import pickle

import nefsim
import nengo
import numpy as np
import pytest
from nengo.builder import Builder
from nengo.exceptions import BuildError, NengoWarning
from numpy.testing import assert_allclose, assert_array_equal
from test_simulator import (
    AccumulatorProcess,
    RampDistribution,
    assert_same_as_nengo,
    make_fixed_ensemble,
    run_network,
)


@pytest.mark.parametrize("method", ["euler", "bilinear", "backward_diff"])
@pytest.mark.parametrize("tau", [0, 0.003])
def test_discretization_method_applies_wherever_a_synapse_is_used(method, tau):
    synapse = nengo.Alpha(tau, method=method)
    with nengo.Network() as net:
        source, sink = nengo.Node(np.cos), nengo.Node(size_in=1)
        pre = make_fixed_ensemble(np.random.default_rng(0), 10, 1)
        nengo.Connection(source, pre, synapse=synapse)
        learned = nengo.Connection(pre, sink, learning_rule_type=nengo.PES(pre_synapse=synapse))
        nengo.Connection(source, learned.learning_rule)
        nengo.Probe(sink, synapse=nengo.Lowpass(tau, method=method))
        nengo.Probe(nengo.Node(nengo.processes.FilteredNoise(synapse, nengo.dists.Uniform(1, 1))))
    assert_same_as_nengo(net, 0.03)


def test_unsupported_discretization_method_is_rejected_by_name():
    with nengo.Network() as net:
        nengo.Probe(nengo.Node(1), synapse=nengo.Lowpass(0.1, method="gbt"))
    with pytest.raises(BuildError, match=r"method.*gbt"):
        nefsim.Simulator(net)


@pytest.mark.parametrize(
    "make_transform",
    [
        functools.partial(nengo.Convolution, groups=2),
        functools.partial(nengo.Convolution, channels_last=False),
        nengo.ConvolutionTranspose,
    ],
)
def test_kernel_is_sampled_for_each_position(make_transform, tmp_path):
    with nengo.Network(seed=0) as net:
        transform = make_transform(6, (5, 3, 4), kernel_size=(2, 3), init=RampDistribution())
        source = nengo.Node(np.sin(np.arange(60)))
        sink = nengo.Node(size_in=transform.size_out)
        connection = nengo.Connection(source, sink, transform=transform)
        probe = nengo.Probe(sink, label="p")
    nefsim_sim, nengo_sim = assert_same_as_nengo(net, 0.003)
    assert_allclose(nefsim_sim.data[connection].weights, nengo_sim.data[connection].weights)
    nefsim.export(net, tmp_path / "model.yaml", time=0.003)
    assert_allclose(nefsim.load(tmp_path / "model.yaml")["p"], nengo_sim.data[probe], atol=1e-8)


def test_transposed_kernel_has_unit_vectors_along_the_filters():
    init = nengo.dists.UniformHypersphere(surface=True)
    with nengo.Network() as net:
        transform = nengo.ConvolutionTranspose(5, (3, 3, 2), init=init)
        sink = nengo.Node(size_in=transform.size_out)
        connection = nengo.Connection(nengo.Node(np.ones(18)), sink, transform=transform)
    weights = run_network(nefsim.Simulator, net).data[connection].weights
    assert_allclose(np.linalg.norm(weights, axis=-1), np.ones((3, 3, 2)))


OBJECT_FACTORIES = {
    nengo.Network: lambda cls, a: cls(),
    nengo.Ensemble: lambda cls, a: cls(5, 1),
    nengo.Node: lambda cls, a: cls(),
    nengo.Connection: lambda cls, a: cls(a, a),
    nengo.Probe: lambda cls, a: cls(a),
    nengo.solvers.LstsqL2: lambda cls, a: nengo.Probe(a, solver=cls()),
    nengo.processes.WhiteNoise: lambda cls, a: nengo.Ensemble(5, 1, noise=cls()),
    AccumulatorProcess: lambda cls, a: nengo.Node(cls(), size_in=1),
    nengo.Lowpass: lambda cls, a: nengo.Probe(a, synapse=cls(0.1)),
    nengo.LIFRate: lambda cls, a: nengo.Ensemble(5, 1, neuron_type=nengo.RegularSpiking(cls())),
    nengo.PES: lambda cls, a: nengo.Connection(a, a, learning_rule_type=cls()),
    nengo.Dense: lambda cls, a: nengo.Connection(a, a, transform=cls((1, 1))),
    nengo.transforms.NoTransform: lambda cls, a: nengo.Connection(a, a, transform=cls(1)),
}


@pytest.mark.parametrize("registered", ["subclass", "base"])
@pytest.mark.parametrize("base", OBJECT_FACTORIES)
def test_registered_builder_is_rejected_by_name(base, registered, monkeypatch):
    def build_custom(model, obj):
        pass

    subclass = type(base)("Custom", (base,), {})
    with nengo.Network() as net:
        OBJECT_FACTORIES[base](subclass, nengo.Ensemble(5, 1))
    nefsim.Simulator(net).close()
    monkeypatch.setitem(
        Builder.builders, {"subclass": subclass, "base": base}[registered], build_custom
    )
    name = "Custom" if registered == "subclass" else ""
    with pytest.raises(BuildError, match=f"{name} has the registered builder build_custom"):
        nefsim.Simulator(net)


def test_wrapped_builder_is_rejected(monkeypatch):
    original = Builder.builders[nengo.Network]
    wrapper = functools.wraps(original)(lambda *arguments: original(*arguments))
    monkeypatch.setitem(Builder.builders, nengo.Network, wrapper)
    with pytest.raises(BuildError, match="Network has the registered builder"):
        nefsim.Simulator(nengo.Network())


def test_method_replaced_on_an_instance_is_called_or_rejected():
    intercepts = nengo.dists.Uniform(-1, 1)
    intercepts.sample = RampDistribution().sample
    with nengo.Network() as net:
        ensemble = nengo.Ensemble(5, 1, intercepts=intercepts, neuron_type=nengo.LIF())
    assert_allclose(
        run_network(nefsim.Simulator, net).data[ensemble].intercepts, RampDistribution().sample(5)
    )
    ensemble.neuron_type.step = lambda *arguments, **state: None
    with pytest.raises(BuildError, match="neuron type LIF"):
        nefsim.Simulator(net)


@pytest.mark.parametrize("neuron_type", [nengo.LIFRate(), nengo.Direct()])
def test_function_may_return_numbers_mixed_with_arrays(neuron_type):
    with nengo.Network() as net:
        pre = make_fixed_ensemble(np.random.default_rng(0), 20, 1, neuron_type=neuron_type)
        nengo.Connection(nengo.Node(-0.5), pre)
        sink = nengo.Node(size_in=3)
        nengo.Connection(pre, sink, function=lambda x: [1, min(0, x), np.float32(2)])
        nengo.Probe(sink)
    if isinstance(neuron_type, nengo.Direct):
        assert_allclose(
            run_network(nefsim.Simulator, net, 0.2).data[net.probes[0]][-1], [1, -0.5, 2]
        )
    else:
        assert_same_as_nengo(net)


def test_gain_and_bias_override_other_tuning_with_a_warning(recwarn):
    with nengo.Network() as net:
        ensemble = nengo.Ensemble(2, 1, gain=[1, 2], bias=[2, 2])
    ensemble.max_rates = nengo.dists.Uniform(200, 400)  # Equal to the default.
    run_network(nefsim.Simulator, net)
    assert not recwarn
    ensemble.intercepts = [0.5, 0.5]
    with pytest.warns(NengoWarning, match="intercepts are not used"):
        built = run_network(nefsim.Simulator, net).data[ensemble]
    assert_allclose([built.gain, built.bias, built.intercepts], [[1, 2], [2, 2], [-1, -0.5]])


@pytest.mark.filterwarnings("ignore:.*eval_points")
@pytest.mark.parametrize("explicit_point_count", [17, 9])
def test_n_eval_points_applies_to_a_connections_distribution(explicit_point_count):
    with nengo.Network() as net:
        pre = nengo.Ensemble(9, 1, eval_points=np.ones((explicit_point_count, 1)), n_eval_points=17)
        connection = nengo.Connection(pre, pre, eval_points=nengo.dists.Uniform(-1, 1))
    for simulator in (nengo.Simulator, nefsim.Simulator):
        assert run_network(simulator, net).data[connection].eval_points.shape == (17, 1)


@pytest.mark.parametrize(
    "solver",
    [nengo.solvers.LstsqNoise(), nengo.solvers.LstsqDrop(solver2=nengo.solvers.LstsqNoise())],
)
def test_seed_of_a_connection_or_probe_fixes_its_solvers_noise(solver):
    with nengo.Network() as net:
        pre = make_fixed_ensemble(np.random.default_rng(0), 20, 1)
        for seed in (1, 2):
            nengo.Probe(pre, solver=solver, seed=seed)
            connection = nengo.Connection(pre, nengo.Node(size_in=1), solver=solver, seed=seed)
            nengo.Probe(connection, "weights")
    assert_same_as_nengo(net, 0.003)


def test_built_connection_copies_as_plain_data():
    with nengo.Network() as net:
        pre = make_fixed_ensemble(np.random.default_rng(0), 20, 1)
        connection = nengo.Connection(pre, pre, function=lambda x: x**2)
    expected = run_network(nengo.Simulator, net).data[connection]
    built = run_network(nefsim.Simulator, net).data[connection]
    for restored in (pickle.loads(pickle.dumps(built)), copy.deepcopy(built)):
        assert type(restored.solver_info) is dict
        assert_allclose(restored.solver_info["rmses"], expected.solver_info["rmses"])
        assert_allclose(restored.weights, expected.weights)


@pytest.mark.parametrize("caller", ["node", "connection", "process"])
def test_time_inside_a_callback_matches_nengo(caller):
    def record_times(simulator):
        records, simulators = [], []

        def record(*arguments):
            records.extend((sim.n_steps, sim.time, len(sim.trange())) for sim in simulators)
            return 0.0

        with nengo.Network() as net:
            if caller == "connection":
                nengo.Connection(nengo.Node(1), nengo.Node(size_in=1), function=record)
            else:
                nengo.Node(record if caller == "node" else nengo.processes.Piecewise({0: record}))
        with simulator(net, progress_bar=False) as sim:
            simulators.append(sim)
            sim.run_steps(300)
            sim.reset()
            sim.step()
            sim.run_steps(20)
            record()
        return records

    assert_allclose(record_times(nefsim.Simulator), record_times(nengo.Simulator))


def make_identical_noisy_subnetworks(seed):
    with nengo.Network(seed=seed) as net:
        for _ in range(2):
            with nengo.Network(seed=8):
                nengo.Probe(nengo.Node(nengo.processes.WhiteNoise()))
                neuron_type = nengo.PoissonSpiking(nengo.RectifiedLinear())
                ensemble = nengo.Ensemble(
                    1, 1, seed=9, neuron_type=neuron_type, gain=[1], bias=[500]
                )
                nengo.Probe(ensemble.neurons)
    return net


def record_noise(net, **options):
    sim = run_network(nefsim.Simulator, net, 2, **options)
    return [sim.data[probe][:, 0] for probe in net.all_probes]


def test_noise_depends_on_simulator_seed_not_object_seed():
    signals = [
        *record_noise(make_identical_noisy_subnetworks(1)),
        *record_noise(make_identical_noisy_subnetworks(2)),
        *record_noise(make_identical_noisy_subnetworks(1), seed=1),
        *record_noise(make_identical_noisy_subnetworks(None)),
        *record_noise(make_identical_noisy_subnetworks(None)),
    ]
    # Independent signals of 2,000 samples correlate with a standard deviation of 0.022.
    assert_allclose(np.corrcoef(signals), np.eye(len(signals)), atol=0.15)


def test_reset_and_export_reproduce_seeded_noise(tmp_path):
    net = make_identical_noisy_subnetworks(1)
    expected = record_noise(net)
    with nefsim.Simulator(net, seed=40) as sim:
        sim.reset(seed=net.seed + 1)
        sim.run(2)
    assert_array_equal([sim.data[probe][:, 0] for probe in net.all_probes], expected)
    paths = nefsim.export(net, tmp_path / "model.yaml", time=2)
    data = nefsim.load(tmp_path / "model.yaml")
    assert_array_equal([data[paths[probe]][:, 0] for probe in net.all_probes], expected)


@pytest.mark.parametrize(
    "noise",
    [
        nengo.processes.PresentInput([[1, 2], [3, 4]], 0.003),
        nengo.processes.WhiteNoise(RampDistribution(), scale=False),
    ],
)
def test_noise_is_added_to_a_direct_ensemble(noise):
    with nengo.Network() as net:
        ensemble = nengo.Ensemble(7, 2, neuron_type=nengo.Direct(), noise=noise)
        nengo.Connection(nengo.Node([0.5, -1]), ensemble)
        nengo.Probe(ensemble)
    assert_same_as_nengo(net, 0.01)
