// Each option takes effect or is rejected.

#include "tests/support/diagnostics.hpp"

#include <nef/graph.hpp>
#include <nef/model.hpp>
#include <nef/networks.hpp>
#include <nef/neurons.hpp>
#include <nef/simulation.hpp>
#include <nef/solvers.hpp>

#include <gmock/gmock.h>

#include <string>

namespace nef::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

template <class Action> std::string capture_error_key(const Action& action) {
  return capture_first_diagnostic(action).key;
}

TEST(TuningOptionsTest, RejectsRatesOrInterceptsWithGainAndBias) {
  const auto capture_ensemble_error_key = [](const EnsembleOptions& options) {
    return capture_error_key([&] { Model().ensemble("e", 2, 1, options); });
  };
  EXPECT_EQ(capture_ensemble_error_key({.max_rates = 90, .gain = 3, .bias = 1}), "max_rates");
  EXPECT_EQ(capture_ensemble_error_key({.intercepts = {0.1, 0.2}, .gain = 3, .bias = 1}),
            "intercepts");
  const Integrator integrator{0.1, 2, 1, {.max_rates = 90, .gain = 3, .bias = 1}};
  EXPECT_EQ(capture_error_key([&] { Model().network("n", integrator); }), "max_rates");
}

TEST(TuningOptionsTest, InnermostSettingOverridesDefaults) {
  Model model;
  model.defaults().ensemble.intercepts = 0.25;
  Network inner = model.network("inner");
  inner.defaults().ensemble.gain = 3;
  inner.defaults().ensemble.bias = 2;
  const Ensemble explicit_gain = model.ensemble("explicit_gain", 1, 1, {.gain = 7, .bias = 2});
  const Ensemble default_gain = inner.ensemble("default_gain", 1, 1);
  const Ensemble explicit_rate = inner.ensemble("explicit_rate", 1, 1, {.max_rates = 90});
  inner.network("thalamus", Thalamus{.dimensions = 1, .threshold = 0.5});

  const Simulation simulation(model);
  EXPECT_THAT(simulation.tuning(explicit_gain).gain.values(), ElementsAre(7));
  EXPECT_THAT(simulation.tuning(default_gain).gain.values(), ElementsAre(3));
  EXPECT_THAT(simulation.tuning(explicit_rate).max_rates.values(), ElementsAre(90));
  EXPECT_THAT(simulation.tuning(explicit_rate).intercepts.values(), ElementsAre(0.25));
  EXPECT_THAT(simulation.tuning(inner["thalamus.actions.ensemble0"]).intercepts.values(),
              testing::Each(testing::Ge(0.5)));
}

TEST(UnusedOptionsTest, RejectsTrainableOfDirectEnsembleUnlessInherited) {
  Model model;
  EXPECT_EQ(capture_error_key([&] {
              model.ensemble("e", 1, 1, {.neuron_type = Direct{}, .trainable = {"bias"}});
            }),
            "trainable");
  model.defaults().ensemble.trainable = {"bias"};
  EXPECT_NO_THROW(model.ensemble("e", 1, 1, {.neuron_type = Direct{}}));
}

TEST(UnusedOptionsTest, RejectsScaleEvalPointsThatIsNotApplied) {
  Model model;
  const Ensemble e = model.ensemble("e", 5, 1, {.radius = 3});
  const Table table{{0.0, 1.0}, {0.0, 2.0}};
  EXPECT_EQ(capture_error_key([&] { model.connect(e, e, {.scale_eval_points = false}); }),
            "scale_eval_points");
  EXPECT_EQ(
      capture_error_key([&] { model.connect(e, e, {.table = table, .scale_eval_points = true}); }),
      "scale_eval_points");
  EXPECT_NO_THROW(model.connect(e, e, {.table = table, .scale_eval_points = false}));
  EXPECT_NO_THROW(model.connect(e, e, {.scale_eval_points = true}));
  model.defaults().connection.eval_points = {0.0, 1.0};
  EXPECT_NO_THROW(model.connect(e, e, {.scale_eval_points = false}));
}

TEST(UnusedOptionsTest, RejectsProbeOptionsThatAreNotApplied) {
  Model model;
  const Ensemble e = model.ensemble("e", 5, 1);
  EXPECT_EQ(capture_error_key([&] { model.output("p", e, {.record = true}); }), "record");
  EXPECT_EQ(capture_error_key([&] { model.probe("p", e, {.solver = LstsqL2{.weights = true}}); }),
            "solver");
  model.defaults().connection.solver = LstsqL2{.weights = true};
  EXPECT_NO_THROW(model.probe("p", e));
}

TEST(UnusedOptionsTest, RejectsParametersOfDisabledMemoryFeatures) {
  const auto capture_memory_error_key = [](AssociativeMemory memory) {
    memory.input_vectors = Array::identity(2);
    return capture_error_key([&] { Model().network("n", memory); });
  };
  EXPECT_EQ(capture_memory_error_key({.wta_inhibit_scale = 3}), "wta_inhibit_scale");
  EXPECT_EQ(capture_memory_error_key({.wta_inhibit_synapse = 0.02}), "wta_inhibit_synapse");
  EXPECT_EQ(capture_memory_error_key({.min_activation_value = 0.2}), "min_activation_value");
  EXPECT_EQ(capture_memory_error_key({.threshold_inhibit_scale = 3}), "threshold_inhibit_scale");
  EXPECT_NO_THROW(Model().network(
      "n",
      AssociativeMemory{.input_vectors = Array::identity(2), .wta = true, .wta_inhibit_scale = 3}));
}

TEST(UnusedOptionsTest, InheritsDefaultLabel) {
  Model model;
  model.defaults().ensemble.label = "cortex";
  model.ensemble("a", 1, 1);
  model.ensemble("b", 1, 1, {.label = "own"});
  EXPECT_EQ(model.graph()->ensembles[0].options.label, "cortex");
  EXPECT_EQ(model.graph()->ensembles[1].options.label, "own");
}

TEST(LockedDtTest, RejectsChangeAfterAddingLinearSystem) {
  Model model;
  model.settings().dt = 0.004;
  model.network("outer").network("past", LegendreMemory{10, 2, 0.5});
  EXPECT_NO_THROW(validate(*model.graph()));
  model.settings().dt = 0.002;
  model.network("later", LinearSystem{.n_neurons = 10, .A = -1, .B = 1});
  EXPECT_THAT(capture_error_message([&] { Simulation simulation(model); }),
              AllOf(HasSubstr("outer.past: dt = 0.002"), HasSubstr("for dt = 0.004"),
                    HasSubstr("[conflict]"), testing::Not(HasSubstr("later"))));
}

TEST(LockedDtTest, AllowsChangeIfNoValueDependsOnIt) {
  Model model;
  model.network("sum", Integrator{0.1, 10, 1});
  model.settings().dt = 0.002;
  EXPECT_EQ(Simulation(model).dt(), 0.002);
}

TEST(BuildErrorsTest, ReportsCountOfErrorsAboveLimit) {
  const auto capture_build_errors = [](int ensemble_count) {
    Model model;
    for (int i = 0; i < ensemble_count; ++i) {
      model.ensemble("", 1, 1, {.intercepts = 2});
    }
    return capture_diagnostics([&] { Simulation simulation(model); });
  };
  EXPECT_EQ(capture_build_errors(20).back().object, "ensemble19");
  ASSERT_EQ(capture_build_errors(33).size(), 21);
  EXPECT_THAT(capture_build_errors(33).back().message, HasSubstr("first 20 of 33 errors"));
}

} // namespace
} // namespace nef::test
