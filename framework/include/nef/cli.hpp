#pragma once

#include <nef/catalogue.hpp>

namespace nef {

/// Runs the `nefsim` command with the arguments of `main` and the types in `catalogue`. Returns the
/// exit status: 0 on success, 2 for an invalid model or invalid arguments, and 1 for other errors.
int run_command_line(int argc, const char* const* argv, const Catalogue& catalogue);

} // namespace nef
