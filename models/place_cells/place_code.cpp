#include <nef/place_cells.hpp>

#include "framework/graph/limits.hpp"
#include "models/place_cells/room.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef {
namespace {

class PlaceCodeRunner final : public ProcessRunner {
public:
  explicit PlaceCodeRunner(Index size) : size_(size) {}

  void run(const ProcessSteps& steps) override {
    for (Index row = 0; row < steps.output.rows; ++row) {
      std::ranges::fill(steps.output[row], 0.0);
      distribute_weight(steps.input[row], 0, 1, steps.output[row]);
    }
  }

private:
  /// Distributes `weight` over the neighboring cells by multilinear interpolation. `coordinates`
  /// holds the remaining axes, and `cell_index` is the flat index over the axes already processed.
  void distribute_weight(std::span<const double> coordinates, Index cell_index, double weight,
                         std::span<double> out) const {
    if (coordinates.empty()) {
      out[cell_index] = weight;
      return;
    }
    const double lower_cell = std::floor(coordinates[0]);
    for (const double neighbor : {lower_cell, lower_cell + 1}) {
      if (neighbor >= 0 && neighbor < static_cast<double>(size_)) {
        distribute_weight(coordinates.subspan(1), cell_index * size_ + static_cast<Index>(neighbor),
                          weight * (1 - std::abs(coordinates[0] - neighbor)), out);
      }
    }
  }

  Index size_;
};

class PlaceCodeModel final : public ProcessModel {
public:
  PlaceCodeModel(const PlaceCode& code, Index cell_count) : code_(code), cell_count_(cell_count) {}

  bool takes_input() const override { return true; }
  std::optional<Index> size_out(Index size_in) const override {
    if (size_in != code_.dimensions) {
      throw ModelError(ErrorCode::shape_mismatch,
                       fmt::format("size_in must equal the PlaceCode's dimensions = {}, not {}",
                                   code_.dimensions, size_in),
                       "size_in");
    }
    return cell_count_;
  }
  std::unique_ptr<ProcessRunner> start(const ProcessContext& /*context*/) const override {
    return std::make_unique<PlaceCodeRunner>(code_.size);
  }

private:
  PlaceCode code_;
  Index cell_count_;
};

} // namespace

void PlaceCode::declare(Parameters& parameters) {
  declare_room_size(parameters, size);
  declare_room_dimensions(parameters, dimensions);
}

std::shared_ptr<const ProcessModel> PlaceCode::make() const {
  const double cell_count = std::pow(size, dimensions);
  if (cell_count > max_signal_size) {
    throw ModelError(ErrorCode::limit_exceeded,
                     fmt::format("size ** dimensions must be at most {:g}, not {:g}",
                                 max_signal_size, cell_count),
                     "size");
  }
  return std::make_shared<PlaceCodeModel>(*this, std::llround(cell_count));
}

} // namespace nef
