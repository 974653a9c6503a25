#include "framework/core/fingerprint.hpp"

#include "framework/core/overloaded.hpp"
#include "framework/core/parameter_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace nef {

Fingerprint& Fingerprint::add_text(std::string_view text) {
  digest_.add(text).add(";");
  return *this;
}

Fingerprint& Fingerprint::add_array(const Array& array) {
  if (!array.has_value()) {
    return *this;
  }
  digest_.add(Array(std::vector<double>(array.shape().begin(), array.shape().end())));
  double scale = 0;
  for (const double value : array.values()) {
    scale = std::isfinite(value) ? std::max(scale, std::abs(value)) : scale;
  }
  scale = scale > 0 ? scale : 1;
  projection_ += generate_weight() * std::log(scale);
  for (Index index = 0; index < array.size(); ++index) {
    const double value = array[index];
    if (std::isfinite(value)) {
      projection_ += generate_weight() * (value / scale);
    } else {
      add_text(fmt::format("{}={}", index, std::isnan(value) ? 0 : value));
    }
  }
  return *this;
}

Fingerprint& Fingerprint::add_values(const Values& values) {
  return values.distribution() ? add_fingerprint(values.distribution().get_fingerprint())
                               : add_array(values.array());
}

Fingerprint& Fingerprint::add_parameters(const Parameters& parameters) {
  for (const Parameter& parameter : parameters) {
    const std::string text = format_parameter_value(parameter, DetailLevel::brief);
    if (text.empty()) { // Unset parameters are skipped, so that later releases can add optional
                        // ones.
      continue;
    }
    add_text(parameter.name);
    std::visit(Overloaded{[&](double* value) { add_array(*value); },
                          [&](std::optional<double>* value) { add_array(value->value_or(0)); },
                          [&](Array* array) { add_array(*array); },
                          [&](Values* values) { add_values(*values); },
                          [&](NamedValues* named_values) {
                            for (const auto& [name, values] : *named_values) {
                              add_text(name).add_values(values);
                            }
                          },
                          [&](AnyPlugin* plugin) { add_fingerprint(plugin->get_fingerprint()); },
                          [&](auto* /*other*/) { add_text(text); }},
               parameter.member);
  }
  return *this;
}

Fingerprint& Fingerprint::add_fingerprint(const Fingerprint& other) {
  digest_.add(Array(other.digest_.to_double()));
  projection_ += generate_weight() * other.projection_;
  return *this;
}

bool Fingerprint::matches(std::span<const double> first, std::span<const double> second) {
  constexpr double tolerance = 1e-9;
  return first[0] == second[0] && std::abs(first[1] - second[1]) <= tolerance;
}

/// Returns a pseudorandom weight. Its magnitude is in [1, 2], so that every element contributes.
/// Its sign is random, so that the sum and its rounding error stay small.
double Fingerprint::generate_weight() {
  const auto number = generator_();
  const double magnitude = 1 + static_cast<double>(number) / std::minstd_rand::max();
  return number % 2 == 0 ? magnitude : -magnitude;
}

} // namespace nef
