"""Run clang-tidy on C++ sources, with several sources per translation unit.

    tidy.py BUILD_DIRECTORY COMPILER_FLAG SOURCE...

clang-tidy spends nearly all of its time on the standard, Eigen and GoogleTest headers, once per
translation unit, so a directory's sources are included together. If their file-local names collide,
the sources that fail to parse are checked in a separate unit.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROJECT_ROOT = Path(__file__).resolve().parent.parent
COMPILE_ERROR = re.compile(r"^(.+?):\d+:\d+: error: .*\[clang-diagnostic-error\]$", re.MULTILINE)


def get_compiler_flags(build_directory: Path) -> list[str]:
    """Return every include directory and definition of the build, for one instruction set."""
    flags = ["-std=c++23", "-w", "-ferror-limit=0", "-DHWY_COMPILE_ONLY_STATIC"]
    for entry in json.loads((build_directory / "compile_commands.json").read_text()):
        if "site-packages" in entry["file"]:
            continue  # nanobind's definitions for its own sources would break code that uses it.
        arguments = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags += [
            argument for argument in arguments if argument.startswith(("-I", "-isystem", "-D"))
        ]
    return list(dict.fromkeys(flags))


def run_clang_tidy(sources: list[Path], flags: list[str]) -> tuple[bool, str]:
    """Return whether the sources pass as one translation unit, and clang-tidy's output."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{source}" // NOLINT\n' for source in sources)
        unit.flush()
        config = f"--config-file={PROJECT_ROOT / '.clang-tidy'}"
        command = ["clang-tidy-22", "--quiet", config, unit.name, "--", *flags]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.returncode == 0, result.stdout + result.stderr


def get_group_key(source: Path) -> Path | str:
    """Return a key that is equal for sources that are likely to include the same headers."""
    text = source.read_text()
    if re.search(r"^int main\(|fuzz/fuzz.hpp", text, re.MULTILINE):
        return source
    if "hwy/foreach_target.h" in text:
        return f"Highway in {source.relative_to(PROJECT_ROOT).parts[0]}"
    return source.parent


def check_sources(sources: list[Path], flags: list[str]) -> bool:
    start_time = time.monotonic()
    passed, report = run_clang_tidy(sources, flags)
    unparsed = {Path(name) for name in COMPILE_ERROR.findall(report)}
    if unparsed and len(sources) > 1:
        deferred_sources = [source for source in sources[1:] if source in unparsed] or sources[-1:]
        remaining_sources = [source for source in sources if source not in deferred_sources]
        return check_sources(remaining_sources, flags) & check_sources(deferred_sources, flags)
    count_suffix = f" and {len(sources) - 1} more" if len(sources) > 1 else ""
    elapsed_seconds = time.monotonic() - start_time
    heading = f"{elapsed_seconds:4.0f} s  {sources[0].relative_to(PROJECT_ROOT)}{count_suffix}"
    print(heading if passed else f"{heading}\n{report}", flush=True)
    return passed


def main() -> int:
    flags = [*get_compiler_flags(Path(sys.argv[1])), sys.argv[2]]
    groups = defaultdict(list)
    for name in sys.argv[3:]:
        source = Path(name).resolve()
        groups[get_group_key(source)].append(source)
    units = sorted(groups.values(), key=len, reverse=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda unit: check_sources(unit, flags), units))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
