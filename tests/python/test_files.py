"""Tests of nefsim.export, nefsim.load and the nefsim command."""

import re
import subprocess
import sys
from pathlib import Path

import nefsim
import nengo
import numpy as np
import pytest
from nengo.exceptions import BuildError
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from test_simulator import RampDistribution, RidgeSolver, run_network

PROJECT_ROOT = Path(__file__).parents[2]


def run_command(file, output_file):
    """Run `file` with the native nefsim executable, and return the arrays in `output_file`."""
    command = [PROJECT_ROOT / "build/bin/nefsim", "run", file, "--out", output_file]
    subprocess.run(command, check=True, capture_output=True)
    return dict(np.load(output_file))


def test_exported_model_matches_simulator(tmp_path):
    with nengo.Network(seed=4) as net:
        signal = nengo.Node(nengo.processes.WhiteSignal(1, 5), size_out=2, label="in: {x}")
        steps = nengo.Node(nengo.processes.Piecewise({0: [0, 1], 0.02: [1, 0]}), label="null")
        bind = nengo.networks.CircularConvolution(20, 2, label="1e3")
        nengo.Connection(signal, bind.input_a)
        nengo.Connection(steps[::-1], bind.input_b)
        with nengo.Network(seed=5, label="größe"):
            noise = nengo.processes.FilteredNoise(nengo.Alpha(0.01), scale=False)
            a = nengo.Ensemble(
                30,
                2,
                radius=2,
                intercepts=RampDistribution(),
                eval_points=RampDistribution(),
                noise=noise,
            )
            neuron_type = nengo.LIF(min_voltage=-np.inf, initial_state={"voltage": np.zeros(20)})
            b = nengo.Ensemble(20, 1, neuron_type=neuron_type, label="yes")
            nengo.Connection(bind.output, a, transform=RampDistribution())
            learned = nengo.Connection(
                a, b, function=lambda x: x[0] * x[1], learning_rule_type=nengo.PES()
            )
            nengo.Probe(b, synapse=0.01, solver=RidgeSolver())
        nengo.Connection(nengo.Node(np.sin), learned.learning_rule[0])
        nengo.Connection(b, a[[1]], function=lambda x: x**3, solver=nefsim.Geometric(weights=True))
        sparse = nengo.Sparse((20, 30), indices=[[1, 2], [3, 4]], init=RampDistribution())
        nengo.Connection(a.neurons, b.neurons, transform=sparse)
        nengo.Probe(a.neurons[2:5], "voltage", sample_every=0.002)
        nengo.Probe(learned, "weights")
    paths = nefsim.export(net, tmp_path / "model.yaml", time=0.05)
    expected = run_network(nefsim.Simulator, net, 0.05).data
    command_output = run_command(tmp_path / "model.yaml", tmp_path / "out.npz")
    for probe in net.all_probes:
        assert_allclose(command_output[paths[probe]], expected[probe], atol=1e-9, strict=True)
    assert_equal(nefsim.load(tmp_path / "model.yaml"), command_output)


def test_export_rejects_python_nodes_unless_listed_in_inputs(tmp_path):
    with nengo.Network() as net:
        sensor = nengo.Node(lambda t: [t, t], label="sensor")
        motor = nengo.Node(lambda t, x: None, size_in=1, label="motor")
        plant = nengo.Node(lambda t, x: x, size_in=1, label="plant")
        nengo.Connection(sensor[1], plant, transform=2, synapse=None)
        nengo.Connection(plant, motor, transform=3, synapse=None)
    file = tmp_path / "model.yaml"
    with pytest.raises(BuildError, match=r"(?s)'sensor'.*'motor'.*inputs"):
        nefsim.export(net, file, inputs=[plant])
    assert not list(tmp_path.iterdir())

    nefsim.export(net, file, inputs=[sensor, motor, plant])
    host = nefsim.Simulation(file)
    host.set("sensor", [1, 5])
    host.set("plant", 7)
    host.step()
    assert_array_equal([host.output("plant"), host.output("motor")], [[10], [21]])


def test_export_rejects_per_step_python_function(tmp_path):
    with nengo.Network() as net:
        nengo.Connection(nengo.Node(1), nengo.Node(size_in=1), function=lambda x: x, label="wire")
    with pytest.raises(BuildError, match=r"wire.*every step"):
        nefsim.export(net, tmp_path / "model.yaml")


@pytest.mark.parametrize(
    "label",
    ["g(a, b", "a]", "{i}", "# 'x' \"y\" \\", "a\nb\x85\xa0\u2028\0\udc80", "😀 (" * 60, "~", "<<"],
)
def test_export_round_trips_any_label(label, tmp_path):
    with nengo.Network() as net, nengo.Network(label=label):
        sink = nengo.Node(size_in=2, label=label)
        source = nengo.Node([1, 2, 3], label=label)
        nengo.Connection(source[[2, 0]], sink, synapse=None, label=label)
        probe = nengo.Probe(sink, label=label)
    paths = nefsim.export(net, tmp_path / "model.yaml", time=0.001)
    assert_array_equal(nefsim.load(tmp_path / "model.yaml")[paths[probe]], [[3, 1]])


