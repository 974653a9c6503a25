"""Every parameter of every Nengo class has the effect that it has under Nengo.

The parameters are enumerated at run time, so a new one fails here until it has a value below.
"""

import functools
import inspect
import sys
from unittest.mock import Mock

import nefsim
import nengo
import numpy as np
import pytest
from nengo.dists import Gaussian, Uniform
from nengo.params import Parameter
from nengo.utils.least_squares_solvers import Conjgrad
from numpy.testing import assert_allclose
from test_simulator import RampDistribution, make_fixed_ensemble

pytestmark = pytest.mark.filterwarnings("ignore")

WEIGHTS = np.random.default_rng(1).uniform(0.1, 1, 1000)


def make_array(*shape):
    return WEIGHTS[: np.prod(shape)].reshape(shape)


def make_ensemble(**options):
    return make_fixed_ensemble(np.random.default_rng(0), 12, 2, **options)


def make_stimulus(size=2):
    return nengo.Node(lambda t: np.sin(100 * t + np.arange(size)))


# Each of these adds objects that use its argument, and returns a probe.


def probe_synapse(synapse):
    return nengo.Probe(make_stimulus(), synapse=synapse)


def probe_process(process):
    return nengo.Probe(nengo.Node(process))


def probe_distribution(distribution):
    sink = nengo.Node(size_in=3)
    nengo.Connection(make_stimulus(), sink, transform=nengo.Dense((3, 2), init=distribution))
    return nengo.Probe(sink)


def probe_neuron_type(neuron_type):
    gain, bias = 6 * make_array(12), np.linspace(-1, 30, 12)
    ensemble = nengo.Ensemble(
        12, 1, neuron_type=neuron_type, gain=gain, bias=bias, encoders=np.ones((12, 1))
    )
    nengo.Connection(make_stimulus(1), ensemble)
    if isinstance(neuron_type, nengo.Direct):
        return nengo.Probe(ensemble)
    return nengo.Probe(ensemble.neurons)


def probe_solver(solver):
    pre, post = make_ensemble(), make_ensemble()
    pre.intercepts = np.linspace(-0.9, 0.3, 12)  # Unregularized solvers need every neuron to fire.
    connection = nengo.Connection(pre, post, solver=solver, transform=1)
    return nengo.Probe(connection, "weights")


def probe_transform(transform):
    sink = nengo.Node(size_in=transform.size_out)
    nengo.Connection(make_stimulus(transform.size_in), sink, transform=transform)
    return nengo.Probe(sink)


def probe_learning_rule(rule):
    pre, post = make_ensemble(), make_ensemble()
    nengo.Connection(make_stimulus(), pre)
    solver = nengo.solvers.LstsqL2(weights=rule.modifies == "weights")
    connection = nengo.Connection(pre, post, solver=solver, learning_rule_type=rule)
    if size_in := connection.learning_rule.size_in:
        nengo.Connection(make_stimulus(size_in), connection.learning_rule)
    return nengo.Probe(post.neurons, "input")


def probe_ensemble(**options):
    ensemble = nengo.Ensemble(**options)
    nengo.Connection(make_stimulus(ensemble.dimensions), ensemble)
    return nengo.Probe(ensemble)


def probe_node(**options):
    return nengo.Probe(nengo.Node(**options))


def probe_connection(pre, post, **options):
    source, sink = make_ensemble(radius=2), nengo.Node(size_in=2)
    nengo.Connection(make_stimulus(), source)
    connection = nengo.Connection(source[pre] if pre else source, sink[post], **options)
    if connection.learning_rule_type:
        nengo.Connection(make_stimulus(), connection.learning_rule)
    return nengo.Probe(sink)


def probe_probe(target, **options):
    ensemble = make_ensemble()
    nengo.Connection(make_stimulus(), ensemble)
    return nengo.Probe(ensemble[target], **options)


def probe_network(**options):
    with nengo.Network(**options):
        return probe_ensemble(n_neurons=10, dimensions=1, neuron_type=nengo.LIFRate())


