"""Time every component type against Nengo, at two sizes, through YAML and through C++.

Prints the speedups over Nengo in ascending order, as ratios of the median step time or, for
solvers, build time. Each measurement runs for tens of milliseconds. nefsim uses its default
settings. Nengo has its decoder cache off, and its time is the minimum of those with one BLAS thread
and with all.
"""

import argparse
import math
import re
import statistics
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from tests.benchmarks.benchmark import PROGRAM_DIRECTORY, run_measurement
from tests.benchmarks.breadth.cases import SIZES, Case, read_cases
from tests.benchmarks.nengo_side import warm_up
from tests.reference.nengo_model import NengoModel

RUN_SECONDS = 0.025
FRONTENDS = ("YAML", "C++")
StepTimer = Callable[[int], float]  # Maps a step count to the elapsed seconds.
Times = dict[str, float]  # Keyed by implementation name.


def time_call(action: Callable[[], Any]) -> float:
    start_time = time.perf_counter()
    action()
    return time.perf_counter() - start_time


def wait_until_idle() -> None:
    """Wait until BLAS threads stop spinning, so that they do not slow the next measurement."""
    while True:
        start_cpu_time = time.process_time()
        time.sleep(0.005)
        if time.process_time() - start_cpu_time < 0.001:
            return


def measure_median_time(case: Case, time_steps: StepTimer, repeats: int) -> float:
    wait_until_idle()
    if case.family == "solver":
        return statistics.median(time_steps(1) for _ in range(repeats))
    # File cases run longer, to amortize the fixed cost of opening and closing the file.
    target_seconds = 6 * RUN_SECONDS if case.family == "file" else RUN_SECONDS
    steps = 8
    while True:
        seconds = time_steps(steps)
        if seconds > 0.7 * target_seconds:
            seconds = statistics.median([seconds, *(time_steps(steps) for _ in range(repeats - 1))])
            if seconds > 0.5 * target_seconds:
                return seconds / steps
        steps = math.ceil(steps * min(target_seconds / seconds, 100))


def measure_nengo_time(case: Case, time_steps: StepTimer, repeats: int) -> float:
    """Return the faster of one and all BLAS threads. Two on one processor can be 10x slower."""
    with threadpool_limits(1):
        single_thread_time = measure_median_time(case, time_steps, repeats)
    return min(single_thread_time, measure_median_time(case, time_steps, repeats))


def make_nengo_timer(case: Case, model: NengoModel, simulator: Any, output_file: Path) -> StepTimer:
    def run_steps(steps: int) -> None:
        simulator.run_steps(steps)
        if case.family == "file":
            times, values = simulator.trange()[-steps:], simulator.data[model.probes["out"]]
            if case.component == "npz":
                np.savez(output_file, t=times, out=values)
            else:
                np.savetxt(output_file, np.column_stack([times, values]), delimiter=",")
            simulator.clear_probes()

    return lambda steps: time_call(lambda: run_steps(steps))


def measure_baseline_times(case: Case, file: Path, output_file: Path, repeats: int) -> Times:
    model = NengoModel(file)
    if case.family == "solver":
        build = measure_nengo_time(
            case, lambda _: time_call(lambda: model.make_simulator().close()), repeats
        )
        return {"Nengo": build}
    with model.make_simulator() as simulator:
        times = {
            "Nengo": measure_nengo_time(
                case, make_nengo_timer(case, model, simulator, output_file), repeats
            )
        }
        if case.family == "integrators":
            from tests.benchmarks.breadth.lif_jax import make_jax_timer

            simulator.run_steps(200)
            times["JAX"] = measure_median_time(case, make_jax_timer(model, simulator), repeats)
    return times


def measure_nefsim_times(case: Case, file: Path, output_file: Path, repeats: int) -> Times:
    stage = "build_seconds" if case.family == "solver" else "run_seconds"

    def time_yaml_model(steps: int) -> float:
        output_options = [f"--out={output_file}"] if case.family == "file" else []
        start_time = time.perf_counter()
        stats = run_measurement(
            PROGRAM_DIRECTORY / "nefsim",
            "run",
            file,
            f"--time={steps}e-3",
            "--stats=-",
            *output_options,
        )
        # The statistics exclude closing the output file, so file cases time the whole process.
        return (
            time.perf_counter() - start_time - stats["build_seconds"]
            if output_options
            else stats[stage]
        )

    program: list[str | Path] = [PROGRAM_DIRECTORY / "breadth_cases", case.family, case.component]

    def time_cpp_model(steps: int) -> float:
        return run_measurement(
            *program, output_file, f"steps={steps}", *case.format_integer_params()
        )[stage]

    times = {"YAML": measure_median_time(case, time_yaml_model, repeats)}
    if case.name != "file: csv":  # Only the command writes CSV.
        if not run_measurement(*program, file, *case.format_integer_params())["same"]:
            sys.exit(f"{case.name}: cases.cpp and cases.yaml describe different models")
        times["C++"] = measure_median_time(case, time_cpp_model, repeats)
    return times


def time_case(case: Case, directory: Path, repeats: int) -> Times:
    file = directory / "model.yaml"
    output_file = directory / ("out.csv" if case.component == "csv" else "out.npz")
    baseline_times = measure_baseline_times(
        case, case.write_model(file, for_nengo=True), output_file, repeats
    )
    return baseline_times | measure_nefsim_times(case, case.write_model(file), output_file, repeats)


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |")


def print_table(results: dict[str, dict[str, Times]], baseline: str) -> None:
    rows = []
    for name, sizes in results.items():
        cells = [name]
        ratios: list[float] = []
        for times in (sizes.get(size, {}) for size in SIZES):
            speedups = {
                frontend: times[baseline] / times[frontend]
                for frontend in FRONTENDS
                if {baseline, frontend} <= set(times)
            }
            ratios += speedups.values()
            cells.append(f"{times[baseline] * 1e6:,.1f}" if speedups else "")
            cells += [
                f"{speedups[frontend]:.1f}" if frontend in speedups else ""
                for frontend in FRONTENDS
            ]
        rows += [(min(ratios), cells)] if ratios else []
    if rows:
        print()
        print_row(
            ["Case", *(text for s in SIZES for text in (f"{baseline}, {s} (µs)", *FRONTENDS))]
        )
        print_row(["---", *["--:"] * 6])
        for _, cells in sorted(rows):
            print_row(cells)


def main() -> None:
    parser = argparse.ArgumentParser("tests/benchmarks/breadth.sh", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a regular expression for names")
    parser.add_argument(
        "--repeats", type=int, default=3, metavar="N", help="runs per measurement (3)"
    )
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be positive")
    try:
        cases = [c for c in read_cases() if re.search(options.filter, c.name, re.IGNORECASE)]
    except re.error as error:
        parser.error(f"the filter is not a regular expression: {error}")
    if not cases:
        parser.error(
            f"no case matches; choose from {'; '.join(sorted({c.name for c in read_cases()}))}"
        )

    warnings.simplefilter("ignore")  # Nengo warns about the small number of evaluation points.
    warm_up()
    builds: dict[str, dict[str, Times]] = defaultdict(dict)
    steps: dict[str, dict[str, Times]] = defaultdict(dict)
    with tempfile.TemporaryDirectory() as directory:
        for case in cases:
            print(f"{case.name}, {case.size}", file=sys.stderr)
            results = builds if case.family == "solver" else steps
            results[case.name][case.size] = time_case(case, Path(directory), options.repeats)
    print_table(steps, "Nengo")
    print_table(builds, "Nengo")
    print_table(steps, "JAX")


if __name__ == "__main__":
    main()
