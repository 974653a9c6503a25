#pragma once

#include "framework/engine/state_archive.hpp"

#include <nef/training.hpp>

#include <array>

namespace nef::train {

/// The training loss in a fixed number of bins, which double in width whenever all are full.
class LossHistory {
public:
  /// Records the mean `loss` of an update over `trial_count` trials. `update_index` starts at 0.
  void add(Index update_index, Index trial_count, double loss) {
    Index bin_width = 1;
    while (bin_width * bin_count < update_index) {
      bin_width *= 2;
    }
    if (update_index == bin_width * bin_count) {
      merge_pairs(trial_counts_);
      merge_pairs(loss_sums_);
      bin_width *= 2;
    }
    trial_counts_[update_index / bin_width] += static_cast<double>(trial_count);
    loss_sums_[update_index / bin_width] += static_cast<double>(trial_count) * loss;
  }

  std::vector<LossPoint> get_points() const {
    std::vector<LossPoint> result;
    Index total = 0;
    for (Index bin = 0; bin < bin_count && trial_counts_[bin] > 0; ++bin) {
      total += static_cast<Index>(trial_counts_[bin]);
      result.push_back({total, loss_sums_[bin] / trial_counts_[bin]});
    }
    return result;
  }

  void serialize(StateArchive& archive) {
    archive.serialize("training/binned_trials", trial_counts_);
    archive.serialize("training/binned_loss", loss_sums_);
  }

private:
  static constexpr Index bin_count = 1024;
  using Bins = std::array<double, bin_count>;

  static void merge_pairs(Bins& values) {
    for (Index bin = 0; bin < bin_count; ++bin) {
      values[bin] = bin < bin_count / 2 ? values[2 * bin] + values[2 * bin + 1] : 0;
    }
  }

  Bins trial_counts_{};
  Bins loss_sums_{};
};

} // namespace nef::train
