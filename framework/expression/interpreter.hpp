#pragma once

#include <nef/expression.hpp>

#include <memory>

namespace nef::expression {

/// Returns an evaluator for `program`. Its error messages quote `source`.
std::unique_ptr<Evaluator> make_interpreter(Program program, double dt, const Formula& source);

} // namespace nef::expression
