# shellcheck shell=bash
# Shared by the run.sh scripts, which source it. It writes only to standard error.
set -euo pipefail

project_root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$project_root/build
gcc=${CXX:-c++}

# install_packages NAME...: installs the named Debian or Ubuntu packages that are missing.
install_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu; assuming that these packages are installed: $*"
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
} >&2

# require_version NAME MIN_VERSION FOUND_VERSION REMEDY: exits if the tool is missing or older.
require_version() {
  printf '%s\n' "$2" "${3:-0}" | sort --version-sort --check=silent && return
  echo "nefsim requires $1 $2 or later, but found ${3:-none}. $4"
  exit 1
} >&2

# check_toolchain: checks GCC and CMake. Neither is installed here, as Debian's may be too old.
check_toolchain() {
  local gcc_version cmake_version
  gcc_version=$("$gcc" -dumpfullversion 2>/dev/null) || true
  cmake_version=$(cmake --version 2>/dev/null | grep -oE '[0-9]+(\.[0-9]+)+') || true
  require_version GCC 16 "$gcc_version" "Put its c++ first on PATH, or set CXX to its g++."
  require_version CMake 4.4 "$cmake_version" "It is at https://cmake.org/download/."
}

# get_clang_stdlib_flag: prints the option that gives Clang the standard library of GCC 16.
get_clang_stdlib_flag() {
  echo "--gcc-install-dir=$(dirname "$("$gcc" -print-libgcc-file-name)")"
}

# build_target TARGETS [CMAKE_OPTION...]: installs what the build needs, then builds in $build.
build_target() {
  local targets
  read -ra targets <<<"$1"
  shift
  install_packages ninja-build ccache pkg-config libboost-dev libcli11-dev \
    libeigen3-dev libfmt-dev libgmock-dev libgtest-dev libhwy-dev librandom123-dev \
    libjs-chart.js libyaml-cpp-dev libzip-dev nlohmann-json3-dev
  if (($#)) || [[ ! -f $build/compile_commands.json ]]; then
    # Unlike -G, the variable does not conflict with an already configured build directory.
    CMAKE_GENERATOR=Ninja cmake -S "$project_root" -B "$build" "$@"
  fi
  cmake --build "$build" --target "${targets[@]}" \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
} >&2

# build_instrumented TARGETS SANITIZER_FLAGS: builds with Clang and the given sanitizer flags.
# To limit compile time, the kernels are built for one instruction set (AVX2, if available), and
# UndefinedBehaviorSanitizer skips Highway's own headers.
build_instrumented() {
  local flags="-O1 -g1 -DNDEBUG -DHWY_COMPILE_ONLY_STATIC -fno-sanitize-recover=all"
  flags+=" -fsanitize-ignorelist=$project_root/tests/sanitizer_ignorelist.txt"
  if grep -qw avx2 /proc/cpuinfo; then
    flags+=" -march=haswell -maes"
  fi
  install_packages clang-22 libclang-rt-22-dev llvm-22
  build_target "$1" -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS="$(get_clang_stdlib_flag) $2" \
    -DCMAKE_BUILD_TYPE=Instrumented -DCMAKE_CXX_FLAGS_INSTRUMENTED="$flags" \
    -DNEFSIM_PORTABLE=ON -DNEFSIM_BUILD_EXAMPLES=OFF -DNEFSIM_INSTALL=OFF -DNEFSIM_MPI=OFF
}

# install_python_tools REQUIREMENTS_FILE: installs them in build/venv, and prepends that to PATH.
install_python_tools() {
  if [[ ! -x $build/venv/bin/pip ]]; then
    install_packages python3-venv
    echo "Installing Python packages in $build/venv, as listed in $1"
    python3 -m venv "$build/venv"
  fi
  "$build/venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$1"
  PATH=$build/venv/bin:$PATH
} >&2

# build_python_package: builds it in build/python, and sets PYTHONPATH. Requires nanobind in
# build/venv.
build_python_package() {
  install_packages python3-dev
  build_target nefsim_python -DNEFSIM_BUILD_PYTHON=ON -DPython_EXECUTABLE="$build/venv/bin/python"
  export PYTHONPATH=$build/python
}

check_toolchain
