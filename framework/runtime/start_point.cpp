#include "framework/runtime/start_point.hpp"

#include "framework/graph/limits.hpp"

#include <fmt/core.h>

namespace nef {

StartPoint::StartPoint(std::optional<Index> seed, const std::filesystem::path& load_path,
                       const std::filesystem::path& resume_path)
    : seed_(seed), is_resuming_(!resume_path.empty()) {
  Parameters().add("seed", seed, "").at_least(0).at_most(max_seed).check();
  if (!load_path.empty() && is_resuming_) {
    throw ModelError(ErrorCode::conflict,
                     "load and resume are mutually exclusive; use load to start a new run from "
                     "saved parameters, or resume to continue a saved run",
                     "load");
  }
  if (!load_path.empty() || is_resuming_) {
    checkpoint_.emplace(is_resuming_ ? resume_path : load_path);
  }
  if (!is_resuming_) {
    return;
  }
  if (seed.value_or(checkpoint_->get_seed()) != checkpoint_->get_seed()) {
    throw ModelError(ErrorCode::checkpoint_mismatch,
                     fmt::format("seed = {} does not match the checkpoint's {}; to change seed, "
                                 "load only the parameters",
                                 *seed, checkpoint_->get_seed()),
                     "seed");
  }
  seed_ = checkpoint_->get_seed();
}

Index StartPoint::get_array_seed(const Graph& graph) const {
  const std::optional<Index> saved_seed =
      checkpoint_ ? checkpoint_->get_array_seed() : std::nullopt;
  const std::optional<Index> model_seed = graph.settings.array_seed;
  if (saved_seed && model_seed && *saved_seed != *model_seed) {
    throw ModelError(
        ErrorCode::checkpoint_mismatch,
        fmt::format("the model file's arrays were sampled with seed {0}, but the checkpoint's with "
                    "seed {1}; read the file with ReadOptions::seed = {1}",
                    *model_seed, *saved_seed),
        "seed");
  }
  return saved_seed.value_or(model_seed.value_or(graph.settings.seed));
}

} // namespace nef
