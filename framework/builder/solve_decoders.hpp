#pragma once

#include <nef/built_model.hpp>

namespace nef {

/// Solves for each decoded connection and probe that has neither decoders nor weights yet.
/// Tunings and transforms must already be sampled or loaded.
void solve_decoders(BuiltModel& model, ThreadPool& pool);

} // namespace nef
