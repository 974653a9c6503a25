#!/usr/bin/env bash
# Compares the solver in custom_solver.cpp with the built-in ones, in a table and an HTML report.
#   examples/custom_solver.sh [SEEDS [PAGE.html]]
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"

build_target custom_solver
exec "$build/bin/custom_solver" "${1:-100}" "${2:-$build/custom_solver.html}" "${@:3}"
