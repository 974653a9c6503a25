#include "tests/support/command.hpp"
#include "tests/unit/io/model_file/yaml_helpers.hpp"

namespace nef::test {
namespace {

std::vector<Index> get_selected_indices(const Selection& selection) {
  std::vector<Index> result;
  result.reserve(selection.size());
  for (Index index = 0; index < selection.size(); ++index) {
    result.push_back(selection[index]);
  }
  return result;
}

std::string make_probe_yaml(const std::string& target) {
  return "params: {n: 2, v: [3, 0, 4, 0, 5], keep: [false, true, true, false, false]}\n"
         "nodes: {a: {size_in: 5}}\nprobes: {p: '" +
         target + "'}";
}

TEST(EndpointSyntaxTest, FollowsPythonSliceSemantics) {
  const std::pair<const char*, std::vector<Index>> cases[] = {
      {"a", {0, 1, 2, 3, 4}},
      {"a[-1]", {4}},
      {"a[1:3]", {1, 2}},
      {"a[ :n ]", {0, 1}},
      {"a[::-2]", {4, 2, 0}},
      {"a[{n}:min(n + 2, 9)]", {2, 3}},
      {"a[v[0]:]", {3, 4}},
      {"a[[0, n]]", {0, 2}},
      {"a[[1, 0, 1, 0, 0]]", {1, 0, 1, 0, 0}},
      {"a[[True, False, True, False, False]]", {0, 2}},
      {"a[v > 3]", {2, 4}},
      {"a[keep]", {1, 2}},
      {"a[1 if n > 1 else 0]", {1}}};
  for (const auto& [target, expected] : cases) {
    EXPECT_EQ(
        get_selected_indices(parse_yaml_graph(make_probe_yaml(target)).probes[0].target.selection),
        expected)
        << target;
  }
}

TEST(EndpointSyntaxTest, RejectsInvalidEndpoints) {
  const ErrorTestCase cases[] = {{"a[5]", "index 5 is out of range", "[index_out_of_range]"},
                                 {"a[0, 2]", "[[0, 2]]", "[syntax]"},
                                 {"a[1/n]", "indices must be integers", "[invalid_value]"},
                                 {"a[0", "not an endpoint", "[syntax]"},
                                 {"a[0].neurons", "not an endpoint", "[syntax]"},
                                 {"a[]", "selects nothing", "[syntax]"},
                                 {"a[1:2:3:4]", "at most three fields", "[syntax]"},
                                 {"a[:v]", "range bounds must be numbers", "[invalid_type]"},
                                 {"aa", "did you mean 'a'", "[unknown_name]"},
                                 {"a{n", "are unbalanced", "[syntax]"},
                                 {"a{1/n}", "not 0.5", "[invalid_value]"},
                                 {"a.neurons", "ensemble", "[invalid_type]"}};
  for (const auto& [target, expected_message, expected_code] : cases) {
    EXPECT_THAT(
        capture_single_yaml_error(make_probe_yaml(target)),
        AllOf(StartsWith("m.yaml:3:"), HasSubstr(expected_message), HasSubstr(expected_code)));
  }
}

TEST(ConnectionSectionTest, ResolvesForwardReferencesToLearningRules) {
  const std::string model = R"(
probes: {weights: {target: both, attr: weights}}
ensembles: {a: {n_neurons: 4, dimensions: 2}, b: {n_neurons: 4, dimensions: 2}}
connections:
  - {pre: "a[0]", post: "both.learning_rule[1]"}
  - {pre: "a[0]", post: "both.learning_rule[0][1]"}
  - {pre: "a[0]", post: "single.learning_rule[1]"}
  - {pre: a, post: "listed.learning_rule[0]"}
  - {name: both, pre: a, post: b, learning_rule_type: [PES, Voja], writable: true}
  - {name: single, pre: a, post: b, learning_rule_type: PES}
  - {name: listed, pre: a, post: b, learning_rule_type: [PES]}
)";
  const Graph graph = parse_yaml_graph(model);
  const auto get_post_port = [&](const char* path) {
    const Port& port = graph.connections[graph.objects.at(path).id].post;
    return std::tuple(graph.connections[port.id].path, port.rule,
                      get_selected_indices(port.selection));
  };
  EXPECT_EQ(get_post_port("a->both.learning_rule"), std::tuple("both", 1, std::vector<Index>{0}));
  EXPECT_EQ(get_post_port("a->both.learning_rule#2"), std::tuple("both", 0, std::vector<Index>{1}));
  EXPECT_EQ(get_post_port("a->single.learning_rule"),
            std::tuple("single", 0, std::vector<Index>{1}));
  EXPECT_EQ(get_post_port("a->listed.learning_rule"),
            std::tuple("listed", 0, std::vector<Index>{0, 1}));
  EXPECT_EQ(graph.connections[graph.objects.at("both").id].options.writable, true);
  EXPECT_THAT(capture_single_yaml_error(model + "  - {pre: a, post: both.learning_rule}"),
              AllOf(HasSubstr("2 learning rules; select one"), HasSubstr("[index_out_of_range]")));
  EXPECT_THAT(capture_single_yaml_error(model + "  - {name: c, pre: a, post: d.learning_rule}\n"
                                                "  - {name: d, pre: a, post: c.learning_rule}"),
              HasSubstr("[cycle]"));
}

TEST(ConnectionSectionTest, AcceptsTablesListsAndTypedTransforms) {
  const Graph graph = parse_yaml_graph(R"(
nodes: {out: {size_in: 2}}
ensembles: {a: {n_neurons: 4, dimensions: 1}}
connections:
  - {pre: a, post: "out[0]", function: {points: [[0], [1]], targets: [[2], [3]]}}
  - {pre: a, post: out, function: [x, x**2]}
  - {pre: a, post: out, function: [0, 0]}
  - {pre: a, post: out, transform: {type: Gaussian, mean: 0, std: 1}}
  - {pre: out, post: out, transform: {type: Sparse, shape: [2, 2], indices: [[0, 1]]}}
)");
  EXPECT_EQ(to_numbers(graph.connections[0].options.table->targets), (DoubleValues{2, 3}));
  EXPECT_EQ(graph.connections[1].function_size, 2);
  EXPECT_EQ(graph.connections[2].function_size, 2);
  EXPECT_EQ(graph.connections[3].options.transform.values().distribution().name(), "Gaussian");
  EXPECT_EQ(graph.connections[4].options.transform.type().name(), "Sparse");
}

TEST(RepeatTest, SubstitutesIndicesInNamesEndpointsAndExpressions) {
  const Graph graph = parse_yaml_graph(R"(
params: {n: 3}
nodes:
  ring{i}: {repeat: {i: n}, size_in: 1}
  pair{i}_{j}: {repeat: {i: n, j: i}, output: 10*i + j}
  never{i}: {repeat: {i: 0}, output: 1}
connections:
  - {repeat: {i: n}, pre: "ring{i}", post: "ring{(i+1) % n}"}
  - {repeat: {i: 2}, name: "feed{i}", pre: pair1_0, post: ring0, synapse: i/4}
)");
  EXPECT_THAT(collect_object_paths(graph.nodes),
              ElementsAre("ring0", "ring1", "ring2", "pair1_0", "pair2_0", "pair2_1"));
  EXPECT_EQ(get_node_constant(graph, "pair2_1"), DoubleValues{21});
  EXPECT_THAT(collect_object_paths(graph.connections),
              ElementsAre("ring0->ring1", "ring1->ring2", "ring2->ring0", "feed0", "feed1"));
  EXPECT_EQ(graph.connections[4].options.synapse.to_string(), "Lowpass(tau=0.25)");
  EXPECT_EQ(graph.nodes[0].origin, graph.nodes[2].origin);
  EXPECT_EQ(graph.nodes[2].make_diagnostic(ErrorCode::unspecified, "m", "size_in").to_string(),
            "m.yaml:4:29: ring2: m");
  EXPECT_THAT(capture_single_yaml_error("nodes: {a: {repeat: {i: 2}, output: 1}}"),
              AllOf(HasSubstr("\"a{i}\""), HasSubstr("[duplicate_name]")));
  EXPECT_THAT(capture_single_yaml_error("nodes: {a: {repeat: 2, output: 1}}"),
              AllOf(HasSubstr("such as {i: 10}"), HasSubstr("[invalid_value]")));
  EXPECT_THAT(capture_single_yaml_error("nodes: {a: {repeat: {i: -1}, output: 1}}"),
              AllOf(HasSubstr("at least 0"), HasSubstr("[invalid_value]")));
  EXPECT_THAT(capture_single_yaml_error("nodes: {a: {repeat: {t: 1}, output: 1}}"),
              AllOf(HasSubstr("reserved"), HasSubstr("[invalid_value]")));
}

TEST(NetworkSectionTest, InheritsDefaultsAndOuterParams) {
  const Graph graph = parse_yaml_graph(R"(
params: {n: 10, r: 2}
defaults:
  ensemble: {n_neurons: n, dimensions: 1, radius: r, neuron_type: LIFRate}
  connection: {synapse: 0.1, transform: -1}
  probe: {sample_every: 0.01}
nodes: {outer: &scaled {output: 2*r}}
networks:
  net{i}:
    repeat: {i: 2}
    seed: 7 + i
    params: {r: n + i}
    defaults: {ensemble: {radius: r}}
    nodes: {inner: *scaled}
    ensembles: {a: {}}
    connections: [{pre: a, post: a}]
    probes: {p: a}
  array: {type: EnsembleArray, n_neurons: n, n_ensembles: 2, outputs: {square: x**2}, seed: 3}
connections: [{pre: "array.square[0]", post: net1.a, transform: None}]
)");
  EXPECT_EQ(get_node_constant(graph, "outer"), DoubleValues{4});
  EXPECT_EQ(get_node_constant(graph, "net0.inner"), DoubleValues{20});
  EXPECT_EQ(get_node_constant(graph, "net1.inner"), DoubleValues{22});
  const EnsembleData& a = graph.ensembles[graph.objects.at("net1.a").id];
  EXPECT_EQ(a.n_neurons, 10);
  EXPECT_EQ(a.options.radius, 11);
  EXPECT_EQ(a.options.neuron_type.name(), "LIFRate");
  EXPECT_EQ(a.seed, 8);
  EXPECT_EQ(graph.ensembles.back().seed, 3);
  EXPECT_EQ(graph.connections[0].options.synapse.to_string(), "Lowpass(tau=0.1)");
  EXPECT_EQ(graph.connections[0].options.transform.values().array(), Array(-1.0));
  EXPECT_FALSE(graph.connections.back().options.transform.has_value());
  EXPECT_THAT(collect_object_paths(graph.probes), ElementsAre("net0.p", "net1.p"));
  EXPECT_EQ(graph.probes[1].options.sample_every, 0.01);
}

class IncludeTest : public testing::Test {
protected:
  Graph write_and_read_model(const std::string& yaml) const {
    workspace.write("m.yaml", yaml);
    return *read_model(workspace.get_path("m.yaml"), get_test_catalogue()).graph();
  }
  std::string capture_include_error(const std::string& yaml) const {
    return expect_single_error(capture_diagnostic_texts([&] { write_and_read_model(yaml); }));
  }

