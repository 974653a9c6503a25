#pragma once

#include <nef/array.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace nef {

/// Saves or restores simulation state. Each owner of state implements one `serialize` for both
/// directions.
class StateArchive {
public:
  virtual ~StateArchive() = default;

  /// Saves or restores `values`, which start at index `first` of the `total_size` elements stored
  /// under `name`.
  virtual void serialize(const std::string& name, Index total_size, Index first,
                         std::span<double> values) = 0;

  /// Returns false only when restoring a checkpoint that does not contain `name`.
  virtual bool can_serialize(const std::string& /*name*/) const { return true; }

  void serialize(const std::string& name, Index total_size, Index first, std::span<float> values) {
    std::vector<double> double_values(values.begin(), values.end());
    serialize(name, total_size, first, double_values);
    std::ranges::transform(double_values, values.begin(),
                           [](double x) { return static_cast<float>(x); });
  }

  void serialize(const std::string& name, std::span<double> values) {
    if (!values.empty()) {
      serialize(name, std::ssize(values), 0, values);
    }
  }
};

} // namespace nef
