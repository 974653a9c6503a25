#!/usr/bin/env bash
# Builds nefsim, and times thread scaling, host step latency and very large models. See --help.
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../setup.sh"

build_target benchmark_programs
install_python_tools "$project_root/tests/reference/requirements.txt"
PYTHONPATH=$project_root exec python -m tests.benchmarks.scale "$@"
