#include "tests/support/command.hpp"

#include <nef/nef.hpp>

#include <gmock/gmock.h>

#include <map>
#include <optional>
#include <type_traits>

namespace nef::test {
namespace {

using testing::ElementsAre;

template <class Argument>
concept IsAcceptedByData =
    requires(const Simulator& simulator, Argument argument) { simulator.data(argument); };
static_assert(IsAcceptedByData<Probe> && IsAcceptedByData<Endpoint>);
static_assert(!IsAcceptedByData<Ensemble> && !IsAcceptedByData<Node>);
static_assert(std::is_convertible_v<Connection, Endpoint>);

template <class Action> std::optional<ErrorCode> capture_error_code(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

class HostInterfaceTest : public testing::Test {
protected:
  HostInterfaceTest() {
    workspace_.write("model.yaml", R"(
params: {n: 10, w: [[1, 0], [0, 1]], tau: 0.1, cell: LIF}
nodes:
  command: {output: {type: External, initial: [0, 0]}}
  clock: {output: t}
  product: {size_in: 2}
ensembles: {cells: {n_neurons: n, dimensions: 1, neuron_type: cell}}
networks:
  arm:
    nodes: {angle: {output: {type: External, initial: 0}}}
    probes: {echo: angle}
  arm2: {nodes: {angle: {output: {type: External, initial: 0}}}}
connections: [{pre: command, post: product, transform: w, synapse: none}]
probes: {result: product, spikes: {target: cells.neurons, synapse: tau}}
)");
  }

  Model load_model(const ReadOptions& options = {}) const {
    return Model::load(workspace_.get_path("model.yaml"), options);
  }

private:
  Workspace workspace_;
};

TEST_F(HostInterfaceTest, ChecksKindWhenConvertingEndpoint) {
  const Model model = load_model();
  EXPECT_EQ(capture_error_code([&] { return Ensemble(model["cells"]); }), std::nullopt);
  EXPECT_EQ(capture_error_code([&] { return Node(model["cells"]); }), ErrorCode::invalid_type);
}

TEST_F(HostInterfaceTest, OverridesParamsWithNumbersArraysAndText) {
  const Eigen::Matrix2d transform{{1, 2}, {3, 4}};
  const Model model =
      load_model({.params = {{"n", 7}, {"w", transform}, {"tau", 0.25}, {"cell", "ReLU"}}});
  Simulator simulator(model);
  simulator.set(model["command"], Eigen::Vector2d(1, 10));
  simulator.step();
  EXPECT_EQ(simulator.output(model.find_probe("result")), Eigen::Vector2d(21, 43));
  EXPECT_EQ(simulator.tuning(model["cells"]).n_neurons(), 7);
  EXPECT_EQ(simulator.tuning(model["cells"]).neuron_type.name(), "RectifiedLinear");
  EXPECT_EQ(simulator.graph().probes[model.find_probe("spikes").id].options.synapse.to_string(),
            "Lowpass(tau=0.25)");
}

TEST_F(HostInterfaceTest, RejectsUnknownOrEmptyParam) {
  EXPECT_EQ(capture_error_code([&] { load_model({.params = {{"m", 7}}}); }),
            ErrorCode::unknown_name);
  EXPECT_EQ(capture_error_code([&] { load_model({.params = {{"w", Array()}}}); }),
            ErrorCode::missing_value);
}

TEST_F(HostInterfaceTest, ListsInputsAndOutputs) {
  const Model model = load_model();
  std::map<std::string, Shape> shapes;
  for (const InputInfo& input : model.get_inputs()) {
    shapes["in " + input.path] = {input.size};
  }
  for (const OutputInfo& output : model.get_outputs()) {
    shapes["out " + output.path] = output.shape;
  }
  EXPECT_EQ(shapes, (std::map<std::string, Shape>{{"in command", {2}},
                                                  {"in arm.angle", {1}},
                                                  {"in arm2.angle", {1}},
                                                  {"out result", {2}},
                                                  {"out spikes", {10}},
                                                  {"out arm.echo", {1}}}));

  const Network arm = model.find_network("arm");
  ASSERT_EQ(arm.get_inputs().size(), 1U);
  ASSERT_EQ(arm.get_outputs().size(), 1U);
  Simulator simulator(model);
  simulator.set(arm.get_inputs()[0].node, 0.5);
  simulator.step();
  EXPECT_THAT(simulator.latest(arm.get_outputs()[0].probe), ElementsAre(0.5));
}

} // namespace
} // namespace nef::test
