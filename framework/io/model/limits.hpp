#pragma once

#include "framework/core/size_limit.hpp"

// Input limits for model files. docs/model-files.md lists them.
namespace nef::reader::limits {

inline constexpr Index max_file_bytes = 128 << 20;
inline constexpr Index max_yaml_depth = 200;
/// The total number of values that a file's aliases expand to.
inline constexpr Index max_aliased_values = scale_size_limit(10'000'000);
inline constexpr Index max_objects = scale_size_limit(2'000'000);
inline constexpr Index max_networks = scale_size_limit(200'000);
inline constexpr Index max_network_depth = 64;
inline constexpr Index max_repeat_indices = 8;
/// The total number of iterations of one repeat's outer indices (all but the last index).
inline constexpr Index max_outer_repeats = scale_size_limit(500'000);
/// The length of a dependency chain of params.
inline constexpr Index max_param_depth = 500;
/// The nesting depth of typed values.
inline constexpr Index max_type_depth = 10;
inline constexpr Index max_list_values = scale_size_limit(1 << 24);
/// The total text size of a list of expressions.
inline constexpr Index max_list_bytes = 1'000'000;
/// The total element count of all arrays that are computed or sampled while reading.
inline constexpr Index max_array_values = scale_size_limit(1 << 27);
/// Reading stops after this many diagnostics.
inline constexpr Index max_diagnostics = 100;

} // namespace nef::reader::limits