OBJECT_PROBE_FACTORIES = {
    nengo.Ensemble: probe_ensemble,
    nengo.Node: probe_node,
    nengo.Connection: probe_connection,
    nengo.Probe: probe_probe,
    nengo.Network: probe_network,
}
FAMILIES = {
    nengo.synapses.Synapse: (nengo.synapses, probe_synapse),
    nengo.Process: (nengo.processes, probe_process),
    nengo.dists.Distribution: (nengo.dists, probe_distribution),
    nengo.neurons.NeuronType: (nengo.neurons, probe_neuron_type),
    nengo.solvers.Solver: (nengo.solvers, probe_solver),
    nengo.transforms.Transform: (nengo.transforms, probe_transform),
    nengo.learning_rules.LearningRuleType: (nengo.learning_rules, probe_learning_rule),
}
ABSTRACT_CLASSES = (*FAMILIES, nengo.neurons.RatesToSpikesNeuronType)
TYPE_PROBE_FACTORIES = {
    cls: probe
    for base, (module, probe) in FAMILIES.items()
    for name, cls in inspect.getmembers(module, inspect.isclass)
    if issubclass(cls, base) and cls.__module__ == module.__name__
    if cls not in ABSTRACT_CLASSES and not name.startswith("_")
}
CLASSES = {cls.__name__: cls for cls in (*OBJECT_PROBE_FACTORIES, *TYPE_PROBE_FACTORIES)}

