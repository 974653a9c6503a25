#pragma once

#include <nef/parameters.hpp>

#include <string>

namespace nef {

enum class DetailLevel {
  brief, ///< For display: long arrays are replaced by their shape.
  exact, ///< For keys: different values produce different text.
};

/// Formats the value of `parameter`. Returns an empty string if it is unset.
std::string format_parameter_value(const Parameter& parameter, DetailLevel detail);

} // namespace nef
