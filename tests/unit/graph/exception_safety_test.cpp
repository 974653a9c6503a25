#include "tests/support/diagnostics.hpp"

#include <nef/graph.hpp>
#include <nef/model.hpp>
#include <nef/networks.hpp>

#include <gmock/gmock.h>

#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace nef::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Adds objects of every kind and a port to an outer object, changes a setting, and throws.
class ThrowingNetwork : public NetworkModel {
public:
  static constexpr About about{"ThrowingNetwork", "Throws after adding objects."};

  explicit ThrowingNetwork(Endpoint outer_object) : outer_object_(std::move(outer_object)) {}

  void build(Network& network) const override {
    const Ensemble ensemble = network.network("").ensemble("", 5, 1);
    for (int i = 0; i < 3; ++i) {
      network.connect(ensemble, ensemble);
    }
    network.probe("", network.node("", 1.0));
    network.port("alias", outer_object_);
    network.settings().seed = 99;
    throw std::runtime_error("build failed");
  }

private:
  Endpoint outer_object_;
};

/// Adds objects with generated names, and returns the model's seed and every object path.
std::multiset<std::string> extend_and_describe(Model& model) {
  Network network = model.network("");
  const Ensemble ensemble = network.network("").ensemble("", 5, 1);
  network.connect(ensemble, ensemble);
  network.connect(ensemble, ensemble);
  model.connect(model["first"], model["first"]);
  model.probe("", model.ensemble("", 5, 1));
  model.node("", 1.0);

  const auto graph = model.graph();
  std::multiset<std::string> description{"seed " + std::to_string(graph->settings.seed)};
  const auto add_paths = [&](const auto& objects) {
    for (const Object& object : objects) {
      description.insert(object.path);
    }
  };
  add_paths(graph->networks);
  add_paths(graph->nodes);
  add_paths(graph->ensembles);
  add_paths(graph->connections);
  add_paths(graph->probes);
  for (const auto& [path, handle] : graph->objects) {
    description.insert("object " + path);
  }
  for (const auto& [path, id] : graph->probe_ids) {
    description.insert("probe " + path);
  }
  return description;
}

class ExceptionSafetyTest : public testing::Test {
protected:
  static Model make_model() {
    Model result;
    const Ensemble first = result.ensemble("first", 5, 1);
    result.connect(first, first);
    return result;
  }

  void TearDown() override {
    Model expected = make_model();
    EXPECT_EQ(extend_and_describe(model), extend_and_describe(expected));
  }

  Model model = make_model();
};

TEST_F(ExceptionSafetyTest, FailedLibraryNetworkLeavesModelUnchanged) {
  EXPECT_THROW(model.network("array", EnsembleArray{5, 2, 1, {{"bad", "x[4]"}}}), ModelError);
}

TEST_F(ExceptionSafetyTest, FailedCustomNetworkLeavesModelUnchanged) {
  EXPECT_THROW(model.network("", ThrowingNetwork(model["first"])), std::runtime_error);
}

TEST_F(ExceptionSafetyTest, FailedObjectsConsumeNoGeneratedNames) {
  EXPECT_THROW(model.node("", "x"), ModelError);
  EXPECT_THROW(model.ensemble("", 0, 1), ModelError);
  EXPECT_THROW(model.connect(model["first"], model["first"], {.function = "[x, x]"}), ModelError);
  EXPECT_THROW(model.probe("", model["first"], {.attr = "unknown"}), ModelError);
  EXPECT_THROW(model.network("", {}, {.seed = -1}), ModelError);
}

TEST(GeneratedNamesTest, SkipsNamesInUse) {
  Model model;
  model.ensemble("ensemble1", 5, 1);
  model.ensemble("", 5, 1);
  EXPECT_EQ(model.graph()->ensembles[1].path, "ensemble2");
}

TEST(HandleIdentityTest, RejectsHandlesOfDestroyedModels) {
  std::vector<Ensemble> stale_handles;
  for (int i = 0; i < 20; ++i) { // The allocator reuses the addresses of earlier models.
    Model model;
    const Ensemble ensemble = model.ensemble("e", 5, 1);
    for (const Ensemble& handle : stale_handles) {
      ASSERT_THAT(capture_error_message([&] { model.probe("", handle); }),
                  AllOf(HasSubstr("belongs to another model"), HasSubstr("[invalid_value]")));
    }
    stale_handles.push_back(ensemble);
  }
}

} // namespace
} // namespace nef::test
