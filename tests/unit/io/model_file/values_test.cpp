#include "tests/support/command.hpp"
#include "tests/unit/io/model_file/yaml_helpers.hpp"

#include <nef/array_file.hpp>

namespace nef::test {
namespace {

double evaluate_scalar(const Function& function, double t, double x, double dt = 0.001) {
  double y = 0;
  function->bind(1, 1, dt)->evaluate({&t, 1}, {&x, 1, 1, 1}, {&y, 1, 1, 1});
  return y;
}

/// Parses `text` as the transform of a connection whose pre and post have size 2.
Array parse_transform(const std::string& text, const std::string& params = "{}") {
  const Graph graph =
      parse_yaml_graph("params: " + params + "\nnodes: {a: {size_in: 2}}\nconnections:\n" +
                       "- {pre: a, post: a, transform: " + text + "}");
  return graph.connections[0].options.transform.values().array();
}

TEST(ParamTest, ResolvesParamsAndDtInAnyOrder) {
  const Graph graph = parse_yaml_graph(R"(
nodes: {a: {output: [c, steps, v]}}
params: {c: b + 1, steps: 1/dt, b: 2*rate, rate: 4, v: [rate, 7], on: true}
dt: 1/rate
time: 8*dt*on
seed: rate
)");
  EXPECT_EQ(get_node_constant(graph, "a"), (DoubleValues{9, 4, 4, 7}));
  EXPECT_EQ(graph.settings.dt, 0.25);
  EXPECT_EQ(graph.settings.time, 2);
  EXPECT_EQ(graph.settings.seed, 4);
  EXPECT_EQ(parse_node_constant("dt"), DoubleValues{0.001});
}

TEST(ParamTest, ReportsEachErrorOnceEvenIfUnused) {
  const ErrorTestCase cases[] = {
      {"params: {a: b + 1, b: 2*a}", "cycle (a -> b -> a)", "[cycle]"},
      {"params: {a: b, b: a}\ntime: a", "params depend on each other", "[cycle]"},
      {"params: {a: dt}\ndt: 2*a", "params depend on each other", "[cycle]"},
      {"params: {size: 1, a: 2*szie}", "did you mean 'size'", "[unknown_name]"},
      {"params: {a: 1/}\nnodes: {b: {output: a}, c: {output: 2*a*t}}", "m.yaml:1:13: ", "[syntax]"},
      {"params: {x: 1}", "'x' is a reserved name", "[invalid_value]"},
      {"params: {my-size: 1}", "cannot use 'my-size' as a name", "[syntax]"},
      {"params: {cell: {type: LIF, tau_rc: -1}}", "tau_rc must be above 0", "[invalid_value]"},
      {"params: {c: {type: RegularSpiking, base_type: c}}", "refers to itself", "[limit_exceeded]"},
      {"params: {s: {type: Uniform, low: 0, high: 1, shape: 1}}\nseed: s", "seed cannot depend",
       "[cycle]"}};
  for (const auto& [yaml, expected_message, expected_code] : cases) {
    EXPECT_THAT(capture_single_yaml_error(yaml),
                AllOf(HasSubstr(expected_message), HasSubstr(expected_code)))
        << yaml;
  }
}

TEST(ParamTest, AcceptsTypesFunctionsAndNone) {
  const Graph graph = parse_yaml_graph(R"(
params: {cell: LIFRate, f: gain*x, gain: 3, filter: None, alpha: 0.25, unused: [PES, Voja]}
nodes: {out: {size_in: 1}}
ensembles:
  a: {n_neurons: 5, dimensions: 1, neuron_type: {type: cell, tau_rc: 0.5}}
connections:
  - {pre: a, post: a, function: f, synapse: alpha}
  - {pre: a, post: a, synapse: {type: alpha, tau: alpha}}
  - {pre: a, post: out, synapse: filter}
)");
  EXPECT_THAT(graph.ensembles[0].options.neuron_type.to_string(), StartsWith("LIFRate(tau_rc=0.5"));
  EXPECT_EQ(evaluate_scalar(graph.connections[0].options.function, 0, 2), 6);
  EXPECT_EQ(graph.connections[0].options.synapse.to_string(), "Lowpass(tau=0.25)");
  EXPECT_EQ(graph.connections[1].options.synapse.to_string(), "Alpha(tau=0.25)");
  EXPECT_FALSE(graph.connections[2].options.synapse);
}

TEST(ParamTest, AcceptsNetworksAndEnumeratedValues) {
  const Graph graph = parse_yaml_graph(R"(
params: {net: {type: Product, n_neurons: 4, dimensions: 1, seed: 3}, bias: 1, both: [bias, encoders]}
networks: {product: net}
ensembles:
  a: {n_neurons: 5, dimensions: 1, trainable: bias}
  b: {n_neurons: 5, dimensions: 1, trainable: both}
)");
  EXPECT_EQ(graph.networks[1].seed, 3);
  EXPECT_THAT(graph.ensembles[0].options.trainable, ElementsAre("bias"));
  EXPECT_THAT(graph.ensembles[1].options.trainable, ElementsAre("bias", "encoders"));
}

TEST(ParamTest, AppliesOverrides) {
  const char* yaml = "params: {size: 1, twice: 2*size}\nnodes: {a: {output: twice}}";
  EXPECT_EQ(get_node_constant(parse_yaml_graph(yaml, {.params = {{"size", "[2, 3]"}}}), "a"),
            (DoubleValues{4, 6}));
  EXPECT_EQ(capture_single_yaml_error(yaml, {.params = {{"sise", "2"}}}),
            "--set sise: the file has no param 'sise'; did you mean 'size'? [unknown_name]");
  EXPECT_THAT(capture_single_yaml_error(yaml, {.params = {{"size", "2*"}}}),
              StartsWith("--set size: "));
}

TEST(ParamTest, SamplesShapedDistributionOnceFromSeedAndPath) {
  const std::string model = R"(
nodes: {a: {output: w}, b: {output: w + 0}, c: {output: v}}
params:
  w: &draw {type: Uniform, low: 2, high: 3, shape: 4}
  v: *draw
)";
  const Graph graph = parse_yaml_graph(model);
  const DoubleValues w = get_node_constant(graph, "a");
  EXPECT_THAT(w, AllOf(testing::SizeIs(4), testing::Each(AllOf(testing::Ge(2), testing::Lt(3)))));
  EXPECT_EQ(get_node_constant(graph, "b"), w);
  EXPECT_NE(get_node_constant(graph, "c"), w);
  EXPECT_EQ(
      get_node_constant(parse_yaml_graph(model + "  another: *draw\ntime: sum(another)"), "a"), w);
  const DoubleValues reseeded = get_node_constant(parse_yaml_graph(model, {.seed = 5}), "a");
  EXPECT_NE(reseeded, w);
  EXPECT_EQ(get_node_constant(parse_yaml_graph(model + "seed: 5"), "a"), reseeded);
}

TEST(ArrayValueTest, SamplesRepeatInstancesIndependently) {
  const Graph graph = parse_yaml_graph(R"(
nodes:
  a{i}: {repeat: {i: 2}, output: &draw {type: Gaussian, mean: 0, std: 1, shape: [1]}}
  b: {size_in: 1}
connections: [{repeat: {i: 2}, pre: a0, post: b, transform: *draw}]
)");
  EXPECT_NE(get_node_constant(graph, "a0"), get_node_constant(graph, "a1"));
  EXPECT_NE(graph.connections[0].options.transform.values().array(),
            graph.connections[1].options.transform.values().array());
}

TEST(ArrayValueTest, AcceptsEverySyntax) {
  const Array expected{{0, -1}, {10, 9}};
  EXPECT_EQ(parse_transform("[[0, -1], [10, 3*3]]"), expected);
  EXPECT_EQ(parse_transform("[[0, -1], row]", "{row: [10, 9]}"), expected);
  EXPECT_EQ(parse_transform("transpose(w)", "{w: [[0, 10], [-1, 9]]}"), expected);
  EXPECT_EQ(parse_transform("{shape: [n, n], formula: k*i - j}", "{n: 2, k: 10, i: 99}"), expected);
  EXPECT_EQ(parse_transform("[2, 3]"), (Array{2, 3}));
  EXPECT_EQ(parse_transform("-3"), Array(-3.0));
  EXPECT_FALSE(parse_transform("None").has_value());
}

TEST(ArrayValueTest, ResolvesFilesRelativeToModelAndCachesThem) {
  const Workspace workspace;
  workspace.write("my weights0.csv", "1,2\n3,4\n");
  write_npz(workspace.get_path("both.npz"), {{"A", Array{5, 6}}, {"B", Array{7, 8}}});
  workspace.write("m.yaml", R"(
params: {data: both.npz}
nodes: {a: {output: {file: data, key: B}}, b: {size_in: 2}}
connections:
  - {pre: a, post: b, transform: {file: "my weights{0}.csv"}}
  - {pre: a, post: b, transform: {file: ./my weights0.csv}}
)");
  const Graph graph = *read_model(workspace.get_path("m.yaml"), get_test_catalogue()).graph();
  const Array& first = graph.connections[0].options.transform.values().array();
  EXPECT_EQ(get_node_constant(graph, "a"), (DoubleValues{7, 8}));
  EXPECT_EQ(first, (Array{{1, 2}, {3, 4}}));
  EXPECT_EQ(graph.connections[1].options.transform.values().array().values().data(),
            first.values().data());
}

TEST(TypedValueTest, ReportsMissingTypeInEveryFamily) {
  const std::string ensemble = "ensembles: {a: {n_neurons: 5, dimensions: 1, ";
  const std::string connection = ensemble + "}}\nconnections: [{pre: a, post: a, ";
  const std::pair<std::string, const char*> cases[] = {
      {ensemble + "neuron_type: {tau_ref: 0.001}}}", "neuron_type is missing 'type'"},
      {ensemble + "noise: {}}}", "noise is missing 'type'"},
      {ensemble + "intercepts: {low: 0, high: 1}}}", "intercepts is missing 'type'"},
      {connection + "solver: {reg: 0.1}}]", "solver is missing 'type'"},
      {connection + "synapse: {tau: 0.1}}]", "Lowpass"},
      {connection + "transform: {init: 1}}]", "transform is missing 'type'"},
      {connection + "learning_rule_type: [{learning_rate: 1}]}]", "is missing 'type'"},
      {"nodes: {a: {output: {period: 1, high: 5}}}", "output is missing 'type'"},
      {"networks: {a: {n_neurons: 5, n_ensembles: 2}}", "the network: EnsembleArray"},
      {"train: {loss: {output: p, target: q}, optimizer: {}}", "optimizer is missing 'type'"}};
  for (const auto& [model, expected] : cases) {
    EXPECT_THAT(capture_yaml_errors(model),
                testing::Contains(AllOf(HasSubstr(expected), HasSubstr("[missing_value]"))))
        << model;
  }
}

TEST(ValueErrorTest, ReportsKeyAndCause) {
  const ErrorTestCase cases[] = {
      {"radius: [1]", "radius must be a number, not a list", "[invalid_type]"},
      {"radius: true", "radius must be a number, not 'true'", "[invalid_type]"},
      {"radius: 0/0", "'0/0' is NaN", "[not_finite]"},
      {"radius: -1", "radius must be above 0, not -1", "[invalid_value]"},
      {"n_eval_points: 5/2", "an integer, not 2.5; use // or round()", "[invalid_value]"},
      {"normalize_encoders: yes", "must be true or false, not 'yes'", "[invalid_type]"},
      {"encoders: [[1], [.nan]]", "encoders must be finite, but element [1, 0] is NaN",
       "[not_finite]"},
      {"encoders: [[1], [1, 2]]", "rows must have the same shape", "[shape_mismatch]"},
      {"encoders: {file: missing.csv}", "missing.csv", "[read_failed]"},
      {"encoders: {file: a.csv, keys: W}", "did you mean 'key'", "[unknown_name]"},
      {"encoders: {formula: i}", "shape is missing", "[missing_value]"},
      {"encoders: {shape: [0, 1], formula: i}", "at least 1, not 0", "[invalid_value]"},
      {"encoders: {low: 1}", "is missing 'type', 'file' or 'formula'", "[missing_value]"},
      {"intercepts: Unifrom", "did you mean 'Uniform'", "[unknown_name]"},
      {"neuron_type: {type: LIFRat}", "unknown neuron type 'LIFRat'; did you mean 'LIFRate'",
       "[unknown_name]"},
      {"neuron_type: {type: LIF, tau_rx: 1}", "did you mean 'tau_rc'", "[unknown_name]"},
      {"n_eval_points: 1e20", "an integer of magnitude at most 2^53, not 1e+20", "[invalid_value]"},
      {"trainable: [[bias]]", "each item of trainable must be text, not a list", "[invalid_type]"},
      {"radius: 1,5", "a comma ends a value", "[unknown_name]"},
      {"intercepts: 'Uniform(-1, 1)'", "write {type: Uniform, low: ..., high: ...", "[syntax]"},
      {"neuron_type: nengo.LIF", "write {type: LIF, tau_rc: ...", "[syntax]"},
      {"noise: {type: WhiteNoise, dist: {type: Gaussian, shape: 2}}", "remove shape",
       "[invalid_type]"},
      {"neuron_type: 3", "the name of a neuron type", "[invalid_type]"},
      {"trainable: [biass]", "one of bias, encoders", "[invalid_value]"}};
  for (const auto& [key, expected_message, expected_code] : cases) {
    EXPECT_THAT(capture_single_yaml_error(
                    std::string("ensembles:\n  a: {n_neurons: 2, dimensions: 1, ") + key + "}"),
                AllOf(StartsWith("m.yaml:2:"), HasSubstr(": a: "), HasSubstr(expected_message),
                      HasSubstr(expected_code)));
  }
}

TEST(NodeOutputTest, IsConstantUnlessItUsesTimeOrInput) {
  const Graph graph = parse_yaml_graph(R"(
nodes:
  constant: {output: [pi/pi, 2]}
  ramp: {output: t/dt}
  mixed: {size_in: 1, output: [x, [1, 2]]}
  through: {size_in: 3, output: None}
  host: {output: {type: External, initial: [0, 1]}}
  noise: {output: white_noise}
)");
  EXPECT_EQ(get_node_constant(graph, "constant"), (DoubleValues{1, 2}));
  EXPECT_EQ(evaluate_scalar(std::get<Function>(graph.nodes[1].output), 2, 0, 0.5), 4);
  EXPECT_EQ(graph.nodes[2].size_out, 3);
  EXPECT_TRUE(graph.nodes[3].is_passthrough());
  EXPECT_TRUE(graph.nodes[4].is_external());
  EXPECT_EQ(std::get<Process>(graph.nodes[5].output).name(), "WhiteNoise");
}

/// A synapse with a parameter of each kind. Records its last instance and the instance count.
struct AllParameterKinds {
  static constexpr About about{"AllKinds", "Declares every parameter kind."};

