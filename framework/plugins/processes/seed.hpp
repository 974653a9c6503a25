#pragma once

#include <nef/process.hpp>

namespace nef {

inline void declare_seed(Parameters& parameters, std::optional<Index>& seed) {
  parameters.add("seed", seed, "The random seed of this process. Overrides the model's seed.")
      .at_least(0);
}

/// Declares `seed` for a deterministic process, because every Nengo process accepts one.
inline void declare_unused_seed(Parameters& parameters, std::optional<Index>& seed) {
  parameters.add("seed", seed, "Ignored, because this process is deterministic.").at_least(0);
}

/// Returns the process's random stream. `seed`, if set, overrides the model's seed. Each trial has
/// a distinct stream in both cases.
inline Random make_random_stream(const ProcessContext& context, const std::optional<Index>& seed) {
  return seed ? Random(*seed).child("process").child(context.trial) : context.random;
}

} // namespace nef
