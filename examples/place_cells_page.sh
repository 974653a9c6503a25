#!/usr/bin/env bash
# Writes a report on the trained place-cell network: animation, rate maps, collisions and loss.
#   examples/place_cells_page.sh [PAGE.html [WEIGHTS.npz [STEPS]]]
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"

build_target place_cells_page
exec "$build/bin/place_cells_page" "${1:-$build/place_cells.html}" "${@:2}"
