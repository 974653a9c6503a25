#!/usr/bin/env bash
# Stores Nengo's sampled parameters and probe data for each model (default: all in this directory).
#   tests/parity/pin.sh [tests/parity/NAME.yaml...]
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../setup.sh"

(($#)) || set -- "$project_root"/tests/parity/*.yaml
install_python_tools "$project_root/tests/reference/requirements.txt"
PYTHONPATH=$project_root exec python -m tests.reference.pin "$@"
