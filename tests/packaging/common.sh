# shellcheck shell=bash
# Shared by the packaging tests, which run in a temporary directory outside the checkout.
# shellcheck source=setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../setup.sh"

temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT
cp -r "$project_root/tests/packaging/host" "$temporary_directory/host-source"
cd "$temporary_directory" || exit
export CMAKE_GENERATOR=Ninja CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER:-ccache}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# Paths relative to this directory give ccache hits across runs.
export CCACHE_BASEDIR=$temporary_directory

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect_success COMMAND...: fails, and prints the output, if COMMAND exits with a nonzero status.
expect_success() {
  local output
  output=$("$@" 2>&1) || fail "$*"$'\n'"$output"
}

# expect_no_output COMMAND...: fails if COMMAND prints anything or exits with a nonzero status.
expect_no_output() {
  local output
  if ! output=$("$@" 2>&1) || [[ -n $output ]]; then
    fail "$*"$'\n'"$output"
  fi
}

# check_host BUILD_DIRECTORY CMAKE_OPTION...: builds and runs the host project.
check_host() {
  echo "== host: $*"
  expect_success cmake -S host-source -B "$@"
  expect_success cmake --build "$1"
  expect_no_output "$1/host"
}

# check_install_tree PREFIX: checks the files in PREFIX, and that its command uses its library.
check_install_tree() {
  local file
  for file in include/nef/nef.hpp share/doc/nefsim/{copyright,third-party.txt} \
    share/nefsim/{README.md,docs/tutorial.md,examples/arm_control.cpp}; do
    [[ -s $1/$file ]] || fail "$1 lacks $file"
  done
  [[ $(ldd "$1/bin/nefsim") == *"libnefsim.so."[0-9]*" => $1/"* ]] ||
    fail "the command does not load the library in $1"
  expect_success "$1/bin/nefsim" run "$1/share/nefsim/examples/channel.yaml"
  expect_success "$1/bin/nefsim" check "$1/share/nefsim/models/place_cells.yaml"
}