ZERO_VOLTAGE = {"initial_state": {"voltage": np.zeros(12)}}
IMAGE = {"n_filters": 2, "input_shape": (4, 4, 4)}
# The arguments of each class, apart from the parameter under test.
BASE_ARGUMENTS = {
    "Ensemble": {
        "n_neurons": 12,
        "dimensions": 2,
        "neuron_type": nengo.LIFRate(),
        "encoders": RampDistribution(),
        "intercepts": RampDistribution(),
        "max_rates": nengo.dists.Choice([200]),
        "eval_points": RampDistribution(),
    },
    "Node": {"output": lambda t, *x: t + np.size(x)},
    "Connection": {"pre": None, "post": slice(None)},
    "Probe": {"target": slice(None)},
    "LinearFilter": {"num": [1], "den": [1.5, 1]},
    "Lowpass": {"tau": 1.5},
    "Alpha": {"tau": 1.5},
    "Triangle": {"t": 0.005},
    "WhiteSignal": {"period": 0.1, "high": 50},
    "PresentInput": {"inputs": make_array(3, 2), "presentation_time": 0.004},
    "Piecewise": {"data": {0: 1, 0.0105: 2, 0.1: 0}},
    "PDF": {"x": [0, 1, 2], "p": [0.25, 0.5, 0.25]},
    "Uniform": {"low": 0, "high": 9},
    "Gaussian": {"mean": 0, "std": 1},
    "Exponential": {"scale": 1},
    "Choice": {"options": make_array(9, 2)},
    "Samples": {"samples": make_array(3, 2)},
    "SqrtBeta": {"n": 3},
    "SubvectorLength": {"dimensions": 4},
    "CosineSimilarity": {"dimensions": 4},
    "LIF": ZERO_VOLTAGE,
    "AdaptiveLIF": ZERO_VOLTAGE,
    "Izhikevich": ZERO_VOLTAGE,
    "SpikingRectifiedLinear": ZERO_VOLTAGE,
    "RegularSpiking": {"base_type": nengo.LIFRate(), **ZERO_VOLTAGE},
    "PoissonSpiking": {"base_type": nengo.LIFRate()},
    "StochasticSpiking": {"base_type": nengo.LIFRate()},
    "Dense": {"shape": (2, 2)},
    "Sparse": {"shape": (2, 2), "indices": [[0, 1]]},
    "Convolution": IMAGE,
    "ConvolutionTranspose": IMAGE,
    "NoTransform": {"size_in": 2},
}
# A non-default value for each parameter, keyed by "Class.parameter" or else by "parameter".
CHANGED_VALUES = {
    # Objects
    "label": "other",
    "seed": 7,
    "n_neurons": 13,
    "dimensions": 3,
    "radius": 2,
    "encoders": make_array(12, 2),
    "intercepts": make_array(12) - 1,
    "max_rates": 200 * make_array(12),
    "eval_points": make_array(30, 2),
    "n_eval_points": 20,
    "neuron_type": nengo.RectifiedLinear(),
    "gain": 3 * make_array(12),
    "bias": 4 * make_array(12),
    "Ensemble.noise": nengo.processes.PresentInput(make_array(2, 12), 0.01),
    "normalize_encoders": False,
    "output": [1, 2],
    "size_in": 3,
    "size_out": 3,
    "pre": slice(None, None, -1),
    "post": [1, 0],
    "synapse": nengo.Alpha(0.01),
    "function": lambda x: x**3,
    "transform": make_array(2, 2),
    "learning_rule_type": nengo.PES(),
    "scale_eval_points": False,
    "target": 1,
    "attr": "input",
    "sample_every": 0.002,
    "add_to_container": True,
    # Synapses and processes
    "num": [2, 1],
    "den": [2, 3, 1],
    "analog": False,
    "method": "bilinear",
    "tau": 0.01,
    "t": 0.01,
    "default_dt": 0.01,
    "default_size_in": 2,
    "default_size_out": 2,
    "dist": Uniform(0, 1),
    "scale": False,
    "period": 0.2,
    "WhiteSignal.high": 20,
    "rms": 2,
    "y0": 0,
    "inputs": make_array(2, 3),
    "presentation_time": 0.007,
    "data": {0.002: 3},
    "interpolation": "linear",
    # Distributions
    "x": [0, 2, 5],
    "p": [0.5, 0.25, 0.25],
    "low": -3,
    "high": 0.5,
    "integer": True,
    "mean": 1,
    "std": 2,
    "Exponential.scale": 2,
    "shift": 1,
    "surface": True,
    "min_magnitude": 0.5,
    "base": Uniform(0, 1),
    "ScatteredHypersphere.method": "tfww",
    "options": make_array(2, 2) + 1,
    "Choice.weights": np.eye(9)[4],
    "samples": -make_array(3, 2),
    "n": 5,
    "m": 2,
    "subdimensions": 2,
    # Neuron types
    "initial_state": {},
    **{
        f"{name}.initial_state": {"voltage": make_array(12)}
        for name in "LIF AdaptiveLIF SpikingRectifiedLinear RegularSpiking".split()
    },
    "Izhikevich.initial_state": {"voltage": -70 * make_array(12)},
    "AdaptiveLIFRate.initial_state": {"adaptation": make_array(12)},
    "amplitude": 0.5,
    "tau_rc": 0.05,
    "tau_ref": 0.001,
    "min_voltage": -1,
    "tau_n": 0.01,
    "inc_n": 0.5,
    "tau_recovery": 0.1,
    "coupling": 0.3,
    "reset_voltage": -50,
    "reset_recovery": 2,
    "base_type": nengo.LIFRate(tau_rc=0.05),
    # Solvers
    "weights": True,
    "solver": Conjgrad(maxiters=2),
    "Connection.solver": nengo.solvers.LstsqL2(reg=0.5),
    "Probe.solver": nengo.solvers.LstsqL2(reg=0.5),
    "rcond": 0.3,
    "noise": 0.3,
    "reg": 0.3,
    "l1": 0.01,
    "l2": 0.01,
    "max_iter": 1,
    "drop": 0.5,
    "solver1": nengo.solvers.LstsqL2(reg=1),
    "solver2": nengo.solvers.LstsqL2(reg=1),
    "values": make_array(12, 2),
    # Transforms
    "shape": (3, 3),
    "init": Gaussian(0, 3),
    "indices": [[1, 0]],
    "n_filters": 4,
    "input_shape": (5, 4, 2),
    "output_shape": (10, 10, 2),
    "kernel_size": (2, 3),
    "strides": (2, 1),
    "padding": "same",
    "channels_last": False,
    "groups": 2,
    # Learning rules
    "learning_rate": 1e-7,
    "pre_synapse": 0.02,
    "post_synapse": 0.02,
    "theta_synapse": 0.02,
    "beta": 3,
}
# Further arguments, without which a parameter is invalid or has no effect.
PREREQUISITES = {
    "Ensemble.gain": {"gain": make_array(12), "bias": np.full(12, 2)},
    "Ensemble.bias": {"gain": make_array(12), "bias": np.full(12, 2)},
    "Ensemble.seed": {"encoders": Uniform(0, 1)},
    "Connection.seed": {"transform": nengo.Dense((2, 2), init=Uniform(0, 1))},
    "Connection.scale_eval_points": {"eval_points": make_array(30, 2)},
    "Network.label": {"seed": 1},  # Otherwise the label selects the random stream.
    "ConvolutionTranspose.output_shape": {"strides": (2, 2)},
}
# Attributes that Nengo sets itself, and does not accept as arguments.
COMPUTED_ATTRIBUTES = {
    "Connection": {"function_info"},
    "Lowpass": {"num", "den"},
    "Alpha": {"num", "den"},
    "Node": {"seed"},
    "BrownNoise": {"synapse", "default_size_in"},
    **{name: {"default_size_in"} for name in ("WhiteNoise", "FilteredNoise", "WhiteSignal")},
    **{name: {"default_size_in", "default_size_out"} for name in ("Piecewise", "PresentInput")},
    "SubvectorLength": {"m", "n"},
    "CosineSimilarity": {"m", "n"},
    "ConvolutionTranspose": {"groups"},
    **{name: {"size_in"} for name in ("PES", "RLS", "BCM", "Oja", "Voja")},
}
# The results of these depend on random streams, which differ from Nengo's.
STOCHASTIC_CASES = set(
    """Network Ensemble.seed Connection.seed WhiteNoise FilteredNoise BrownNoise WhiteSignal
    PoissonSpiking StochasticSpiking LstsqNoise LstsqMultNoise Convolution ConvolutionTranspose
    Dense.init Sparse.init""".split()
) | {cls.__name__ for cls, probe in TYPE_PROBE_FACTORIES.items() if probe is probe_distribution}
STATELESS_NEURON_TYPES = (
    "Direct LIFRate RectifiedLinear Sigmoid Tanh PoissonSpiking StochasticSpiking".split()
)
SYNAPSES = "LinearFilter Lowpass Alpha Triangle".split()
NO_EFFECT_PARAMETERS = {
    *"label default_dt default_size_in add_to_container".split(),
    *(f"{name}.seed" for name in ("Probe", "Piecewise", "PresentInput", *SYNAPSES)),
    *(f"{name}.default_size_out" for name in SYNAPSES),
    *(f"{name}.initial_state" for name in STATELESS_NEURON_TYPES),
}


