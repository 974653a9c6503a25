#include "tests/unit/frontends/command_line/command_test.hpp"

#include <nef/built_model.hpp>
#include <nef/compare.hpp>
#include <nef/decoding_problem.hpp>
#include <nef/geometric.hpp>
#include <nef/model.hpp>
#include <nef/solvers.hpp>

#include <gmock/gmock.h>

#include <tuple>

namespace nef::test {
namespace {

using testing::ContainsRegex;

TEST(EstimateTest, UsesStudentsTDistribution) {
  // The standard error is 1 / sqrt(2), and the t quantile for 4 degrees of freedom is 2.776445.
  const Estimate estimate = Estimate::from_samples(std::vector<double>{1, 2, 3, 4, 5});
  EXPECT_EQ(estimate.mean, 3);
  EXPECT_NEAR(estimate.margin.value_or(0), 1.963243, 1e-6);
  EXPECT_EQ(estimate.to_string(), "3.00 ± 1.96");
  EXPECT_EQ(Estimate::from_samples(std::vector<double>{0.01234}).to_string(), "0.0123");
}

Model make_squaring_model() {
  Model model({.seed = 7});
  const Ensemble a = model.ensemble("a", 30, 1, {.n_eval_points = 20});
  model.connect(a, model.passthrough("out", 1), {.function = "x**2"});
  return model;
}

TEST(CompareSolversTest, MeasuresSameDecodersAsBuild) {
  const Model model = make_squaring_model();
  const Score score =
      compare_solvers(model, {{{.solver = LstsqL2{}}}, 2}).targets.at(0).scores.at(0);
  ThreadPool pool(1);
  const auto graph = model.graph();
  const BuiltModel built_model = build(graph, 8, pool);
  const auto compute_rmse = [&](const Array& points) {
    const Array rates = built_model.ensembles[0].rates(points);
    double sum_of_squares = 0;
    for (Index m = 0; m < points.size(); ++m) {
      double error = -points[m] * points[m];
      for (Index i = 0; i < rates.cols(); ++i) {
        error += rates(m, i) * built_model.connections[0].decoders[i];
      }
      sum_of_squares += error * error;
    }
    return std::sqrt(sum_of_squares / static_cast<double>(points.size()));
  };
  std::vector<double> grid(4000);
  for (int m = 0; m < 4000; ++m) {
    grid[m] = (m + 0.5) / 2000 - 1;
  }
  DecodingProblem problem =
      make_decoding_problem(*graph, Kind::connection, 0, built_model.ensembles[0], 8, pool);
  EXPECT_NEAR(score.training_rmse.at(1), compute_rmse(problem.points()), 1e-12);
  EXPECT_NEAR(score.held_out_rmse.at(1), compute_rmse(grid), 0.005 * compute_rmse(grid));
  // The RMS of x^2 is 1 / sqrt(5).
  EXPECT_NEAR(score.held_out_error.at(1), 100 * std::sqrt(5) * compute_rmse(grid), 0.05);
}

TEST(CompareSolversTest, SplitsWinFractionBetweenTiedSolvers) {
  const auto scores =
      compare_solvers(make_squaring_model(),
                      {{{"first", Geometric{}}, {"zero", NoSolver{}}, {"same", Geometric{}}}, 3})
          .targets.at(0)
          .scores;
  EXPECT_EQ(scores[0].win_fraction, 0.5);
  EXPECT_EQ(scores[1].win_fraction, 0);
  EXPECT_EQ(scores[2].win_fraction, 0.5);
  EXPECT_THAT(scores[1].held_out_error, testing::Each(100));
}

class CompareCommandTest : public testing::Test {
protected:
  CompareCommandTest() {
    workspace.write("m.yaml", "params: {n: 20}\n"
                              "ensembles:\n"
                              "  a: {n_neurons: n, dimensions: 1}\n"
                              "  b: {n_neurons: n, dimensions: 2}\n"
                              "connections:\n"
                              "  - {name: square, pre: a, post: 'b[0]', function: x**2}\n"
                              "probes: {<i>: b}\n");
  }

