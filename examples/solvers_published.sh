#!/usr/bin/env bash
# Repeats the published geometric decoder experiment: prints its tables and writes a report.
#   examples/solvers_published.sh [SEEDS [PAGE.html]]
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"

build_target solvers_published
exec "$build/bin/solvers_published" "${1:-1000}" "${2:-$build/solvers_published.html}" "${@:3}"
