#!/usr/bin/env bash
# Installs a finished build, moves it, and uses it from other projects.
#   tests/packaging/installed.sh [BUILD_DIRECTORY]
tested_build_directory=$(realpath "${1:-$(dirname "${BASH_SOURCE[0]}")/../../build}")
# shellcheck source=tests/packaging/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

echo "== cmake --install, then relocation"
prefix="$temporary_directory/moved here"
expect_success cmake --install "$tested_build_directory" --prefix "$temporary_directory/first"
mv first "$prefix"
check_install_tree "$prefix"
if grep -rF --include='*.cmake' -e "$project_root/" -e "$temporary_directory" "$prefix"; then
  fail "the CMake package contains the path of the checkout or of the install prefix"
fi

echo "== the library exports only namespace nef, and no Eigen symbols"
nm --dynamic --defined-only --format=just-symbols "$(find "$prefix" -name libnefsim.so)" >symbols
grep -q Simulation symbols || fail "nm found no symbols"
if grep -E '[^0-9]5Eigen' symbols || grep -vE '^_Z(T[ISV])?NK?3nef' symbols; then
  fail "the symbols listed above must not be exported"
fi

export CMAKE_PREFIX_PATH=$prefix
check_host plain -DCMAKE_CXX_FLAGS="-O0 -Wall -Wextra -Werror"
check_host native -DCMAKE_CXX_FLAGS="-O1 -march=native"
check_host sanitized -DCMAKE_CXX_FLAGS=-fsanitize=address
clang_stdlib=$(get_clang_stdlib_flag)
check_host clang -DCMAKE_CXX_COMPILER=clang++-22 \
  -DCMAKE_CXX_FLAGS="$clang_stdlib -Wall -Wextra -Werror"

echo "== pkg-config"
library_directory=$(dirname "$(find "$prefix" -name libnefsim.so)")
# xargs parses the escaped space in the prefix.
PKG_CONFIG_PATH=$library_directory/pkgconfig pkg-config --cflags --libs nefsim |
  expect_success xargs "$gcc" -std=c++20 host-source/main.cpp -o pkg-config-host
LD_LIBRARY_PATH=$library_directory expect_no_output ./pkg-config-host

echo "== each header compiles alone, and includes no private dependency"
cd "$prefix/include"
read -ra eigen < <(pkg-config --cflags eigen3)
find nef -name '*.hpp' -print0 |
  xargs -0 -n1 -P"$CMAKE_BUILD_PARALLEL_LEVEL" \
    clang++-22 "$clang_stdlib" -std=c++20 -fsyntax-only -xc++-header -I. "${eigen[@]}"
if grep -rhE '^ *# *include' nef | grep -vE '<(nef/.*|Eigen/.*|[a-z_]+)>'; then
  fail "public headers may include only each other, Eigen and the standard library"
fi