  double number = 0;
  std::optional<double> optional_number = 1;
  Index count = 0;
  bool flag = false;
  std::string text_value{};
  std::vector<std::string> text_list{};
  std::vector<Index> sizes{};
  Array array{};
  NamedValues named_values{};
  NamedFunctions functions{};
  Timeline timeline{};
  Synapse synapse = 0.1;

  static inline const AllParameterKinds* last_instance = nullptr;
  static inline int instance_count = 0;

  void declare(Parameters& parameters) {
    parameters.add("number", number, "").required();
    parameters.add("optional_number", optional_number, "");
    parameters.add("count", count, "");
    parameters.add("flag", flag, "");
    parameters.add("text_value", text_value, "");
    parameters.add("text_list", text_list, "");
    parameters.add("sizes", sizes, "");
    parameters.add("array", array, "");
    parameters.add("named", named_values, "");
    parameters.add("functions", functions, "");
    parameters.add("timeline", timeline, "");
    parameters.add("synapse", synapse, "");
  }
  std::shared_ptr<const SynapseModel> make() const;
};

struct AllParameterKindsModel final : SynapseModel {
  AllParameterKinds parameter_values;
  DiscreteFilter discretise(double /*dt*/) const override { return FirstOrder{}; }
};

std::shared_ptr<const SynapseModel> AllParameterKinds::make() const {
  auto model = std::make_shared<AllParameterKindsModel>();
  model->parameter_values = *this;
  last_instance = &model->parameter_values;
  ++instance_count;
  return model;
}

TEST(TypedValueTest, SetsEveryParameterKind) {
  const AnyPlugin plugin =
      parse_plugin(R"(
type: allkinds
number: 1/4
optional_number: None
count: 9007199254740993
flag: 2 > 1
text_value: same
text_list: one
sizes: [3, 2*2]
array: [[1, 2]]
named: {a: 1, b: UniformHypersphere}
functions: {square: x**2}
timeline: {1/2: 3*t, 0: 7}
synapse: null
)",
                   Family::synapse, standard_catalogue().add<AllParameterKinds>());
  const AllParameterKinds& instance = *AllParameterKinds::last_instance;
  EXPECT_EQ(plugin.name(), "AllKinds");
  EXPECT_EQ(instance.number, 0.25);
  EXPECT_FALSE(instance.optional_number);
  EXPECT_EQ(instance.count, 9007199254740993);
  EXPECT_TRUE(instance.flag);
  EXPECT_EQ(instance.text_value, "same");
  EXPECT_THAT(instance.text_list, ElementsAre("one"));
  EXPECT_THAT(instance.sizes, ElementsAre(3, 4));
  EXPECT_EQ(instance.array.shape(), (Shape{1, 2}));
  EXPECT_EQ(instance.named_values.at("a").array(), Array(1.0));
  EXPECT_EQ(instance.named_values.at("b").distribution().name(), "UniformHypersphere");
  EXPECT_EQ(evaluate_scalar(instance.functions.at(0).second, 0, 3), 9);
  EXPECT_EQ(evaluate_scalar(instance.timeline.at(0).second, 2, 0), 7);
  EXPECT_EQ(instance.timeline.at(1).first, 0.5);
  EXPECT_EQ(evaluate_scalar(instance.timeline.at(1).second, 2, 0), 6);
  EXPECT_FALSE(instance.synapse);
}

