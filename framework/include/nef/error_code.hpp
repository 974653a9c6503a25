#pragma once

#include <string_view>

namespace nef {

/// The category of an error. Codes and their names are stable across releases; messages are not.
enum class ErrorCode {
  unspecified,         ///< Thrown by a user's plug-in without an error code.
  syntax,              ///< Malformed YAML, expression, endpoint or command-line text.
  unknown_name,        ///< No key, type, param, object, function or attribute has that name.
  duplicate_name,      ///< A name or key is used twice.
  missing_value,       ///< A required key, argument or data value is missing.
  invalid_type,        ///< A value or object has the wrong type, such as a list for a number.
  invalid_value,       ///< A value has a valid type, but is outside its allowed range or set.
  shape_mismatch,      ///< Sizes, ranks or counts do not match.
  index_out_of_range,  ///< An index or slice selects no existing element.
  conflict,            ///< Settings are valid separately, but not together.
  unsupported,         ///< The type, solver or trainer does not support the request.
  cycle,               ///< A loop without a synapse, or a circular dependency.
  not_finite,          ///< A value is infinite or NaN.
  solver_failed,       ///< No decoders could be computed.
  diverged,            ///< The training loss diverged.
  limit_exceeded,      ///< The input exceeds a documented limit.
  insufficient_memory, ///< The memory estimate exceeds the available memory.
  read_failed,         ///< A file is missing or cannot be read.
  invalid_file,        ///< A file is corrupt, or not in the expected format.
  ambiguous_file,      ///< A file has several valid interpretations.
  checkpoint_mismatch, ///< The model or arguments differ from those of a checkpoint or sweep.
  invalid_output,      ///< An output cannot be written, or would overwrite data. Nothing has run.
  write_failed,        ///< Writing a result failed.
  interrupted,         ///< A signal ended the command early.
  invalid_state,       ///< The call is not valid in the object's current state.
};

/// Returns the enumerator's name, such as "shape_mismatch". The string has static storage.
std::string_view get_error_code_name(ErrorCode code);

} // namespace nef
