#pragma once

#include "framework/io/model/value_reader.hpp"

#include <nef/endpoint.hpp>

#include <string>
#include <vector>

namespace nef::reader {

/// A parsed but unresolved endpoint, such as `net.a.neurons[:10]`.
struct EndpointText {
  std::string text{}; ///< The full text, after `{expression}` interpolation.
  std::string path{};
  std::vector<Slice> slices{};
};

/// Parses the endpoint in `node`. Throws ModelError with the source location of `node`.
EndpointText read_endpoint(const YamlNode& node, const ValueContext& context, ValueReader& values);

} // namespace nef::reader
