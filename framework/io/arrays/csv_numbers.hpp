#pragma once

#include <optional>
#include <string_view>

namespace nef {

/// Parses a number with a decimal point or comma, or true or false as 1 or 0. Returns nullopt for
/// any other text.
std::optional<double> parse_cell(std::string_view cell);

/// Returns whether `cell` is a text label, rather than a valid, malformed or missing number.
bool is_label(std::string_view cell);

/// Detects points and commas that could be either decimal or thousands separators.
class DecimalSeparatorValidator {
public:
  /// Records the separators in `cell`, which must outlive this object.
  void record_cell(std::string_view cell, int line);
  /// Throws ModelError, with a line number, unless the recorded cells have exactly one
  /// interpretation. `separator` is the file's column separator.
  void check(char separator) const;

private:
  struct SeparatorUse {
    std::string_view first_cell{};
    int line = 0;
    bool is_unambiguous = false;
  };

  SeparatorUse point_;
  SeparatorUse comma_;
};

} // namespace nef
