#!/usr/bin/env bash
# Prints and plots error against the number of sample points.
#   examples/solvers_points.sh [SEEDS [PAGE.html]]
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"

build_target solvers_points
exec "$build/bin/solvers_points" "${1:-50}" "${2:-$build/solvers_points.html}" "${@:3}"
