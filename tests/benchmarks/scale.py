"""Time nefsim alone: thread scaling, CPU contention, host step latency and very large models."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from tests.benchmarks.benchmark import BENCHMARK_DIRECTORY, PROGRAM_DIRECTORY, Metrics

THREAD_CASES = [
    ("small", "--time=200"),
    ("lorenz", "--time=100"),
    ("scale/web", "--time=40 --set=k=200"),
    ("scale/chain", "--time=40 --set=k=200"),
    ("scale/array", "--time=40 --set=k=200"),
    ("scale/web", "--time=8 --set=k=1000"),
    ("convolution", "--time=8"),
]


def run_model(model: str, arguments: str) -> Metrics:
    """Return a run's --stats, with its peak memory."""
    command = [
        f"{PROGRAM_DIRECTORY}/nefsim",
        "run",
        f"{BENCHMARK_DIRECTORY}/{model}.yaml",
        "--stats=-",
        *arguments.split(),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{model} failed")
    metrics: Metrics = json.loads(output)
    return {**metrics, "megabytes": usage.ru_maxrss * 1024 / 1e6}


def compute_medians(runs: list[Metrics]) -> Metrics:
    keys = ("neurons", "steps", "build_seconds", "run_seconds", "megabytes")
    return {key: statistics.median(run[key] for run in runs) for key in keys}


def get_step_microseconds(metrics: Metrics) -> float:
    return 1e6 * metrics["run_seconds"] / metrics["steps"]


@contextmanager
def occupy_all_cores() -> Iterator[None]:
    with ExitStack() as exit_stack:
        for _ in os.sched_getaffinity(0):
            busy_process = subprocess.Popen([sys.executable, "-c", "while True: pass"])
            exit_stack.enter_context(busy_process)
            exit_stack.callback(busy_process.kill)
        yield


def report_threads(cases: list[tuple[str, str]], repeats: int) -> None:
    print("| Model | Neurons | One thread, µs per step | All | Speedup |\n|---|--:|--:|--:|--:|")
    for model, arguments in cases:
        pairs = [
            (run_model(model, f"{arguments} --threads=1"), run_model(model, arguments))
            for _ in range(repeats)
        ]
        serial, parallel = (compute_medians(list(runs)) for runs in zip(*pairs, strict=True))
        serial_us, parallel_us = get_step_microseconds(serial), get_step_microseconds(parallel)
        print(
            f"| {model} | {serial['neurons']:,.0f} | {serial_us:.3g} | {parallel_us:.3g} "
            f"| {serial_us / parallel_us:.2f}x |"
        )


def report_sizes(repeats: int) -> None:
    print("| Model | Neurons | Build, s | Step, µs | Peak, MB |\n|---|--:|--:|--:|--:|")
    for model in ("scale/web", "scale/spaun_sized"):
        for count in (1000, 10000):
            metrics = compute_medians(
                [run_model(model, f"--set=k={count}") for _ in range(repeats)]
            )
            print(
                f"| {model} | {metrics['neurons']:,.0f} | {metrics['build_seconds']:.2f} "
                f"| {get_step_microseconds(metrics):.0f} | {metrics['megabytes']:.0f} |"
            )


def main() -> None:
    sections = ["threads", "busy", "host", "sizes"]
    parser = argparse.ArgumentParser("tests/benchmarks/scale.sh", description=__doc__)
    parser.add_argument("--only", choices=sections)
    parser.add_argument(
        "--repeats", type=int, default=3, metavar="N", help="runs per measurement (3)"
    )
    options = parser.parse_args()
    for section in [options.only] if options.only else sections:
        print(f"\n{section}:", flush=True)
        if section == "threads":
            report_threads(THREAD_CASES, options.repeats)
        elif section == "busy":
            with occupy_all_cores():
                report_threads([THREAD_CASES[2], THREAD_CASES[-1]], options.repeats)
        elif section == "host":
            subprocess.run([PROGRAM_DIRECTORY / "host_step"], check=True)
        else:
            report_sizes(options.repeats)


if __name__ == "__main__":
    main()
