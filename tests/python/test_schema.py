"""Tests of `nefsim schema`, with an independent JSON Schema validator."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

PROJECT_ROOT = Path(__file__).resolve().parents[2]
MODEL_DIRECTORIES = ["examples", "models", "tests/benchmarks", "tests/parity"]
# Not a model file: a benchmark generates its models from this table.
BENCHMARK_TABLE = PROJECT_ROOT / "tests/benchmarks/breadth/cases.yaml"
MODELS = sorted(
    {file for name in MODEL_DIRECTORIES for file in (PROJECT_ROOT / name).rglob("*.yaml")}
    - {BENCHMARK_TABLE}
)

ENSEMBLE = "ensembles: {a: {n_neurons: 10, dimensions: 1, %s}}"
CONNECTION = "connections: [{pre: a, post: b, %s}]"
TRAIN = "train: {loss: {output: a, target: b}, %s}"

# Each case is a template, a valid substitution and an invalid substitution.
VALIDATION_CASES = [
    ("%s", "ensembles: {}", "ensemble: {}"),
    ("%s", "dt: 0.01", "dt: 0"),
    ("%s", "connections: [{pre: a, post: b}]", "connections: {pre: a, post: b}"),
    ("%s", "connections: [{pre: a, post: b}]", "connections: [{pre: a}]"),
    ("%s", "probes: {p: {target: a}}", "probes: {p: {synapse: 0.1}}"),
    ("ensembles: {a: {n_neurons: %s}}", "2*n", "2.5"),
    ("defaults: {%s: {radius: 2}}", "ensemble", "probe"),
    (ENSEMBLE, "radius: 2", "raduis: 2"),
    (ENSEMBLE, "radius: r", "radius: -1"),
    (ENSEMBLE, "neuron_type: LIF_Rate", "neuron_type: LIFF"),
    (ENSEMBLE, "neuron_type: cell", "neuron_type: Lowpass"),
    (ENSEMBLE, "neuron_type: {type: LIF}", "neuron_type: {tau_rc: 0.1}"),
    (ENSEMBLE, "neuron_type: {type: lif, tau_rc: 1}", "neuron_type: {type: lif, tau: 1}"),
    (ENSEMBLE, "neuron_type: {type: LIF, tau_rc: 1}", "neuron_type: {type: LIF, tau_rc: 0}"),
    (ENSEMBLE, "gain: {type: Uniform, low: 0, high: 1}", "gain: {type: Uniform, low: 0}"),
    (ENSEMBLE, "encoders: {file: e.csv}", "encoders: {path: e.csv}"),
    (ENSEMBLE, "trainable: [bias]", "trainable: [gain]"),
    (CONNECTION, "synapse: none", "synapse: -0.1"),
    (CONNECTION, "synapse: {type: Alpha, tau: 1}", "synapse: [1]"),
    (CONNECTION, "learning_rule_type: [PES, BCM]", "learning_rule_type: [PES, BMC]"),
    (CONNECTION, "function: {points: [1], targets: [2]}", "function: {points: [1]}"),
    (CONNECTION, "function: '[x, -x]'", "fn: '[x, -x]'"),
    ("nodes: {n: {output: {type: %s}}}", "WhiteNoise", "WhiteNose"),
    ("networks: {n: {type: BasalGanglia, %s: 3}}", "dimensions", "dimension"),
    ("networks: {n: {file: n.yaml, %s: {}}}", "params", "nodes"),
    ("networks: {n: {nodes: {a: {%s: 1}}}}", "size_in", "size"),
    (TRAIN, "optimizer: Adam", "optimizer: Adamm"),
    (TRAIN, "schedule: {type: cosine, warmup: 5}", "schedule: {warm_up: 5}"),
    ("train: {%s}", "loss: {output: a, target: b}", "trials: 5"),
]


@pytest.fixture(scope="module")
def schema():
    return json.loads(subprocess.check_output([PROJECT_ROOT / "build/bin/nefsim", "schema"]))


def list_validation_errors(schema, text):
    # JSON makes every key a string, as an editor does.
    model = json.loads(json.dumps(yaml.safe_load(text)))
    return [f"{e.json_path}: {e.message}" for e in Draft7Validator(schema).iter_errors(model)]


def test_schema_is_valid_and_has_descriptions(schema):
    Draft7Validator.check_schema(schema)
    assert "time step" in schema["properties"]["dt"]["description"]


@pytest.mark.parametrize("file", MODELS, ids=lambda file: str(file.relative_to(PROJECT_ROOT)))
def test_accepts_every_model(schema, file):
    assert list_validation_errors(schema, file.read_text()) == []


@pytest.mark.parametrize(("template", "valid_text", "invalid_text"), VALIDATION_CASES)
def test_rejects_invalid_model(schema, template, valid_text, invalid_text):
    assert list_validation_errors(schema, template % valid_text) == []
    assert list_validation_errors(schema, template % invalid_text) != []
