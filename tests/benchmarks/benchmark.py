"""Time Nengo and nefsim alternately on the same models, and print the medians and their ratios.

Each measurement is a new process. Nengo runs with its optimizer on and its decoder cache off,
in double precision, with the default number of BLAS threads. Firing rates come from a separate,
untimed run; the two simulators sample different neurons, so the rates agree only statistically.

With --python, Nengo's network also runs under nefsim.Simulator, with default settings. Functions
of t are then Python nodes, as they are for Nengo.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import yaml

BENCHMARK_DIRECTORY = Path(__file__).resolve().parent
PROGRAM_DIRECTORY = BENCHMARK_DIRECTORY.parent.parent / "build" / "bin"
NENGO_COMMAND = [sys.executable, "-m", "tests.benchmarks.nengo_side"]
SETTINGS = {"default": [], "one thread": ["--threads", "1"], "double": ["--precision", "double"]}
STAGES = ("build_seconds", "run_seconds")
# These pin OpenBLAS to one processor's kernels, which can halve Nengo's speed on another.
BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
# Excluded from the means, because it is the `memory` model with another solver.
VARIANT_MODEL = "geometric"
ROW_FORMAT = "{:<12} {:<11}" + " {:>9} {:>9} {:>7}  " * 2 + " {:>7} {:>7}"

Metrics = dict[str, float]


@dataclass(frozen=True)
class Case:
    file: Path
    assignments: list[str]
    seconds: float | None

    def get_arguments(self) -> list[str]:
        time = ["--time", str(self.seconds)] if self.seconds else []
        return [str(self.file), *(f"--set={text}" for text in self.assignments), *time]


def run_measurement(*command: str | Path) -> Metrics:
    """Run `command`, and return its standard output parsed as JSON."""
    environment = {key: value for key, value in os.environ.items() if key not in BLAS_OVERRIDES}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    metrics: Metrics = json.loads(result.stdout)
    return metrics


def make_commands(with_python: bool) -> dict[str, list[str | Path]]:
    """Return the nefsim command for each setting. The caller appends the model's arguments."""
    command: list[str | Path] = [PROGRAM_DIRECTORY / "nefsim", "run", "--stats", "-"]
    commands = {name: [*command, *options] for name, options in SETTINGS.items()}
    return {**commands, "Python": [*NENGO_COMMAND, "--nefsim"]} if with_python else commands


def measure_median_times(case: Case, repeats: int, with_python: bool) -> dict[str, Metrics]:
    """Return the median times of Nengo and each nefsim command, interleaved to cancel drift."""
    runs = defaultdict(list)
    for _ in range(repeats):
        nengo_result = run_measurement(*NENGO_COMMAND, *case.get_arguments())
        runs["Nengo"].append(nengo_result)
        for name, command in make_commands(with_python).items():
            nefsim_result = run_measurement(*command, *case.get_arguments())
            if any(nefsim_result[size] != nengo_result[size] for size in ("neurons", "steps")):
                sys.exit(
                    f"{case.file}: neurons or steps differ: {nengo_result} and {nefsim_result}"
                )
            runs[name].append(nefsim_result)
    return {
        name: {stage: statistics.median(run[stage] for run in samples) for stage in STAGES}
        | {"python_nodes": samples[0].get("python_nodes", 0)}
        for name, samples in runs.items()
    }


def measure_mean_rates(case: Case) -> list[str]:
    nengo_result = run_measurement(*NENGO_COMMAND, *case.get_arguments(), "--rate")
    nefsim_result = run_measurement(
        PROGRAM_DIRECTORY / "mean_rate", case.file, str(case.seconds or 0), *case.assignments
    )
    return [f"{result['mean_rate']:.1f}" for result in (nengo_result, nefsim_result)]


def format_seconds(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def format_python_note(times: dict[str, Metrics]) -> str:
    time_ratio = times["Python"]["run_seconds"] / times["default"]["run_seconds"]
    node_count = times["Python"]["python_nodes"]
    return f"{'':13}Python nodes: {node_count:.0f}; step time is {time_ratio:.2f}x the default"


def print_report(cases: list[Case], repeats: int, with_rates: bool, with_python: bool) -> None:
    print(f"Medians of {repeats}, on {len(os.sched_getaffinity(0))} processors")
    print(f"{'':24}{' build ':-^28}  {' steps ':-^28}  {' rate, Hz ':-^16}")
    print(
        ROW_FORMAT.format("model", "settings", *["Nengo", "nefsim", "ratio"] * 2, "Nengo", "nefsim")
    )
    ratios = defaultdict(list)
    for case in cases:
        times = measure_median_times(case, repeats, with_python)
        rates = measure_mean_rates(case) if with_rates else ["", ""]
        for name in make_commands(with_python):
            cells = []
            for stage in STAGES:
                nengo_result, nefsim_result = times["Nengo"][stage], times[name][stage]
                if case.file.stem != VARIANT_MODEL or len(cases) == 1:
                    ratios[name, stage].append(nengo_result / nefsim_result)
                cells += [
                    format_seconds(nengo_result),
                    format_seconds(nefsim_result),
                    f"{nengo_result / nefsim_result:.1f}x",
                ]
            cells += rates if name == "default" else ["", ""]
            print(ROW_FORMAT.format(case.file.stem, name, *cells).rstrip(), flush=True)
        if with_python:
            print(format_python_note(times))
    for name in make_commands(with_python):
        build, steps = (f"{statistics.geometric_mean(ratios[name, s]):.1f}x" for s in STAGES)
        print(ROW_FORMAT.format("geom. mean", name, "", "", build, "", "", steps, "", "").rstrip())


def read_param_names(file: Path) -> set[str]:
    return set(yaml.safe_load(file.read_text()).get("params", {}))


def main() -> None:
    known_models = {file.stem: file for file in sorted(BENCHMARK_DIRECTORY.glob("*.yaml"))}
    parser = argparse.ArgumentParser("tests/benchmarks/run.sh", description=__doc__)
    add = parser.add_argument
    add(
        "models",
        nargs="*",
        metavar="MODEL",
        help=f"a file, or any of: {', '.join(known_models)} (all)",
    )
    add("--repeats", type=int, default=3, metavar="N", help="runs per measurement (3)")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="override the param NAME")
    add("--time", type=float, metavar="SECONDS", help="override each model's time")
    add("--no-rates", action="store_true", help="skip the runs that measure the firing rates")
    add("--python", action="store_true", help="also time the Python package")
    options = parser.parse_args()

    files = [known_models.get(name, Path(name)) for name in options.models or known_models]
    if missing := [str(file) for file in files if not file.is_file()]:
        parser.error(f"no such model: {', '.join(missing)}")
    if options.repeats < 1 or (options.time is not None and options.time <= 0):
        parser.error("--repeats and --time must be positive")
    names = {text: text.partition("=")[0] for text in options.set}
    if unknown := set(names.values()).difference(*map(read_param_names, files)):
        parser.error(f"no selected model has the param {', '.join(sorted(unknown))}")
    cases = [
        Case(
            file,
            [text for text, name in names.items() if name in read_param_names(file)],
            options.time,
        )
        for file in files
    ]
    print_report(
        cases, options.repeats, with_rates=not options.no_rates, with_python=options.python
    )


if __name__ == "__main__":
    main()
