#!/usr/bin/env bash
# Runs tests under AddressSanitizer with UndefinedBehaviorSanitizer.
# With --full, runs every test program, and then the multithreaded ones under ThreadSanitizer.
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"

address_tests=(arrays engine expression model_file parity)
thread_tests=()
if [[ ${1:-} == --full ]]; then
  mapfile -t address_tests < <(
    find "$project_root"/tests/{unit,integration} -name '*_test.cpp' -printf '%h\n' |
      sed 's|.*/||' | sort -u
  )
  thread_tests=(builder compare embedding engine graph parity sweep training)
fi

# run_sanitized_tests BUILD_SUBDIRECTORY SANITIZERS TEST...
run_sanitized_tests() {
  local build=$build/$1 tests=("${@:3}")
  echo "== $2: ${tests[*]}"
  build_instrumented "${tests[*]/#/test_}" "-fsanitize=$2 -DNEFSIM_SANITIZED"
  # ThreadSanitizer cannot start where addresses are randomized as widely as on newer kernels.
  CXX=clang++-22 CXXFLAGS="$(get_clang_stdlib_flag) -fsanitize=$2" setarch --addr-no-randomize \
    ctest --test-dir "$build" --output-on-failure --no-tests=error \
    --parallel "$(nproc)" --tests-regex "^($(IFS='|' && echo "${tests[*]}"))$"
}

export TSAN_OPTIONS="halt_on_error=1 suppressions='$project_root/tests/thread_sanitizer_suppressions.txt'"
export UBSAN_OPTIONS=print_stacktrace=1
run_sanitized_tests address address,undefined,float-cast-overflow "${address_tests[@]}"
if ((${#thread_tests[@]})); then
  run_sanitized_tests thread thread "${thread_tests[@]}"
fi
