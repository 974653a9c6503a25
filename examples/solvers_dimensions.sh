#!/usr/bin/env bash
# Prints and plots each solver's error and time, from 1 to 64 dimensions.
#   examples/solvers_dimensions.sh [SEEDS [PAGE.html]]
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"

build_target solvers_dimensions
exec "$build/bin/solvers_dimensions" "${1:-10}" "${2:-$build/solvers_dimensions.html}" "${@:3}"
