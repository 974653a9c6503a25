#!/usr/bin/env bash
# Installs Nengo and JAX, builds nefsim, and times every component type in each. See --help.
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../setup.sh"

build_target nefsim_command
build_target breadth_cases
install_python_tools "$project_root/tests/benchmarks/breadth/requirements.txt"
# These pin OpenBLAS to one processor's kernels, which can halve Nengo's speed on another.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
PYTHONPATH=$project_root exec python -m tests.benchmarks.breadth.suite "$@"
