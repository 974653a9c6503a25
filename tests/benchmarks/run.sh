#!/usr/bin/env bash
# Installs Nengo, builds nefsim, and times both on the same models. See --help.
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../setup.sh"

build_target benchmark_programs
install_python_tools "$project_root/tests/reference/requirements.txt"
if [[ " $* " == *" --python "* ]]; then
  install_python_tools "$project_root/tests/python/requirements.txt"
  build_python_package
fi
PYTHONPATH=$project_root:$build/python exec python -m tests.benchmarks.benchmark "$@"
