#include <nef/error_code.hpp>

#include <utility>

namespace nef {

std::string_view get_error_code_name(ErrorCode code) {
  switch (code) {
  case ErrorCode::unspecified:
    return "unspecified";
  case ErrorCode::syntax:
    return "syntax";
  case ErrorCode::unknown_name:
    return "unknown_name";
  case ErrorCode::duplicate_name:
    return "duplicate_name";
  case ErrorCode::missing_value:
    return "missing_value";
  case ErrorCode::invalid_type:
    return "invalid_type";
  case ErrorCode::invalid_value:
    return "invalid_value";
  case ErrorCode::shape_mismatch:
    return "shape_mismatch";
  case ErrorCode::index_out_of_range:
    return "index_out_of_range";
  case ErrorCode::conflict:
    return "conflict";
  case ErrorCode::unsupported:
    return "unsupported";
  case ErrorCode::cycle:
    return "cycle";
  case ErrorCode::not_finite:
    return "not_finite";
  case ErrorCode::solver_failed:
    return "solver_failed";
  case ErrorCode::diverged:
    return "diverged";
  case ErrorCode::limit_exceeded:
    return "limit_exceeded";
  case ErrorCode::insufficient_memory:
    return "insufficient_memory";
  case ErrorCode::read_failed:
    return "read_failed";
  case ErrorCode::invalid_file:
    return "invalid_file";
  case ErrorCode::ambiguous_file:
    return "ambiguous_file";
  case ErrorCode::checkpoint_mismatch:
    return "checkpoint_mismatch";
  case ErrorCode::invalid_output:
    return "invalid_output";
  case ErrorCode::write_failed:
    return "write_failed";
  case ErrorCode::interrupted:
    return "interrupted";
  case ErrorCode::invalid_state:
    return "invalid_state";
  }
  std::unreachable();
}

} // namespace nef
