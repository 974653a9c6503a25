#pragma once

#include "framework/io/model/network_source.hpp"
#include "framework/io/model/type_reader.hpp"

namespace nef::reader {

/// Counts a model's objects and networks without creating them, and throws ModelError if a count
/// exceeds its limit. Other errors are ignored here, and reported by the main pass.
void check_object_counts(const ParamScope& scope, ModelSources& sources, TypeReader& types);

} // namespace nef::reader
