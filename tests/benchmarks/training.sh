#!/usr/bin/env bash
# Installs PyTorch and JAX (some gigabytes), builds nefsim, and times training in each. See --help.
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../setup.sh"

build_target nefsim_command
install_python_tools "$project_root/tests/benchmarks/training-requirements.txt"
PYTHONPATH=$project_root exec python -m tests.benchmarks.training "$@"
