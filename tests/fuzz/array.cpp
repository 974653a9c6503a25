// Reads a CSV, NPY or NPZ file.

#include "tests/fuzz/fuzz.hpp"
#include "tests/support/command.hpp"

#include <nef/array_file.hpp>

#include <algorithm>
#include <cmath>

void nef::fuzz::run_fuzz_target(std::string_view bytes) {
  static const test::Workspace workspace;
  workspace.write("array", std::string(bytes));
  if (bytes.starts_with("PK")) {
    read_npz(workspace.get_path("array"));
  }
  const Array array = read_array(workspace.get_path("array"));
  assert_invariant(array.size() == count_elements(array.shape()),
                   "the array's size equals the element count of its shape");
  assert_invariant(
      std::ranges::none_of(array.values(), [](double value) { return std::isnan(value); }),
      "the array contains no NaN");
}
