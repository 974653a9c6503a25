#!/usr/bin/env bash
# Installs missing dependencies, builds everything, and runs the tests.
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"

full=false
cmake_options=()
for argument in "$@"; do
  case $argument in
  --full) full=true ;;
  -D*) cmake_options+=("$argument") ;;
  *)
    echo "usage: tests/run.sh [--full] [-DCMAKE_OPTION=VALUE...]" >&2
    echo "  --full  also the slow tests, the sanitizers, short runs of the fuzzers and of the" >&2
    echo "          benchmark, FetchContent, the .deb and the tarball, and the Python package:" >&2
    echo "          its tests, its installation, and Nengo's own test suite" >&2
    exit 2
    ;;
  esac
done

install_packages clang-22 libopenmpi-dev openmpi-bin
build_target all -DNEFSIM_BUILD_TESTS=ON "${cmake_options[@]}"
ctest_options=(--test-dir "$build" --output-on-failure --no-tests=error --parallel "$(nproc)")
if $full; then
  install_packages chromium graphviz
  ctest "${ctest_options[@]}" --build-config Full --label-exclude quick
  "$project_root/tests/sanitizers.sh" --full
  "$project_root/tests/fuzz/run.sh" 10
  "$project_root/tests/benchmarks/run.sh" small rates --repeats 1 --time 0.2 --python
  "$project_root/tests/packaging/portable.sh"
  "$project_root/tests/python/run.sh"
  "$project_root/tests/python/installed.sh"
else
  ctest "${ctest_options[@]}"
fi
