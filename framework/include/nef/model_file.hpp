#pragma once

#include <nef/catalogue.hpp>
#include <nef/network.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace nef {

/// The value of a param: a number, an array, or YAML text such as "{type: LIF, tau_rc: 0.03}".
using ParamValue = std::variant<Array, std::string>;

/// The options for reading a model file.
struct ReadOptions {
  /// Overrides for the file's top-level params, by name: `{{"n", 500}, {"cell", "LIFRate"}}`.
  std::vector<std::pair<std::string, ParamValue>> params{};
  /// Overrides the file's seed. Params that hold distributions are sampled while reading.
  std::optional<Index> seed{};
};

/// Reads a YAML model that uses the types in `catalogue`. Objects can be added to the result.
/// Throws ModelError with one diagnostic per independent error.
Network read_model(const std::filesystem::path& file, const Catalogue& catalogue,
                   const ReadOptions& options = {});
/// Parses a model from the text `yaml`, like read_model. `file` is the name in error messages, and
/// its directory is the base of relative paths.
Network parse_model(std::string_view yaml, const std::filesystem::path& file,
                    const Catalogue& catalogue, const ReadOptions& options = {});
/// Parses one plug-in of `family`, such as "{type: LstsqL2, reg: 0.01}". Throws ModelError if the
/// syntax, type or parameters are invalid.
AnyPlugin parse_plugin(std::string_view yaml, Family family, const Catalogue& catalogue);

} // namespace nef