TEST(TypedValueTest, IsInstantiatedOncePerReferencedRepeatIndex) {
  const Catalogue types = standard_catalogue().add<AllParameterKinds>();
  const auto count_instances = [&](const std::string& number) {
    AllParameterKinds::instance_count = 0;
    parse_model("params: {n: 1}\nnodes: {a: {size_in: 1}}\nconnections:\n"
                "- {repeat: {i: 3, j: 4}, pre: a, post: a, synapse: {type: AllKinds, number: " +
                    number + "}}",
                "m.yaml", types);
    return AllParameterKinds::instance_count;
  };
  EXPECT_EQ(count_instances("2*n"), 1);
  EXPECT_EQ(count_instances("i"), 3);
  EXPECT_EQ(count_instances("i + j"), 12);
}

TEST(TypedValueTest, ParsesWithoutModel) {
  const auto parse_plugin_name = [](const char* yaml, Family family) {
    return std::string(parse_plugin(yaml, family, get_test_catalogue()).name());
  };
  EXPECT_EQ(parse_plugin_name("relu", Family::neuron_type), "RectifiedLinear");
  EXPECT_EQ(parse_plugin_name("0.1", Family::synapse), "Lowpass");
  EXPECT_EQ(expect_single_error(
                capture_diagnostic_texts([&] { parse_plugin_name("Lowpass", Family::synapse); })),
            "tau is missing, and has no default; add the key [missing_value]");
  EXPECT_THAT(expect_single_error(
                  capture_diagnostic_texts([&] { parse_plugin_name("LstsqL3", Family::solver); })),
              StartsWith("unknown solver 'LstsqL3'; did you mean"));
}

} // namespace
} // namespace nef::test
