#pragma once

#include "framework/plan/plan.hpp"

namespace nef {

/// Sets `needs_double` on each ensemble, fixed matrix and transform of a finished plan that single
/// precision would compute inaccurately. The result depends only on parameters that no run
/// changes, so a resumed run makes the same choice as the run that was saved.
void mark_double_precision(Plan& plan);

} // namespace nef
