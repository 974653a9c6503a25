#include "tests/support/diagnostics.hpp"
#include "tests/support/matrices.hpp"

#include <nef/built_model.hpp>
#include <nef/decoding_problem.hpp>
#include <nef/model.hpp>
#include <nef/neurons.hpp>
#include <nef/parts/distributions.hpp>
#include <nef/solvers.hpp>

#include <gmock/gmock.h>

#include <atomic>
#include <thread>
#include <utility>

namespace nef {
namespace {

using namespace test;
using ::testing::AllOf;
using ::testing::HasSubstr;

/// Returns a tuning with radius 2, for two neurons with rates max(x[0], 0) and max(-x[1], 0).
Tuning make_two_relu_tuning() {
  return {.neuron_type = RectifiedLinear{},
          .radius = 2,
          .encoders = {{1, 0}, {0, -1}},
          .gain = {2, 2},
          .bias = {0, 0}};
}

struct CallCounters {
  std::atomic<int> total_count{0};
  std::atomic<int> active_count{0};
  std::atomic<bool> has_overlapped{false};
};

/// An impure identity function that counts its calls and detects concurrent calls.
class CallCountingFunction : public FunctionSource {
public:
  explicit CallCountingFunction(CallCounters& counters) : counters_(&counters) {}

  Index size_out(Index size_in) const override { return size_in; }
  std::unique_ptr<Evaluator> bind(Index, Index, double) const override {
    return std::make_unique<CallCountingEvaluator>(counters_);
  }
  bool pure() const override { return false; }
  bool uses_time() const override { return false; }
  bool uses_input() const override { return true; }
  std::string text() const override { return "call_counter"; }
  std::string key() const override { return text(); }

private:
  struct CallCountingEvaluator : Evaluator {
    explicit CallCountingEvaluator(CallCounters* shared_counters) : counters(shared_counters) {}

    void evaluate(std::span<const double>, ConstRows x, Rows y) override {
      ++counters->total_count;
      if (++counters->active_count > 1) {
        counters->has_overlapped = true;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      for (Index row = 0; row < x.rows; ++row) {
        std::ranges::copy(x[row], y[row].begin());
      }
      --counters->active_count;
    }

    CallCounters* counters;
  };

  CallCounters* counters_;
};

/// A solver plug-in that returns a fixed `result`.
struct StubSolver : SolverModel {
  static constexpr About about{"StubSolver", "Returns fixed decoders."};
  explicit StubSolver(Array decoders) : result(std::move(decoders)) {}

  Array solve(DecodingProblem&) const override { return result; }

