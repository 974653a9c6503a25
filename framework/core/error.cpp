#include <nef/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace nef {
namespace {

std::string join_diagnostics(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) {
    text += (text.empty() ? "" : "\n") + diagnostic.to_string();
  }
  return text;
}

char fold_ascii_case(char character) {
  return character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a')
                                              : character;
}

/// Returns the number of insertions, deletions, substitutions and adjacent transpositions that
/// convert `a` to `b`, ignoring case.
std::size_t compute_edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> second_previous_row(b.size() + 1);
  std::vector<std::size_t> previous_row(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(second_previous_row, previous_row);
    std::swap(previous_row, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t substitution_cost =
          fold_ascii_case(a[i - 1]) == fold_ascii_case(b[j - 1]) ? 0 : 1;
      row[j] =
          std::min({previous_row[j] + 1, row[j - 1] + 1, previous_row[j - 1] + substitution_cost});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], second_previous_row[j - 2] + 1);
      }
    }
  }
  return row.back();
}

const std::string* find_nearest_name(std::string_view name,
                                     std::span<const std::string> known_names) {
  constexpr std::size_t max_name_length = 100; // The comparison is quadratic.
  if (name.size() > max_name_length) {
    return nullptr;
  }
  const std::string* best_match = nullptr;
  std::size_t distance_limit = name.size() / 3 + 2;
  for (const std::string& candidate : known_names) {
    const auto length_difference =
        static_cast<std::size_t>(std::abs(std::ssize(candidate) - std::ssize(name)));
    if (length_difference > distance_limit) {
      continue;
    }
    const std::size_t distance = compute_edit_distance(name, candidate);
    const bool is_preferred_prefix =
        best_match != nullptr && distance == distance_limit && name.starts_with(candidate);
    if ((distance < distance_limit || is_preferred_prefix) &&
        distance < std::max(name.size(), candidate.size())) {
      best_match = &candidate;
      distance_limit = distance;
    }
  }
  return best_match;
}

} // namespace

const Location& Origin::find_location(std::string_view key) const {
  const auto found = std::ranges::find_if(
      keys, [&](const auto& key_location) { return key_location.first == key; });
  return found == keys.end() ? entry : found->second;
}

std::string Diagnostic::to_string() const {
  std::string location_text = location.file;
  if (location.line > 0) {
    location_text += fmt::format("{}{}:{}", location_text.empty() ? "" : ":", location.line,
                                 std::max(location.column, 1));
  }
  return (location_text.empty() ? "" : location_text + ": ") +
         (object.empty() ? "" : object + ": ") + message +
         (code == ErrorCode::unspecified ? "" : fmt::format(" [{}]", get_error_code_name(code)));
}

ModelError::ModelError(ErrorCode code, std::string message, std::string key)
    : ModelError(Diagnostic{.code = code, .message = std::move(message), .key = std::move(key)}) {}

ModelError::ModelError(std::string message, std::string key)
    : ModelError(ErrorCode::unspecified, std::move(message), std::move(key)) {}

ModelError::ModelError(Diagnostic diagnostic)
    : ModelError(std::vector<Diagnostic>{std::move(diagnostic)}) {}

ModelError::ModelError(std::vector<Diagnostic> diagnostics)
    : Error(diagnostics.at(0).code, join_diagnostics(diagnostics)),
      diagnostics_(std::make_shared<std::vector<Diagnostic>>(std::move(diagnostics))) {}

ModelError ModelError::with_context(std::string_view object, const Origin* origin) const {
  std::vector<Diagnostic> located_diagnostics = faults();
  for (Diagnostic& diagnostic : located_diagnostics) {
    if (diagnostic.object.empty()) {
      diagnostic.object = object;
    }
    if (diagnostic.location.line == 0 && diagnostic.location.file.empty() && origin != nullptr) {
      diagnostic.location = origin->find_location(diagnostic.key);
    }
  }
  return ModelError(std::move(located_diagnostics));
}

std::string format_suggestion(std::string_view name, std::span<const std::string> known_names) {
  constexpr std::size_t max_listed_names = 24;
  if (const std::string* match = find_nearest_name(name, known_names)) {
    return fmt::format("did you mean '{}'?", *match);
  }
  if (known_names.empty()) {
    return "no names are defined";
  }
  return fmt::format(
      "choose from {}{}",
      fmt::join(known_names.first(std::min(known_names.size(), max_listed_names)), ", "),
      known_names.size() > max_listed_names ? ", ..." : "");
}

} // namespace nef
