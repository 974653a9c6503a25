#include "tests/support/diagnostics.hpp"

#include <nef/graph.hpp>
#include <nef/model.hpp>
#include <nef/neurons.hpp>
#include <nef/parts/learning_rules.hpp>
#include <nef/solvers.hpp>

#include <gmock/gmock.h>

namespace nef::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

#define EXPECT_MODEL_ERROR(statement, expected_message, expected_code)                             \
  EXPECT_THAT(capture_first_diagnostic([&] { statement; }).to_string(),                            \
              AllOf(HasSubstr(expected_message), HasSubstr(expected_code)))

std::vector<Index> resolve_slice_indices(const Slice& slice) {
  const Selection selection(slice, 5);
  std::vector<Index> result(selection.size());
  for (Index i = 0; i < selection.size(); ++i) {
    result[i] = selection[i];
  }
  return result;
}

TEST(SliceTest, FollowsPythonSemantics) {
  EXPECT_THAT(resolve_slice_indices(Range{1, 3}), ElementsAre(1, 2));
  EXPECT_THAT(resolve_slice_indices(Range{-2, 99}), ElementsAre(3, 4));
  EXPECT_THAT(resolve_slice_indices(Range{{}, {}, 2}), ElementsAre(0, 2, 4));
  EXPECT_THAT(resolve_slice_indices(Range{{}, {}, -2}), ElementsAre(4, 2, 0));
  EXPECT_THAT(resolve_slice_indices(Range{3, -99, -3}), ElementsAre(3, 0));
  EXPECT_THAT(resolve_slice_indices(std::vector<Index>{0, -5, -1}), ElementsAre(0, 0, 4));
  EXPECT_THAT(resolve_slice_indices(std::vector<bool>{false, true, false, true, true}),
              ElementsAre(1, 3, 4));
  EXPECT_MODEL_ERROR(resolve_slice_indices(Range{3, 3}), "selects none", "[index_out_of_range]");
  EXPECT_MODEL_ERROR(resolve_slice_indices(std::vector<Index>{5}), "index 5 is out of range",
                     "[index_out_of_range]");
}

TEST(NetworkTest, InheritsDefaultsInnermostFirst) {
  Model model;
  model.defaults().ensemble.radius = 2;
  model.defaults().ensemble.neuron_type = LIFRate{};
  Network outer = model.network("outer");
  outer.defaults().ensemble.radius = 3;
  outer.defaults().connection.synapse = none;
  Network inner = outer.network("inner");
  const Ensemble a = inner.ensemble("a", 5, 1);
  inner.connect(a, inner.ensemble("b", 5, 1, {.radius = 4}));
  model.connect(model["outer.inner.b"], model.ensemble("c", 5, 1));

  const auto graph = model.graph();
  EXPECT_EQ(graph->ensembles[0].options.radius, 3);
  EXPECT_EQ(graph->ensembles[1].options.radius, 4);
  EXPECT_EQ(graph->ensembles[2].options.radius, 2);
  EXPECT_EQ(graph->ensembles[0].options.neuron_type.name(), "LIFRate");
  EXPECT_EQ(graph->connections[0].options.synapse.to_string(), "none");
  EXPECT_EQ(graph->connections[1].options.synapse.to_string(), "Lowpass(tau=0.005)");
}

TEST(NetworkTest, GeneratesDefaultNames) {
  Model model;
  Network net = model.network("net");
  const Ensemble first = net.ensemble("", 5, 1);
  const Ensemble second = net.ensemble("", 5, 1);
  net.connect(first, second);
  net.connect(first, second);
  model.connect(first, second.neurons(), {.transform = 1});
  std::vector<std::string> paths;
  for (const ConnectionData& connection : model.graph()->connections) {
    paths.push_back(connection.path);
  }
  EXPECT_THAT(paths, ElementsAre("net.ensemble0->ensemble1", "net.ensemble0->ensemble1#2",
                                 "net.ensemble0->net.ensemble1.neurons"));
}

TEST(NetworkTest, DerivesSeedsFromPathRelativeToSeededAncestor) {
  Model model;
  for (const char* name : {"left", "right"}) {
    model.network(name, {}, {.seed = 7}).ensemble("a", 5, 1);
    model.ensemble(std::string(name) + "_unseeded", 5, 1);
  }
  const auto draw_uniform = [&](Index id, Index seed) {
    return model.graph()->ensembles[id].make_random_stream(seed).uniform();
  };
  EXPECT_EQ(draw_uniform(0, 1), draw_uniform(2, 2));
  EXPECT_NE(draw_uniform(1, 1), draw_uniform(3, 1));
  EXPECT_NE(draw_uniform(1, 1), draw_uniform(1, 2));
}

