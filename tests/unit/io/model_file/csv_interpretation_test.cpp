#include "tests/support/command.hpp"
#include "tests/unit/io/model_file/yaml_helpers.hpp"

#include <nef/array_file.hpp>

#include <string>

namespace nef::test {
namespace {

class CsvInterpretationTest : public testing::Test {
protected:
  CsvInterpretationTest() {
    workspace_.write("column.csv", "0\n4\n5\n");
    workspace_.write("matrix.csv", "0,1\n4,5\n6,7\n");
    workspace_.write("indexed.csv", "0,4,5\n1,6,7\n");
    workspace_.write("swap.csv", "0,1\n1,0\n");
    write_npz(workspace_.get_path("one.npz"), {{"A", Array{8, 9}}});
  }

  Graph read_graph(const std::string& yaml) const {
    return *parse_model(yaml, workspace_.get_path("m.yaml"), get_test_catalogue()).graph();
  }
  std::string capture_single_error(const std::string& yaml) const {
    return expect_single_error(capture_diagnostic_texts([&] { read_graph(yaml); }));
  }

  const Array data_matrix_{{4, 5}, {6, 7}};

private:
  Workspace workspace_;
};

TEST_F(CsvInterpretationTest, EnsembleSizesSelectInterpretation) {
  const Graph graph = read_graph(R"(
params: {column: {file: column.csv}}
ensembles:
  "a{i}": {repeat: {i: 2}, gain: column, bias: column, encoders: {file: matrix.csv},
           eval_points: {file: indexed.csv}, n_neurons: 2 + i, dimensions: 2}
)");
  EXPECT_EQ(graph.ensembles[0].options.gain.array(), (Array{4, 5}));
  EXPECT_EQ(graph.ensembles[1].options.gain.array(), (Array{0, 4, 5}));
  EXPECT_EQ(graph.ensembles[0].options.encoders.array(), data_matrix_);
  EXPECT_EQ(graph.ensembles[1].options.encoders.array(), (Array{{0, 1}, {4, 5}, {6, 7}}));
  EXPECT_EQ(graph.ensembles[0].options.eval_points.array(), data_matrix_);
}

TEST_F(CsvInterpretationTest, NodeAndConnectionSizesSelectInterpretation) {
  const Graph graph = read_graph(R"(
nodes: {u: {output: {file: column.csv}, size_out: 2}, v: {size_in: 3}}
ensembles: {a: {n_neurons: 5, dimensions: 2}}
connections:
  - {pre: u, post: v, transform: {file: matrix.csv}}
  - {pre: u, post: "v[1:]", transform: {file: matrix.csv}}
  - {pre: u, post: a, transform: {file: swap.csv}}
  - {pre: u, post: a, transform: {file: column.csv}}
  - {pre: a, post: a, transform: {file: indexed.csv}, function: "[x, 1]"}
  - {pre: a, post: "v[0]", function: {points: {file: indexed.csv}, targets: [1, 2]}}
)");
  const auto get_transform = [&](int index) {
    return graph.connections[index].options.transform.values().array();
  };
  EXPECT_EQ(get_node_constant(graph, "u"), (DoubleValues{4, 5}));
  EXPECT_EQ(get_transform(0), (Array{{0, 1}, {4, 5}, {6, 7}}));
  EXPECT_EQ(get_transform(1), data_matrix_);
  EXPECT_EQ(get_transform(2), (Array{{0, 1}, {1, 0}}));
  EXPECT_EQ(get_transform(3), (Array{4, 5}));
  EXPECT_EQ(get_transform(4), (Array{{0, 4, 5}, {1, 6, 7}}));
  EXPECT_EQ(graph.connections[5].options.table.value().points, data_matrix_);
}

TEST_F(CsvInterpretationTest, RejectsAmbiguousFileWithoutFixedShape) {
  for (const char* model :
       {"nodes: {u: {output: {file: column.csv}}}",
        "params: {w: {file: column.csv}}\nnodes: {u: {output: 2*w, size_out: 2}}",
        "nodes: {u: {output: {file: column.csv}, size_out: 9}}"}) {
    EXPECT_THAT(capture_single_error(model),
                AllOf(HasSubstr("column.csv"), HasSubstr("header: true"),
                      HasSubstr("header: false"), HasSubstr("[ambiguous_file]")))
        << model;
  }
}

TEST_F(CsvInterpretationTest, KeysSelectInterpretation) {
  const Graph graph = read_graph(R"(
params: {w: {file: indexed.csv, index_column: true, header: none}}
nodes:
  a: {output: {file: column.csv, header: true}}
  b: {output: {file: column.csv, header: false}}
  c: {output: "w[1]"}
  d: {output: {file: one.npz, key: none}}
)");
  EXPECT_EQ(get_node_constant(graph, "a"), (DoubleValues{4, 5}));
  EXPECT_EQ(get_node_constant(graph, "b"), (DoubleValues{0, 4, 5}));
  EXPECT_EQ(get_node_constant(graph, "c"), (DoubleValues{6, 7}));
  EXPECT_EQ(get_node_constant(graph, "d"), (DoubleValues{8, 9}));
}

TEST_F(CsvInterpretationTest, RejectsInvalidKeys) {
  EXPECT_THAT(
      capture_single_error("params: {w: {file: column.csv, header: 0}}"),
      AllOf(HasSubstr("header must be true or false, not '0'"), HasSubstr("[invalid_type]")));
  EXPECT_THAT(capture_single_error("params: {w: {file: one.npz, index_column: true}}"),
              AllOf(HasSubstr("only to CSV files"), HasSubstr("[conflict]")));
}

} // namespace
} // namespace nef::test
