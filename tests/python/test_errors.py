"""Tests of the `code` attribute of exceptions."""

import re
from pathlib import Path
from typing import get_args

import nefsim
import nengo
import pytest
from nefsim._errors import ErrorCode
from nengo.exceptions import BuildError, SimulationError, SimulatorClosed, ValidationError

PROJECT_ROOT = Path(__file__).parents[2]


def assert_raises_with_code(error_type, code, function, *arguments, **options):
    with pytest.raises(error_type) as exception_info:
        function(*arguments, **options)
    error = exception_info.value
    assert error.code == code
    assert str(error).endswith(f" [{code}]")
    assert str(error).count(f"[{code}]") == 1


@pytest.fixture
def model_file(tmp_path):
    """A model whose node divides by zero at t = 2."""
    file = tmp_path / "model.yaml"
    file.write_text("time: 3\ndt: 1\nnodes: {u: {output: 1/(t - 2)}}\nprobes: {p: u}\n")
    return file


def test_library_errors_have_codes(model_file, tmp_path):
    assert_raises_with_code(nefsim.ModelError, "read_failed", nefsim.load, tmp_path / "none.yaml")
    simulation = nefsim.Simulation(model_file)
    assert_raises_with_code(nefsim.ModelError, "unknown_name", simulation.output, "missing")
    assert_raises_with_code(nefsim.SimulationError, "not_finite", simulation.run)
    assert_raises_with_code(nefsim.Error, "invalid_state", simulation.step)


def test_package_errors_have_codes(model_file):
    error_type = nefsim.ModelError
    assert_raises_with_code(error_type, "invalid_value", nefsim.load, model_file, precision="half")
    assert_raises_with_code(error_type, "invalid_type", nefsim.load, model_file, params={"v": {1}})


def test_build_errors_have_codes(tmp_path):
    with nengo.Network() as net:
        node = nengo.Node(size_in=1)
        connection = nengo.Connection(node, node, synapse=None)
    assert_raises_with_code(BuildError, "cycle", nefsim.Simulator, net)
    assert_raises_with_code(BuildError, "invalid_output", nefsim.export, net, tmp_path / "a.npz")
    with net:
        nengo.Probe(connection, "weights")
    assert_raises_with_code(BuildError, "unsupported", nefsim.Simulator, net)


def test_simulator_errors_have_codes():
    with nengo.Network() as net:
        nengo.Probe(nengo.Node(lambda t: float("nan") if t > 0 else 0.0))
    with nefsim.Simulator(net) as sim:
        assert_raises_with_code(ValidationError, "invalid_value", sim.run_steps, -1)
        assert_raises_with_code(SimulationError, "not_finite", sim.step)
    assert_raises_with_code(SimulatorClosed, "invalid_state", sim.step)


def test_error_code_defaults_to_unspecified():
    assert nefsim.ModelError("raised by a callback").code == "unspecified"


def test_package_codes_are_library_enumerators():
    header = (PROJECT_ROOT / "framework/include/nef/error_code.hpp").read_text()
    assert set(get_args(ErrorCode)) <= set(re.findall(r"^  (\w+),", header, re.MULTILINE))