  Workspace workspace;
};

TEST_F(IncludeTest, AcceptsParamsAndDoesNotPropagateSettings) {
  std::filesystem::create_directory(workspace.get_path("my parts"));
  workspace.write("my parts/v.csv", "5\n");
  workspace.write("my parts/part.yaml", R"(
seed: 9
dt: 1/4
time: 9
params: {n: 1, twice: 2*n, v: {file: v.csv}}
nodes: {out: {output: [twice, dt, sum(v)]}}
)");
  const Graph graph = write_and_read_model(R"(
dt: 0.25
params: {n: 10}
networks:
  plain: {file: my parts/part.yaml}
  p{i}: {repeat: {i: 2}, file: my parts/part.yaml, params: {n: n + i}}
)");
  EXPECT_EQ(get_node_constant(graph, "plain.out"), (DoubleValues{2, 0.25, 5}));
  EXPECT_EQ(get_node_constant(graph, "p0.out"), (DoubleValues{20, 0.25, 5}));
  EXPECT_EQ(get_node_constant(graph, "p1.out"), (DoubleValues{22, 0.25, 5}));
  EXPECT_EQ(graph.settings.seed, 0);
  EXPECT_EQ(graph.settings.time, 1);
}

TEST_F(IncludeTest, RejectsDifferentTimeStep) {
  workspace.write("discrete.yaml", "params: {step: 1}\ndt: step");
  EXPECT_THAT(
      capture_include_error("networks: {a: {file: discrete.yaml}}"),
      AllOf(HasSubstr("discrete.yaml:2:5: a: dt = 1 differs from the including model's dt = 0.001"),
            HasSubstr("[conflict]")));
  EXPECT_THAT(capture_include_error("dt: 2\nnetworks: {a: {file: discrete.yaml}}"),
              AllOf(HasSubstr("model's dt = 2"), HasSubstr("[conflict]")));
  EXPECT_EQ(write_and_read_model("dt: 2\nnetworks: {a: {file: discrete.yaml, params: {step: dt}}}")
                .settings.dt,
            2);
}

TEST_F(IncludeTest, ReportsFileThatContainsError) {
  workspace.write("scoped.yaml", "params: {size: 1}\nnodes: {out: {output: outer}}");
  workspace.write("cyclic.yaml", "networks: {again: {file: ./m.yaml}}");
  EXPECT_THAT(capture_include_error(
                  "params: {outer: 1}\nnetworks: {a: {file: scoped.yaml}, b: {file: scoped.yaml}}\n"
                  "probes: {p: a.out, q: b.out}"),
              HasSubstr("scoped.yaml:2:23: a.out: "));
  EXPECT_THAT(capture_include_error("networks: {a: {file: scoped.yaml, params: {sise: 1}}}"),
              AllOf(HasSubstr("m.yaml:1:44: "), HasSubstr("did you mean 'size'")));
  EXPECT_THAT(
      capture_include_error("networks: {a: {file: cyclic.yaml}}"),
      AllOf(HasSubstr("include each other"), HasSubstr("cyclic.yaml -> "), HasSubstr("[cycle]")));
  EXPECT_THAT(
      capture_include_error("networks: {a: {file: missing.yaml}}\nprobes: {p: a.out}"),
      AllOf(HasSubstr("m.yaml:1:22: "), HasSubstr("does not exist"), HasSubstr("[read_failed]")));
  EXPECT_THAT(expect_single_error(capture_diagnostic_texts(
                  [&] { read_model(workspace.get_path("missing.yaml"), get_test_catalogue()); })),
              AllOf(HasSubstr("cannot read"), HasSubstr("[read_failed]")));
}

TEST(ModelDiagnosticsTest, ReportsAllErrorsInSourceOrderWithoutCascading) {
  EXPECT_THAT(
      capture_yaml_errors(R"(connections:
  - {name: c, pre: bad, post: good, learning_rule_type: PES}
  - {pre: good, post: c.learning_rule}
  - {pre: wide, post: good}
  - {pre: ring3, post: goood, synapse: -1}
  - {repeat: {i: 50}, pre: good, post: "lost{i}"}
ensembles:
  good: {n_neurons: 5, dimensions: 1}
  bad: {n_neurons: 0, dimensions: 1, raduis: 5}
  ring{i}: {repeat: {i: 9}, n_neurons: 5}
nodes: {wide: {output: [1, 2, 3]}}
probs: {}
probes: {a: bad.neurons, b: {target: c, attr: weights}}
)"),
      ElementsAre(AllOf(StartsWith("m.yaml:4:"), HasSubstr("3"), HasSubstr("1")),
                  AllOf(StartsWith("m.yaml:5:24:"), HasSubstr("did you mean 'good'")),
                  StartsWith("m.yaml:5:40:"), HasSubstr("'lost0'"),
                  "m.yaml:9:20: bad: n_neurons must be at least 1, not 0 [invalid_value]",
                  "m.yaml:9:38: bad: unknown key 'raduis'; did you mean 'radius'? [unknown_name]",
                  HasSubstr("ring0: dimensions is missing"),
                  "m.yaml:12:1: unknown key 'probs'; did you mean 'probes'? [unknown_name]"));
}

TEST(ModelDiagnosticsTest, InvalidSectionDoesNotCascadeToReferences) {
  for (const char* yaml_prefix :
       {"ensembels: {a: {n_neurons: 5, dimensions: 1}}", "ensembles: [a]",
        "ensembles: {a: {n_nuerons: 5, dimensions: 1}}",
        "defaults: {ensemble: {n_neurons: 0}}\nensembles: {a: {dimensions: 1}}"}) {
    EXPECT_EQ(capture_yaml_errors(yaml_prefix + std::string("\nprobes: {p: a}")).size(), 1U)
        << yaml_prefix;
  }
}

TEST(ModelDiagnosticsTest, IncludesGraphValidationErrors) {
  EXPECT_THAT(capture_yaml_errors(
                  "nodes: {a: {size_in: 1}}\nconnections: [{pre: a, post: a, synapse: none}]\n"
                  "probes: {p: b}"),
              ElementsAre(AllOf(HasSubstr("loop"), HasSubstr("[cycle]")), HasSubstr("'b'")));
}

TEST(ParsedModelTest, AcceptsAdditionalObjects) {
  Network model = parse_model("defaults: {ensemble: {radius: 3}}\nnodes: {a: {output: t}}",
                              "m.yaml", get_test_catalogue());
  model.connect(model["a"], model.ensemble("b", 5, 1));
  EXPECT_EQ(model.graph()->ensembles[0].options.radius, 3);
  EXPECT_THAT(collect_object_paths(model.graph()->connections), ElementsAre("a->b"));
}

} // namespace
} // namespace nef::test