  CommandResult run_compare_command(const std::string& arguments) const {
    return workspace.run("nefsim compare m.yaml --seeds 3 " + arguments);
  }

  Workspace workspace;
};

TEST_F(CompareCommandTest, PrintsTableAndWritesCsvAndReport) {
  const CommandResult result = run_compare_command("--out t.csv --report r.html");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, AllOf(ContainsRegex("square +LstsqL2 +[0-9.]+ ± "),
                                ContainsRegex("probe <i> +LstsqL2"), HasSubstr("Geometric")));
  EXPECT_THAT(workspace.read("t.csv"), AllOf(StartsWith("kind,name,solver,seeds,training_rmse,"),
                                             HasSubstr("\nprobe,<i>,Geometric,3,0.")));
  EXPECT_EQ(workspace.run("awk -F, '{print NF}' t.csv | uniq -c | xargs").out, "5 27\n");
  EXPECT_THAT(workspace.read("t.csv"),
              HasSubstr(",share_won,refusal,spiking_rmse,spiking_rmse_low,"));
  EXPECT_THAT(workspace.read("r.html"),
              AllOf(HasSubstr("probe &#60;i&#62;"), Not(HasSubstr("<i>"))));
}

TEST_F(CompareCommandTest, AcceptsCallSyntaxAndYamlParameters) {
  const auto get_error_columns = [&](const std::string& arguments) {
    return run_compare_command(arguments + " --out - | sed 's/.*,3,//' | cut -d, -f1-12").out;
  };
  const std::string call_syntax_errors =
      get_error_columns("--solvers 'LstsqL2(reg=0.5), Geometric(reg=1e-3, weights=false)'");
  EXPECT_THAT(call_syntax_errors, HasSubstr("\n0."));
  EXPECT_EQ(call_syntax_errors,
            get_error_columns("--solvers '{type: LstsqL2, reg: 0.5}' --threads 1 "
                              "--solvers '{type: geometric, reg: 0.001}'"));
  EXPECT_NE(call_syntax_errors, get_error_columns("--solvers LstsqL2,Geometric"));
  EXPECT_EQ(
      run_compare_command("--solvers 'LstsqDrop(drop=0.5, solver1=LstsqL2(reg=0.01))'").status, 0);
}

TEST_F(CompareCommandTest, ContinuesAfterSolverRejectsProblem) {
  const CommandResult result = run_compare_command("--solvers GeometricTaylor,LstsqL2");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, ContainsRegex("GeometricTaylor +refused\n +LstsqL2 .* 100%"));
  EXPECT_THAT(result.err, AllOf(StartsWith("m.yaml:7:"), HasSubstr("use Geometric")));
}

TEST_F(CompareCommandTest, RejectsInvalidArguments) {
  for (const auto& [arguments, expected_code, expected_message] :
       std::vector<std::tuple<std::string, ErrorCode, std::string>>{
           {"--solvers Geometrik", ErrorCode::unknown_name, "did you mean 'Geometric'"},
           {"--solvers 'Geometric(reg=-1)'", ErrorCode::invalid_value, "reg must be"},
           {"--solvers 'Geometric(0.1)'", ErrorCode::syntax, "NAME=VALUE"},
           {"--solvers LstsqL2,", ErrorCode::missing_value, "empty entry"},
           {"--solvers 'NoSolver(values=[1, 2, 3])'", ErrorCode::shape_mismatch, "values"},
           {"--out t.npz", ErrorCode::invalid_output, ".csv"},
           {"--report m.yaml", ErrorCode::invalid_output, "must end in .html"},
           {"--report missing/r.html", ErrorCode::invalid_output, "missing/r.html"}}) {
    const CommandResult result = run_compare_command(arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, reports_error(expected_code, expected_message));
  }
  workspace.write("m.yaml", "nodes: {a: {output: 1}}\n");
  EXPECT_THAT(run_compare_command("").err,
              reports_error(ErrorCode::missing_value, "no decoded connection or probe"));
}

} // namespace
} // namespace nef::test
