#pragma once

#include <nef/catalogue.hpp>

namespace nef {

/// Returns a JSON Schema (draft 7) of the model files that use `catalogue`.
std::string generate_model_schema(const Catalogue& catalogue);

} // namespace nef
