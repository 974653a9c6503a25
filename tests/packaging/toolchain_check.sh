#!/usr/bin/env bash
# Checks that setup.sh rejects an old or missing compiler or CMake, and names the required version.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# run_setup GCC_VERSION CMAKE_VERSION: sources setup.sh with stubs that report these versions.
run_setup() {
  mkdir -p stubs
  printf '#!/bin/sh\necho %s\n' "$1" >stubs/c++
  printf '#!/bin/sh\necho cmake version %s\n' "$2" >stubs/cmake
  chmod +x stubs/*
  env --unset=CXX PATH="$temporary_directory/stubs:$PATH" bash "$project_root/setup.sh" 2>&1
}

# expect_rejection MESSAGE COMMAND...
expect_rejection() {
  local output
  if output=$("${@:2}" 2>&1) || [[ $output != *"$1"* ]]; then
    fail "expected \"$1\" from ${*:2}, but got \"$output\""
  fi
}

expect_no_output run_setup 16.1.0 4.4.0
expect_no_output run_setup 17.0.1 4.10.2
expect_rejection "requires GCC 16 or later, but found 9.5.0" run_setup 9.5.0 4.4.0
expect_rejection "requires CMake 4.4 or later, but found 3.25.1" run_setup 16.1.0 3.25.1
expect_rejection "requires GCC 16 or later, but found none" \
  env CXX=./missing bash "$project_root/setup.sh"
