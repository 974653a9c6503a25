#pragma once

#include <nef/built_model.hpp>

namespace nef {

/// Fills `model`, whose lists are sized but have empty entries, from `saved`, in the format of
/// BuiltModel::collect_parameters. An edited fixed connection, and an edited or new probe, is left
/// without decoders. Throws ModelError, naming each object that does not match `saved` or has an
/// edit that cannot be applied.
void load_parameters(BuiltModel& model, const NamedArrays& saved, ThreadPool& pool);

} // namespace nef