  Array result;
};

TEST(DecodingProblemTest, MatchesNengoDefaultPointCount) {
  EXPECT_EQ(get_default_point_count(100, 1), 750);
  EXPECT_EQ(get_default_point_count(100, 3), 1500);
  EXPECT_EQ(get_default_point_count(100, 16), 2500);
  EXPECT_EQ(get_default_point_count(2000, 3), 4000);
}

TEST(DecodingProblemTest, ConcatenatesTargetsAtScaledPoints) {
  ThreadPool pool(1);
  DecodingProblem problem(make_two_relu_tuning(),
                          {{},
                           {.function = "x**2", .selection = Selection(std::vector<Index>{1}, 2)},
                           {.table = {7, 8}}},
                          {.values = {{1, 0.5}, {-1, -1.5}}}, pool);
  EXPECT_EQ(problem.n_outputs(), 4);
  EXPECT_EQ(problem.targets()[2].first_output, 3);
  EXPECT_EQ(problem.points(), Array({{2, 1}, {-2, -3}}));
  EXPECT_EQ(problem.activities(), Array({{2, 0}, {0, 3}}));
  EXPECT_EQ(problem.target_values(), Array({{2, 1, 1, 7}, {-2, -3, 9, 8}}));
  EXPECT_EQ(problem.with_targets({{.function = "sum(x)"}}).evaluate_targets({{10, 20}}),
            Array({{30}}));
}

TEST(DecodingProblemTest, EvaluatesTargetsLazilyAndOnce) {
  ThreadPool pool(1);
  CallCounters counters;
  DecodingProblem problem(make_two_relu_tuning(), {{.function = CallCountingFunction(counters)}},
                          {}, pool);
  EXPECT_EQ(problem.activities().shape(), (Shape{1000, 2}));
  EXPECT_EQ(counters.total_count, 0);
  EXPECT_EQ(problem.target_values(), problem.points());
  problem.target_values();
  EXPECT_EQ(counters.total_count, 1);
}

TEST(DecodingProblemTest, SerializesCallsToImpureFunctions) {
  CallCounters counters;
  Model model;
  for (int i = 0; i < 12; ++i) {
    const Ensemble ensemble = model.ensemble("", 10, 1);
    model.connect(ensemble, ensemble, {.function = CallCountingFunction(counters)});
  }
  ThreadPool pool(4);
  build(model.graph(), 0, pool);
  EXPECT_EQ(counters.total_count, 12);
  EXPECT_FALSE(counters.has_overlapped);
}

TEST(DecodingProblemTest, DescribesNonuniformPoints) {
  ThreadPool pool(1);
  const auto get_nonuniform_reason = [&](const EvalPoints& points, const Target& target = {}) {
    return DecodingProblem(make_two_relu_tuning(), {target}, points, pool)
        .describe_nonuniform_points();
  };
  EXPECT_EQ(get_nonuniform_reason({}), "");
  EXPECT_EQ(get_nonuniform_reason({.values = UniformHypersphere{}}), "");
  EXPECT_THAT(get_nonuniform_reason({.values = UniformHypersphere{.surface = true}}),
              HasSubstr("drawn from"));
  EXPECT_THAT(get_nonuniform_reason({.scale = false}), HasSubstr("not scaled"));
  EXPECT_THAT(get_nonuniform_reason({.values = {{0, 1}}}), HasSubstr("list of points"));
  EXPECT_THAT(get_nonuniform_reason({.values = {{0, 1}}}, {.table = {1.0}}), HasSubstr("table"));
}

TEST(DecodingProblemTest, RejectsInvalidArguments) {
  ThreadPool pool(1);
  const auto capture_problem_error = [&](const Tuning& tuning, const Target& target,
                                         const EvalPoints& points) {
    return capture_first_diagnostic(
               [&] { DecodingProblem(tuning, {target}, points, pool).target_values(); })
        .to_string();
  };
  EXPECT_THAT(capture_problem_error({}, {}, {}),
              AllOf(HasSubstr("a tuning"), HasSubstr("[invalid_value]")));
  EXPECT_THAT(capture_problem_error(make_two_relu_tuning(), {}, {.count = 0}),
              AllOf(HasSubstr("at least one"), HasSubstr("[missing_value]")));
  EXPECT_THAT(capture_problem_error(make_two_relu_tuning(), {}, {.values = {{1, 2, 3}}}),
              AllOf(HasSubstr("eval_points"), HasSubstr("[shape_mismatch]")));
  EXPECT_THAT(capture_problem_error(make_two_relu_tuning(), {.table = {1, 2}}, {}),
              AllOf(HasSubstr("explicit evaluation points"), HasSubstr("[missing_value]")));
  EXPECT_THAT(
      capture_problem_error(make_two_relu_tuning(), {.table = {1, 2}}, {.values = {{1, 2}}}),
      AllOf(HasSubstr("2 rows"), HasSubstr("[shape_mismatch]")));
  EXPECT_THAT(
      capture_problem_error(make_two_relu_tuning(), {.selection = Selection(Slice(), 3)}, {}),
      AllOf(HasSubstr("slice has source size 3"), HasSubstr("[shape_mismatch]")));
}

TEST(DecodingProblemTest, RejectsInvalidSolverResult) {
  ThreadPool pool(1);
  for (const auto& [result, expected_code] :
       {std::pair{Array(), ErrorCode::shape_mismatch},
        {Array::zeros({3, 1}), ErrorCode::shape_mismatch},
        {Array::filled({1, 3}, std::nan("")), ErrorCode::solver_failed}}) {
    Model model;
    model.probe("p", model.ensemble("a", 3, 1), {.solver = StubSolver(result)});
    const Diagnostic diagnostic = capture_first_diagnostic([&] { build(model.graph(), 0, pool); });
    EXPECT_THAT(diagnostic.to_string(), HasSubstr("p: StubSolver returned"));
    EXPECT_EQ(diagnostic.code, expected_code);
  }
}

TEST(DecodingProblemTest, ReproducesBuiltConnectionAndProbeDecoders) {
  Model model;
  const Ensemble a = model.ensemble("a", 30, 2, {.radius = 3, .n_eval_points = 99});
  model.connect(a, a, {.function = "x**2", .eval_points = Uniform{0, 1}});
  model.connect(a.neurons(), a.neurons());
  model.probe("p", a[1]);
  ThreadPool pool(1);
  const auto graph = model.graph();
  const BuiltModel built_model = build(graph, 5, pool);
  const Tuning tuning = sample_tuning(graph->ensembles[0], 5);
  DecodingProblem connection_problem =
      make_decoding_problem(*graph, Kind::connection, 0, tuning, 5, pool);
  EXPECT_EQ(connection_problem.points().shape(), (Shape{99, 2}));
  EXPECT_GE(std::ranges::min(connection_problem.points().values()), 0);
  EXPECT_GT(std::ranges::max(connection_problem.points().values()), 2.5);
  EXPECT_EQ(connection_problem.solve(LstsqL2{}), built_model.connections[0].decoders);
  EXPECT_EQ(make_decoding_problem(*graph, Kind::probe, 0, tuning, 5, pool).solve(LstsqL2{}),
            built_model.probe_decoders[0]);
  EXPECT_THROW(make_decoding_problem(*graph, Kind::connection, 1, tuning, 5, pool), ModelError);
}

TEST(DecodingErrorTest, IsRootMeanSquareOverPointsAndOutputs) {
  ThreadPool pool(1);
  DecodingProblem problem(make_two_relu_tuning(), {{}},
                          {.values = {{3, -4}, {0, 5}}, .scale = false}, pool);
  // The decoded values are (3, -4) and (0, 0), so one of the four has an error of 5.
  const DecodingError error = compute_decoding_error(problem, {{1, 0}, {0, -1}});
  EXPECT_DOUBLE_EQ(error.rmse, 2.5);
  EXPECT_DOUBLE_EQ(error.get_relative_error(), std::sqrt(0.5));
}

TEST(DecodingErrorTest, DetectsInaccurateDecodersOnHeldOutPoints) {
  Model model;
  const Ensemble a = model.ensemble("a", 100, 1);
  const Ensemble overfitted = model.ensemble("overfitted", 100, 4, {.n_eval_points = 3});
  const Array table_points = {-0.5, 0.0, 0.5};
  model.connect(a, a);
  model.connect(a, a, {.function = "sin(200*x)"});
  model.connect(a, a, {.table = Table{table_points, {1, -1, 1}}});
  model.connect(a, a, {.solver = NoSolver{}});
  model.connect(a.neurons(), a.neurons());
  model.probe("p", overfitted);
  ThreadPool pool(2);
  const DecodingErrors errors = compute_held_out_errors(build(model.graph(), 0, pool), pool);
  const auto get_relative_error = [](const std::optional<DecodingError>& error) {
    return error ? error->get_relative_error() : std::nan("");
  };
  EXPECT_LT(get_relative_error(errors.connections[0]), 0.02);
  EXPECT_GT(get_relative_error(errors.connections[1]), 0.9);
  EXPECT_LT(get_relative_error(errors.connections[2]), 0.1);
  EXPECT_FALSE(errors.connections[3] || errors.connections[4]);
  EXPECT_GT(get_relative_error(errors.probes[0]), 0.3);
}

} // namespace
} // namespace nef
