#pragma once

#include <nef/catalogue.hpp>
#include <nef/model_file.hpp>
#include <nef/network.hpp>

#include <filesystem>

namespace nef {

/// Returns a new catalogue with every built-in type and Nengo's defaults. Custom types can be added
/// to it.
Catalogue standard_catalogue();

/// The root network of a model, with Nengo's defaults. See Network for its member functions.
class Model : public Network {
public:
  /// Creates an empty model. `settings` are validated when the model is built.
  explicit Model(const Settings& settings = {});

  /// Reads a YAML model that uses the types in `catalogue`. Objects can be added to the result.
  /// Throws ModelError with one diagnostic per independent error.
  static Model load(const std::filesystem::path& file, const ReadOptions& options = {},
                    const Catalogue& catalogue = standard_catalogue());

private:
  explicit Model(Network network) : Network(std::move(network)) {}
};

} // namespace nef
