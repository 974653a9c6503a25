#!/usr/bin/env bash
# Installs missing dependencies, builds build/bin/nefsim, and runs a model.
#   examples/run.sh [MODEL] [OPTION...]     The options are those of `nefsim run`.
# With no arguments, it runs channel.yaml and writes an HTML report.
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"

if (($# == 0)); then
  set -- "$project_root/examples/channel.yaml" --report "$build/channel.html"
elif [[ $1 == -* ]]; then
  set -- "$project_root/examples/channel.yaml" "$@"
fi
build_target nefsim_command
exec "$build/bin/nefsim" run "$@"
