#pragma once

#include <nef/graph.hpp>
#include <nef/model.hpp>

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace nef::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using DoubleValues = std::vector<double>;

struct ErrorTestCase {
  std::string text;
  std::string expected_message;
  std::string expected_code;
};

inline const Catalogue& get_test_catalogue() {
  static const Catalogue shared_catalogue = standard_catalogue();
  return shared_catalogue;
}

inline Graph parse_yaml_graph(std::string_view yaml, const ReadOptions& options = {}) {
  return *parse_model(yaml, "m.yaml", get_test_catalogue(), options).graph();
}

/// Returns the text of each diagnostic of the ModelError that `action` throws, if any.
template <class Action> std::vector<std::string> capture_diagnostic_texts(const Action& action) {
  std::vector<std::string> texts;
  try {
    action();
  } catch (const ModelError& error) {
    for (const Diagnostic& diagnostic : error.faults()) {
      texts.push_back(diagnostic.to_string());
    }
  }
  return texts;
}

inline std::vector<std::string> capture_yaml_errors(std::string_view yaml,
                                                    const ReadOptions& options = {}) {
  return capture_diagnostic_texts([&] { parse_yaml_graph(yaml, options); });
}

inline std::string expect_single_error(const std::vector<std::string>& error_texts) {
  EXPECT_EQ(error_texts.size(), 1U) << testing::PrintToString(error_texts);
  return error_texts.empty() ? "" : error_texts.front();
}

/// Returns the text of the diagnostic for `yaml`. Fails the test unless there is exactly one.
inline std::string capture_single_yaml_error(std::string_view yaml,
                                             const ReadOptions& options = {}) {
  return expect_single_error(capture_yaml_errors(yaml, options));
}

inline DoubleValues to_numbers(const Array& array) {
  return {array.values().begin(), array.values().end()};
}

inline DoubleValues get_node_constant(const Graph& graph, const std::string& path) {
  return to_numbers(std::get<Array>(graph.nodes[graph.objects.at(path).id].output));
}

/// Returns the value of a node's `output`, written in block style in a model with `params`.
inline DoubleValues parse_node_constant(const std::string& output,
                                        const std::string& params = "{}") {
  return get_node_constant(
      parse_yaml_graph("params: " + params + "\nnodes:\n  a:\n    output: " + output), "a");
}

template <class Data>
std::vector<std::string> collect_object_paths(const std::vector<Data>& objects) {
  std::vector<std::string> result;
  result.reserve(objects.size());
  for (const Data& object : objects) {
    result.push_back(object.path);
  }
  return result;
}

inline std::string repeat_text(const std::string& text, int count) {
  std::string result;
  for (int index = 0; index < count; ++index) {
    result += text;
  }
  return result;
}

} // namespace nef::test
