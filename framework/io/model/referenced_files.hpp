#pragma once

#include <nef/model_file.hpp>

#include <set>

namespace nef {

/// The paths of the network and array files that a model refers to.
using ReferencedFiles = std::set<std::filesystem::path>;

/// Parses a model, and sets `referenced_files` to the files referred to by the entries that could
/// be read. If set, `array_seed` replaces the model's seed for sampling arrays.
Network parse_model(std::string_view yaml, const std::filesystem::path& file,
                    const Catalogue& catalogue, const ReadOptions& options,
                    ReferencedFiles& referenced_files, std::optional<Index> array_seed = {});

} // namespace nef
