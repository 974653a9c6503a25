"""Times place-cell training, with data generation, in nefsim, PyTorch and JAX on one core."""

import argparse
import importlib
import json
import os
import subprocess
import time
from pathlib import Path

PROJECT_ROOT = Path(__file__).resolve().parents[2]
CASES = ["256x1", "256x32", "64x1", "1024x1", "64x32", "1024x32"]


def time_nefsim(hidden_size: int, batch_size: int, seconds: float) -> float:
    """Return seconds per trial. A short calibration run sets the trial count to last `seconds`."""

    def time_updates(update_count: int) -> float:
        command = [
            str(PROJECT_ROOT / "build/bin/nefsim"),
            "train",
            "--threads",
            "1",
            "--stats",
            "-",
        ]
        command += [
            str(PROJECT_ROOT / "models/place_cells_adam.yaml"),
            "--trials",
            str(update_count * batch_size),
        ]
        command += ["--weights", "/dev/null"]
        for assignment in (f"n={hidden_size}", f"batch={batch_size}", "test_trials=1"):
            command += ["--set", assignment]
        stats = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        return float(stats["train_seconds"] / stats["trials"])

    return time_updates(
        max(2, round(seconds / batch_size / time_updates(max(1, 16 // batch_size))))
    )


def time_library(library: str, hidden_size: int, batch_size: int, seconds: float) -> float:
    """Return seconds per trial, excluding one update that compiles and warms up."""
    module = importlib.import_module(f"tests.benchmarks.place_cells_{library}")
    update = module.make_update(hidden_size, batch_size)
    update()
    start = time.perf_counter()
    update_count = 0
    while (elapsed := time.perf_counter() - start) < seconds:
        update()
        update_count += 1
    return elapsed / update_count / batch_size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, metavar="HIDDENxBATCH")
    parser.add_argument("--seconds", type=float, default=3, help="duration of each measurement")
    arguments = parser.parse_args()
    # Before the libraries are imported, so that their thread pools see one processor.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    print("Milliseconds per trial, and the ratio to nefsim's time")
    print(f"{'hidden':>6} {'batch':>5} {'nefsim':>8} {'PyTorch':>16} {'JAX':>16}")
    for case in arguments.cases:
        hidden_size, batch_size = map(int, case.split("x"))
        nefsim_seconds = time_nefsim(hidden_size, batch_size, arguments.seconds)
        line = f"{hidden_size:6} {batch_size:5} {nefsim_seconds * 1e3:8.3f}"
        for library in ("torch", "jax"):
            library_seconds = time_library(library, hidden_size, batch_size, arguments.seconds)
            line += f" {library_seconds * 1e3:8.2f} {library_seconds / nefsim_seconds:6.1f}x"
        print(line, flush=True)


if __name__ == "__main__":
    main()
