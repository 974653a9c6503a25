#include "framework/plan/plan.hpp"

#include <nef/model.hpp>
#include <nef/networks.hpp>
#include <nef/parts/learning_rules.hpp>

#include <gtest/gtest.h>

#include <utility>

namespace nef {
namespace {

Plan make_test_plan(const Model& model) {
  ThreadPool pool(1);
  return make_plan(build(model.graph(), 0, pool));
}

/// Returns the scheduled operations of type `Op` inside loops if `in_loops`, or else outside them.
template <class Op>
std::vector<const Op*> find_scheduled_operations(const Plan& plan, bool in_loops) {
  std::vector<const Op*> matches;
  for (const Stage& stage : plan.stages) {
    for (const Loop& loop : in_loops ? stage.loops : std::vector<Loop>{{stage.operations}}) {
      for (const Phase& phase : loop) {
        for (const Index id : phase) {
          if (const Op* op = plan.operations[id].as<Op>()) {
            matches.push_back(op);
          }
        }
      }
    }
  }
  return matches;
}

TEST(PlanTest, EliminatesPassthroughsSlicesAndScalarTransforms) {
  Model model;
  const Node source = model.node("source", "[t, 2*t, 3*t]");
  const Node first = model.passthrough("first", 2);
  const Node second = model.passthrough("second", 2);
  model.connect(source.range(1, 3), first, {.transform = 4, .synapse = none});
  model.connect(first, second, {.transform = 0.25, .synapse = none});
  model.probe("end", second);
  EXPECT_TRUE(find_scheduled_operations<SumOp>(make_test_plan(model), false).empty());
}

TEST(PlanTest, MergesFiltersWithSameTargetAndSynapse) {
  Model model;
  const Node source = model.node("source", "t");
  const Ensemble target = model.ensemble("target", 10, 2);
  model.connect(source, target[0]);
  model.connect(source, target[1]);
  model.connect(source, target[1], {.transform = 3});
  EXPECT_EQ(find_scheduled_operations<SumOp>(make_test_plan(model), false).size(), 1);
}

TEST(PlanTest, SchedulesOnlyFeedbackInPerStepLoops) {
  Model model;
  const Ensemble upstream = model.ensemble("upstream", 10, 1);
  const Ensemble memory = model.ensemble("memory", 10, 1);
  const Ensemble downstream = model.ensemble("downstream", 10, 1);
  model.connect(upstream, memory);
  model.connect(memory, memory);
  model.connect(memory, downstream);
  const Plan plan = make_test_plan(model);
  EXPECT_EQ(find_scheduled_operations<NeuronOp>(plan, false).size(), 2);
  ASSERT_EQ(find_scheduled_operations<NeuronOp>(plan, true).size(), 1);
  EXPECT_EQ(find_scheduled_operations<NeuronOp>(plan, true)[0]->decoded_outputs.size(),
            1); // Shared by both connections.
}

TEST(PlanTest, SchedulesLongChainOfSmallEnsemblesInOneLoop) {
  Model model;
  Ensemble last = model.ensemble("", 10, 1);
  for (int link_index = 0; link_index < 20; ++link_index) {
    const Ensemble next = model.ensemble("", 10, 1);
    model.connect(std::exchange(last, next), next);
  }
  const Plan plan = make_test_plan(model);
  ASSERT_EQ(plan.stages.size(), 1);
  ASSERT_EQ(plan.stages[0].loops.size(), 1);
  EXPECT_EQ(plan.stages[0].loops[0].size(), 2); // One phase of neurons, one of filters.
}

TEST(PlanTest, EliminatesUnusedEnsembleArrayPorts) {
  Model model;
  model.network("array", EnsembleArray{.n_neurons = 10, .n_ensembles = 3});
  const Plan plan = make_test_plan(model);
  ASSERT_EQ(find_scheduled_operations<NeuronOp>(plan, false).size(), 3);
  for (const NeuronOp* neurons : find_scheduled_operations<NeuronOp>(plan, false)) {
    EXPECT_TRUE(neurons->decoded_outputs.empty() && neurons->exported_variables.empty() &&
                !neurons->current);
  }
}

TEST(PlanTest, SchedulesLearnedWeightsSeparatelyFromNeurons) {
  Model model;
  const Ensemble ensemble = model.ensemble("cells", 10, 1);
  model.connect(ensemble, model.passthrough("out", 1), {.learning_rule_type = PES{}});
  const Plan plan = make_test_plan(model);
  EXPECT_EQ(find_scheduled_operations<NeuronOp>(plan, false).size(), 1);
  EXPECT_EQ(find_scheduled_operations<MatrixOp>(plan, true).size(), 1);
  EXPECT_EQ(find_scheduled_operations<LearnOp>(plan, true).size(), 1);
}

} // namespace
} // namespace nef
