#!/usr/bin/env bash
# Builds the Python package and the library in build/, and tests it. Arguments are passed to pytest.
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../setup.sh"
cd "$project_root"

install_python_tools tests/python/requirements.txt
build_target nefsim_command
build_python_package
python -m pytest "$@"
