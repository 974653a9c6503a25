#pragma once

#include "tests/support/diagnostics.hpp"

#include <nef/plugin.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

namespace nef::test {

/// Succeeds if `action` throws a ModelError whose first diagnostic has `code` and `key`, and a
/// message that contains `substring`.
inline testing::AssertionResult is_rejected(const std::function<void()>& action, ErrorCode code,
                                            std::string_view key, std::string_view substring = {}) {
  const Diagnostic diagnostic = capture_first_diagnostic(action);
  return testing::AssertionResult(diagnostic.code == code && diagnostic.key == key &&
                                  diagnostic.message.contains(substring))
         << "key '" << diagnostic.key << "': " << diagnostic.to_string();
}

/// Applies `is_rejected` to the construction of a plug-in from `type`.
template <class Type>
testing::AssertionResult is_plugin_rejected(const Type& type, ErrorCode code, std::string_view key,
                                            std::string_view substring = {}) {
  return is_rejected([&type] { AnyPlugin::from_type(type); }, code, key, substring);
}

} // namespace nef::test
