#!/usr/bin/env bash
# Builds the last commit through FetchContent and as packages, and runs those on older processors.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
install_packages dpkg-dev file git qemu-user

options=(-DCMAKE_BUILD_TYPE=Release -DNEFSIM_PORTABLE=ON -DNEFSIM_MPI=OFF)
# Unoptimized, which halves the compile time. The packages below test the optimized build.
check_host fetched "${options[@]}" -DCMAKE_CXX_FLAGS_RELEASE="-O0 -DNDEBUG" \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
  -DNEFSIM_URL="file://$project_root" -DNEFSIM_COMMIT="$(git -C "$project_root" rev-parse HEAD)"

echo "== FetchContent adds no tests, examples, installed files or flags"
if grep -E ' -o _deps/nefsim-build/(tests|examples)/' fetched/compile_commands.json; then
  fail "FetchContent builds the tests or examples listed above"
fi
expect_success cmake --install fetched --prefix "$temporary_directory/host-prefix"
[[ ! -e host-prefix ]] || fail "the host installs nefsim's files"
flags=$(grep '"command": .*CMakeFiles/host.dir/' fetched/compile_commands.json |
  grep -oE ' -[^ ]+' | grep -vE '^ -(I.*|isystem|o|c)$' | tr -d '\n')
[[ $flags == " -O0 -DNDEBUG" ]] || fail "the host is compiled with$flags"

echo "== CPack"
expect_success cmake -S fetched/_deps/nefsim-src -B packed "${options[@]}" \
  -DNEFSIM_BUILD_TESTS=OFF -DNEFSIM_BUILD_EXAMPLES=OFF
expect_success cmake --build packed --target package

echo "== the .deb"
depends=$(dpkg-deb --field packed/nefsim_*.deb Depends)
for package in libeigen3-dev libfmt libhwy libyaml-cpp libzip; do
  [[ $depends == *$package* ]] || fail "the .deb does not depend on $package, only on $depends"
done
expect_success apt-get install --simulate "$temporary_directory"/packed/nefsim_*.deb
dpkg-deb --extract packed/nefsim_*.deb deb
check_install_tree "$temporary_directory/deb/usr"
check_host from-deb -DCMAKE_PREFIX_PATH="$temporary_directory/deb/usr"

echo "== the tarball"
prefix=$temporary_directory/tarball
mkdir "$prefix"
tar -xf packed/nefsim-*.tar.gz -C "$prefix" --strip-components=1
check_install_tree "$prefix"
check_host from-tarball -DCMAKE_PREFIX_PATH="$prefix"
expect_success cmake -S "$prefix/share/nefsim/examples" -B examples -DCMAKE_PREFIX_PATH="$prefix"
expect_success cmake --build examples --target arm_control
expect_success examples/arm_control

[[ $(uname -m) == x86_64 ]] || exit 0
# Opteron_G1 supports only up to SSE2, and Haswell supports AVX2 but not AVX-512.
for processor in Opteron_G1 Haswell; do
  echo "== on an emulated $processor"
  emulator=(qemu-x86_64 -cpu "$processor,check=off")
  expect_no_output "${emulator[@]}" from-deb/host
  expect_no_output "${emulator[@]}" from-tarball/host
  for model in "$prefix"/share/nefsim/examples/*.yaml; do
    expect_success "${emulator[@]}" "$prefix/bin/nefsim" run "$model" --time 0.01
  done
done