def export_constant(file, value, **options):
    with nengo.Network() as net:
        nengo.Probe(nengo.Node(np.full(20, value)), label="p")
    nefsim.export(net, file, **{"time": 0.001} | options)


def test_exports_round_trip_under_any_file_name(tmp_path):
    names = [
        "a{2}.yaml",
        "a2.yaml",
        "}.yml",
        "f(x, #'.yaml",
        "é\xa0\udcff.yaml",
        "tau0.1",
        "tau0.2",
    ]
    for index, name in enumerate(names):
        export_constant(tmp_path / name, index)
    for index, name in enumerate(names):
        assert_array_equal(nefsim.load(tmp_path / name)["p"], np.full((1, 20), index))


def test_export_keeps_the_arrays_of_each_learning_rule(tmp_path):
    filters = [nengo.LinearFilter(np.eye(20)[i], np.eye(20)[0], analog=False) for i in (1, 9)]
    with nengo.Network(seed=0) as net:
        pre = nengo.Ensemble(10, 1)
        rules = [nengo.PES(pre_synapse=synapse) for synapse in filters]
        learned = nengo.Connection(pre, pre, learning_rule_type=rules)
        probe = nengo.Probe(learned.learning_rule[0], "activities", label="p")
    nefsim.export(net, tmp_path / "model.yaml", time=0.1)
    expected = run_network(nefsim.Simulator, net).data[probe]
    assert_array_equal(nefsim.load(tmp_path / "model.yaml")["p"], expected)


def test_export_writes_no_file_for_invalid_model(tmp_path):
    with pytest.raises(BuildError, match="time"):
        export_constant(tmp_path / "model.yaml", 1, time=-1)
    assert not list(tmp_path.iterdir())


def test_export_overwrites_only_exported_array_files(tmp_path):
    export_constant(tmp_path / "model.yaml", 1)
    export_constant(tmp_path / "model.yaml", 2)
    assert nefsim.load(tmp_path / "model.yaml")["p"][0, 0] == 2
    np.savez(tmp_path / "results.npz", spikes=[7])
    with pytest.raises(BuildError, match=r"overwrite .*results\.npz"):
        export_constant(tmp_path / "results.yaml", 3)
    assert np.load(tmp_path / "results.npz")["spikes"] == 7


def test_params_accept_nested_infinities_and_paths(tmp_path):
    file, array_file = tmp_path / "model.yaml", tmp_path / "😀: [a], #.npy"
    np.save(array_file, [-5.0, 5.0])
    file.write_text(
        "time: 0.001\nparams: {v: 0, low: 0}\nnodes: {u: {output: 'max(v, low)'}}\nprobes: {p: u}"
    )
    for low, expected in [(-np.float32("inf"), [-5, 5]), (np.array([-np.inf, 6]), [-5, 6])]:
        data = nefsim.load(file, params={"v": {"file": array_file}, "low": low})
        assert_array_equal(data["p"], [expected])
    for value, message in [(Path("a{1}.npy"), "braces"), ([object()], "not object")]:
        with pytest.raises(nefsim.ModelError, match=f"param v.*{message}"):
            nefsim.load(file, params={"v": value})


@pytest.fixture
def ramp_file(tmp_path):
    file = tmp_path / "ramp.yaml"
    file.write_text(
        "time: 3\ndt: 1\nparams: {slope: 1}\nnodes: {ramp: {output: slope/t}}\n"
        "probes: {all: ramp, some: {target: ramp, sample_every: 2}}\n"
    )
    return file


def test_load_runs_a_file(ramp_file):
    data = nefsim.load(ramp_file, params={"slope": np.array([6, 12])})
    assert_equal(
        data, {"t": [1, 2, 3], "all": [[6, 12], [3, 6], [2, 4]], "some": [[3, 6]], "some.t": [2]}
    )
    assert len(nefsim.load(ramp_file, time=5)["all"]) == 5


def test_model_file_errors_include_source_location(ramp_file):
    with pytest.raises(nefsim.ModelError, match="slope"):
        nefsim.load(ramp_file, params={"slop": 1})
    ramp_file.write_text(ramp_file.read_text().replace("slope/t", "slope/(t - 2)"))
    with pytest.raises(nefsim.SimulationError, match=r"ramp\.yaml:4:.*t = 2"):
        nefsim.load(ramp_file)


def test_command_and_load_do_not_require_nengo(ramp_file):
    script = (
        "import sys; sys.modules['nengo'] = None; import nefsim, nefsim.__main__ as command;"
        "nefsim.load(sys.argv[2]); sys.exit(command.main())"
    )
    command = [sys.executable, "-c", script, "run", ramp_file, "--out", "-"]
    result = subprocess.run(command, check=True, capture_output=True, text=True)
    assert result.stdout.splitlines()[:2] == ["t,all,some", "1,1,"]


def test_manual_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for code in re.findall(
        r"```python\n(.*?)```", (PROJECT_ROOT / "docs/python.md").read_text(), re.DOTALL
    ):
        exec(code, namespace)
    assert_allclose(namespace["sim"].data[namespace["squared"]][240:280].mean(), 1, atol=0.15)
    assert_allclose(namespace["host"].output("squared"), 0.25, atol=0.1)