def get_arguments(cls):
    """Return the constructor's parameter names, including those forwarded through **kwargs."""
    names = set()
    for base in cls.__mro__[:-1]:
        if "__init__" in vars(base):
            parameters = inspect.signature(base.__init__).parameters
            names |= set(parameters) - {"self", "kwargs"}
            if "kwargs" not in parameters:
                break
    return names - COMPUTED_ATTRIBUTES.get(cls.__name__, set())


def simulate(simulator, cls, arguments):
    with nengo.Network(seed=0) as network:
        probe = (
            OBJECT_PROBE_FACTORIES[cls](**arguments)
            if cls in OBJECT_PROBE_FACTORIES
            else TYPE_PROBE_FACTORIES[cls](cls(**arguments))
        )
    options = {"precision": "double", "threads": 1} if simulator is nefsim.Simulator else {}
    with simulator(network, progress_bar=False, **options) as sim:
        sim.run_steps(60)
    return sim.data[probe]


@functools.cache
def simulate_default(simulator, name):
    return simulate(simulator, CLASSES[name], BASE_ARGUMENTS.get(name, {}))


@pytest.mark.parametrize("name", CLASSES)
def test_every_attribute_is_an_argument_or_computed(name):
    cls = CLASSES[name]
    members = inspect.getmembers_static(cls, lambda member: isinstance(member, Parameter))
    assert {key for key, _ in members} <= get_arguments(cls) | COMPUTED_ATTRIBUTES.get(name, set())


@pytest.mark.parametrize(
    ("name", "parameter"),
    [
        (name, parameter)
        for name, cls in CLASSES.items()
        for parameter in sorted(get_arguments(cls))
    ],
)
def test_parameter_has_its_nengo_effect(name, parameter, monkeypatch):
    for module in ("sklearn", "sklearn.linear_model"):  # The constructor of LstsqL1 imports these.
        monkeypatch.setitem(sys.modules, module, Mock())
    cls, key = CLASSES[name], f"{name}.{parameter}"
    base = BASE_ARGUMENTS.get(name, {}) | PREREQUISITES.get(key, {})
    changed = base | {parameter: CHANGED_VALUES[key if key in CHANGED_VALUES else parameter]}

    def simulate_base_and_changed(simulator):
        if key in PREREQUISITES:
            return simulate(simulator, cls, base), simulate(simulator, cls, changed)
        return simulate_default(simulator, name), simulate(simulator, cls, changed)

    has_effect = NO_EFFECT_PARAMETERS.isdisjoint({key, parameter})
    actual_base, actual = simulate_base_and_changed(nefsim.Simulator)
    assert has_effect != np.array_equal(actual, actual_base)
    if name == "LstsqL1":  # Nengo cannot solve without the real scikit-learn.
        return
    expected_base, expected = simulate_base_and_changed(nengo.Simulator)
    assert has_effect != np.array_equal(expected, expected_base)
    assert actual.shape == expected.shape
    if STOCHASTIC_CASES.isdisjoint({name, key}):
        assert_allclose(actual, expected, rtol=1e-6, atol=1e-9)
