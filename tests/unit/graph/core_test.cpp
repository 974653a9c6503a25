#include "tests/support/diagnostics.hpp"

#include <nef/model.hpp>
#include <nef/neurons.hpp>
#include <nef/simulation.hpp>
#include <nef/thread_pool.hpp>

#include <gmock/gmock.h>

#include <atomic>

namespace nef::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;

TEST(ArrayTest, CopiesOnWrite) {
  const Array original{{1, 2, 3}, {4, 5, 6}};
  Array copy = original;
  copy.edit()[0] = 9;
  EXPECT_EQ(original[0], 1);
  EXPECT_TRUE(copy.transpose() == (Array{{9, 4}, {2, 5}, {3, 6}}));
  EXPECT_THROW(Array::zeros({Index{1} << 40, Index{1} << 40}), ModelError);
}

struct UndeclaredParameterNeuron : NeuronModel {
  static constexpr About about{"Undeclared"};
  double slope = 1;
  double rate(double current) const override { return slope * current; }
};

TEST(PluginTest, KeysAreEqualOnlyIfDeclaredParametersProveEquality) {
  EXPECT_EQ(NeuronType(LIF{}).key(), NeuronType(LIF{}).key());
  EXPECT_NE(NeuronType(LIF{}).key(), NeuronType(LIF{.tau_rc = 0.020000000001}).key());
  const NeuronType first_type = UndeclaredParameterNeuron{};
  const NeuronType second_type = UndeclaredParameterNeuron{};
  EXPECT_NE(first_type.key(), second_type.key());
}

TEST(CatalogueTest, IgnoresCaseAndUnderscoresAndRejectsDuplicates) {
  Catalogue catalogue = standard_catalogue();
  EXPECT_EQ(catalogue.find(Family::neuron_type, "lif_rate")->about.name, "LIFRate");
  EXPECT_EQ(catalogue.find(Family::neuron_type, "relu")->about.name, "RectifiedLinear");
  EXPECT_EQ(catalogue.find(Family::solver, "LIF"), nullptr);
  catalogue.add<UndeclaredParameterNeuron>();
  EXPECT_THAT(capture_error_message([&] { catalogue.add<UndeclaredParameterNeuron>(); }),
              AllOf(HasSubstr("named 'Undeclared'"), HasSubstr("[duplicate_name]")));
  EXPECT_EQ(standard_catalogue().find(Family::neuron_type, "Undeclared"), nullptr);
}

TEST(ThreadPoolTest, RunsEachNestedTaskOnce) {
  ThreadPool pool(3);
  std::vector<int> call_counts(40 * 5);
  for (int iteration = 0; iteration < 200; ++iteration) {
    pool.for_each(40,
                  [&](Index i) { pool.for_each(5, [&](Index j) { ++call_counts[5 * i + j]; }); });
  }
  EXPECT_THAT(call_counts, Each(200));
}

TEST(ThreadPoolTest, RethrowsLowestIndexExceptionAndRemainsUsable) {
  ThreadPool pool(4);
  const auto throw_from_index_seven = [](Index i) {
    if (i >= 7) {
      throw ModelError(std::to_string(i));
    }
  };
  for (int iteration = 0; iteration < 100; ++iteration) {
    ASSERT_EQ(capture_first_diagnostic([&] { pool.for_each(50, throw_from_index_seven); }).message,
              "7");
  }
  std::atomic<Index> sum{0};
  pool.for_each_partition([&](Index partition) { sum += partition; });
  EXPECT_EQ(sum, 0 + 1 + 2 + 3);
}

TEST(MemoryEstimateTest, RejectsOversizedModelAndReportsLargestObject) {
  Model model;
  model.probe("p", model.ensemble("small", 10, 1));
  model.probe("q", model.ensemble("oversized", 100'000'000, 1));
  EXPECT_THAT(
      capture_first_diagnostic([&] { Simulation{model}; }).to_string(),
      AllOf(HasSubstr("oversized"), HasSubstr("of memory"), HasSubstr("[insufficient_memory]")));
}

} // namespace
} // namespace nef::test