TEST(NetworkTest, RejectsInvalidObjects) {
  Model model;
  const Node pair = model.node("pair", {1, 2});
  const Node passthrough_node = model.passthrough("pass", 1);
  const Ensemble a = model.ensemble("alpha", 5, 1);
  const Ensemble direct = model.ensemble("direct", 1, 1, {.neuron_type = Direct{}});
  const Connection static_connection = model.connect(a, passthrough_node, {.name = "plain"});

  EXPECT_MODEL_ERROR(model.ensemble("alpha", 5, 1), "alpha: name 'alpha' is already in use",
                     "[duplicate_name]");
  EXPECT_MODEL_ERROR(model.ensemble("a.b", 5, 1), "must not contain dots", "[invalid_value]");
  EXPECT_MODEL_ERROR(model.ensemble("b", 0, 1), "b: n_neurons must be at least 1",
                     "[invalid_value]");
  EXPECT_MODEL_ERROR(model.ensemble("b", 5, 1, {.radius = -1}), "radius must be above 0, not -1",
                     "[invalid_value]");
  EXPECT_MODEL_ERROR(model.ensemble("b", 5, 1, {.gain = 1}), "gain and bias", "[missing_value]");
  EXPECT_MODEL_ERROR(model.ensemble("b", 5, 2, {.encoders = {{1, 0}}}), "encoders",
                     "[shape_mismatch]");
  EXPECT_MODEL_ERROR(model.node("b", "x + 1"), "needs a size_in", "[missing_value]");
  EXPECT_MODEL_ERROR(model.node("b", {1, 2}, {.size_out = 3}), "size 2, expected size_out = 3",
                     "[shape_mismatch]");
  EXPECT_MODEL_ERROR(model["alhpa"], "did you mean 'alpha'?", "[unknown_name]");
  EXPECT_MODEL_ERROR(model.connect(pair, a), "pre has size 2, but post has size 1",
                     "[shape_mismatch]");
  EXPECT_MODEL_ERROR(model.connect(a, pair), "pair takes no input", "[shape_mismatch]");
  EXPECT_MODEL_ERROR(model.connect(pair[2], a), "in pair, index 2", "[index_out_of_range]");
  EXPECT_MODEL_ERROR(model.connect(passthrough_node, a, {.function = "x**2"}), "passthrough",
                     "[conflict]");
  EXPECT_MODEL_ERROR(model.connect(a, a, {.function = "x*t"}), "must depend only on x",
                     "[invalid_value]");
  EXPECT_MODEL_ERROR(model.connect(passthrough_node, a, {.solver = LstsqL2{}}),
                     "solver applies only", "[conflict]");
  EXPECT_MODEL_ERROR(model.connect(a, direct.neurons()), "direct is Direct", "[conflict]");
  EXPECT_MODEL_ERROR(model.connect(a, a, {.learning_rule_type = BCM{}}), "weights: true",
                     "[conflict]");
  EXPECT_MODEL_ERROR(model.connect(passthrough_node, a, {.learning_rule_type = PES{}}),
                     "pre must be an ensemble", "[conflict]");
  EXPECT_MODEL_ERROR(model.connect(passthrough_node, static_connection.learning_rule()),
                     "plain has no learning rule", "[missing_value]");
  EXPECT_MODEL_ERROR(model.connect(pair.pick({0, 0}), a, {.transform = {{1, 1}}}),
                     "repeats an index", "[conflict]");
  EXPECT_MODEL_ERROR(model.probe("p", a.neurons(), {.attr = "votlage"}), "did you mean 'voltage'?",
                     "[unknown_name]");
  EXPECT_MODEL_ERROR(Model().connect(passthrough_node, a), "belongs to another model",
                     "[invalid_value]");
  EXPECT_EQ(model.graph()->objects.size(), 5);
}

TEST(AlgebraicLoopTest, IsDetectedThroughNeuronsAndZeroTransforms) {
  Model model;
  const Ensemble a = model.ensemble("a", 5, 2);
  const Node b = model.passthrough("b", 1);
  model.connect(a[0], b, {.transform = 0, .synapse = none});
  model.connect(b, a.neurons()[3], {.synapse = none});
  EXPECT_MODEL_ERROR(validate(*model.graph()), "the loop through b, a has no synapse", "[cycle]");
}

TEST(AlgebraicLoopTest, IsNotFormedByDisjointPassthroughSlices) {
  Model model;
  const Node bus = model.passthrough("bus", 4);
  model.connect(bus.range(0, 2), bus.range(2, 4), {.synapse = none});
  EXPECT_NO_THROW(validate(*model.graph()));
  model.connect(bus[3], bus[1], {.synapse = none});
  EXPECT_MODEL_ERROR(validate(*model.graph()), "the loop through bus has no synapse", "[cycle]");
}

} // namespace
} // namespace nef::test
