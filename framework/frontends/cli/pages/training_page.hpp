#pragma once

#include "framework/frontends/cli/commands.hpp"

#include <nef/training.hpp>

namespace nef::cli {

/// Writes the HTML report of `nefsim train --report`, unless `options.report_path` is empty. If
/// training ended early, `evaluation` is empty, and `status_message` is shown as a warning.
void write_training_page(const TrainOptions& options, const Trainer& trainer,
                         const std::string& status_message,
                         const std::optional<Evaluation>& evaluation = {});

} // namespace nef::cli
