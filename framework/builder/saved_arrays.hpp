#pragma once

#include "framework/core/digest.hpp"
#include "framework/graph/limits.hpp"

#include <nef/graph.hpp>

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

// Accessors for the arrays of a checkpoint.
namespace nef {

inline constexpr const char* checkpoint_digest_key = "meta/digest";

inline std::string get_meta_key(const Object& object, std::string_view name) {
  return "meta/" + object.path + "/" + std::string(name);
}

/// Returns the array stored under `key`, or an Array without a value if `key` is missing.
inline Array find_saved_array(const NamedArrays& saved, std::string_view key) {
  const auto found = saved.find(key);
  return found != saved.end() ? found->second : Array();
}

/// Returns whether `value` is an integer from 0 to `max_seed`.
inline bool is_nonnegative_integer(double value) {
  return value >= 0 && value <= max_seed && value == std::floor(value);
}

/// Returns the seed stored under `key`, or nullopt if it is missing or invalid.
inline std::optional<Index> find_saved_seed(const NamedArrays& saved, std::string_view key) {
  const Array seed = find_saved_array(saved, key);
  return seed.size() == 1 && is_nonnegative_integer(seed[0]) ? std::optional<Index>(seed[0])
                                                             : std::nullopt;
}

/// Computes the checksum of all arrays other than `checkpoint_digest_key`.
inline double compute_checkpoint_digest(const NamedArrays& arrays) {
  Digest digest;
  for (const auto& [name, array] : arrays) {
    if (name != checkpoint_digest_key) {
      digest.add(name).add(array);
    }
  }
  return digest.to_double();
}

} // namespace nef
