#include "tests/support/error_assertions.hpp"
#include "tests/support/instruction_sets.hpp"

#include <nef/parts/learning_rules.hpp>
#include <nef/random.hpp>

#include <gmock/gmock.h>

#include <numeric>

namespace nef::test {
namespace {

using enum ErrorCode;
using testing::DoubleNear;
using testing::Pointwise;
using Vector = std::vector<double>;

/// Applies a rule to a dense matrix, with caller-supplied traces and dt = 0.5.
class LearningRuleHarness : public LearnedMatrix {
public:
  LearningRuleHarness(LearningRuleType rule, LearningShape shape, double initial_weight)
      : weights(shape.rows * shape.cols, initial_weight), rule_(std::move(rule)), shape_(shape),
        state_(rule_->initial_state(shape, dt)) {}

  void learn(const std::vector<Vector>& traces, const Vector& input = {},
             const Vector& scale = {}) {
    const std::vector<std::span<const double>> views(traces.begin(), traces.end());
    Vector scratch(2 * (shape_.rows + shape_.cols));
    rule_->learn({*this, shape_, dt, rule_->initial_learning_rate(), views, input, scale,
                  state_.has_value() ? state_.edit() : std::span<double>(), scratch});
  }

  void add_outer(double scale, std::span<const double> post, std::span<const double> pre) override {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      weights[i] += scale * post[i / pre.size()] * pre[i % pre.size()];
    }
  }
  void add_outer_with_decay(std::span<const double> post, std::span<const double> pre,
                            std::span<const double> decay) override {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      weights[i] *= 1 - decay[i / pre.size()];
    }
    add_outer(1, post, pre);
  }
  double get(Index row, Index col) const override { return weights[row * shape_.cols + col]; }
  void add(Index row, Index col, double delta) override {
    weights[row * shape_.cols + col] += delta;
  }

  static constexpr double dt = 0.5;
  Vector weights;

private:
  LearningRuleType rule_;
  LearningShape shape_;
  Array state_;
};

auto is_elementwise_near(const Vector& expected) { return Pointwise(DoubleNear(1e-12), expected); }

TEST(LearningRuleTest, UpdatesMatchDefinitions) {
  LearningRuleHarness pes(PES{.learning_rate = 4}, {2, 2}, 1);
  pes.learn({{1, 2}}, {3, -1});
  EXPECT_THAT(pes.weights, is_elementwise_near({-2, -5, 2, 3}));

  LearningRuleHarness bcm(BCM{.learning_rate = 2}, {2, 2}, 1);
  bcm.learn({{1, 2}, {3, 1}, {1, 2}});
  EXPECT_THAT(bcm.weights, is_elementwise_near({7, 13, 0, -1}));

  LearningRuleHarness oja(Oja{.learning_rate = 2, .beta = 0.5}, {2, 2}, 2);
  oja.learn({{1, 2}, {3, 1}});
  EXPECT_THAT(oja.weights, is_elementwise_near({-4, -1, 2, 3}));

  LearningRuleHarness voja(Voja{.learning_rate = 1}, {2, 2}, 1);
  voja.learn({{1, 2}, {3, 1}}, {1}, {2, 4});
  EXPECT_THAT(voja.weights, is_elementwise_near({4, 10, 4, 8}));
  voja.learn({{1, 2}, {3, 1}}, {-1}, {2, 4});
  EXPECT_THAT(voja.weights, is_elementwise_near({4, 10, 4, 8}));
}

/// Checks that the RLS weights w minimize the squared error plus |w|^2 / P0, where P0 is the
/// initial diagonal of the inverse correlation matrix.
void expect_ridge_regression(Index size) {
  constexpr double learning_rate = 3;
  LearningRuleHarness rls(RLS{.learning_rate = learning_rate}, {1, size}, 0);
  const auto compute_prediction = [&rls](const Vector& x) {
    return std::inner_product(x.begin(), x.end(), rls.weights.begin(), 0.0);
  };
  Random random(size);
  std::vector<std::pair<Vector, double>> samples(50, {Vector(size), 0});
  for (auto& [x, y] : samples) {
    random.fill_normal(x);
    y = random.normal();
    rls.learn({x}, {compute_prediction(x) - y});
  }
  for (Index i = 0; i < size; ++i) {
    double gradient = rls.weights[i] * size / (learning_rate * LearningRuleHarness::dt);
    for (const auto& [x, y] : samples) {
      gradient += (compute_prediction(x) - y) * x[i];
    }
    EXPECT_NEAR(gradient, 0, 1e-11) << "index " << i << ", size " << size;
  }
}

TEST(LearningRuleTest, RlsSolvesRidgeRegressionOnEveryInstructionSet) {
  for_each_instruction_set([] {
    for (const Index size : {1, 8, 9, 37}) {
      expect_ridge_regression(size);
    }
  });
}

TEST(LearningRuleTest, PostSynapseDefaultsToPreSynapse) {
  const auto get_post_synapse = [](const LearningRuleType& rule) {
    return rule->traces()[1].synapse.to_string();
  };
  EXPECT_EQ(get_post_synapse(BCM{.pre_synapse = 0.02}), Synapse(0.02).to_string());
  EXPECT_EQ(get_post_synapse(Oja{.pre_synapse = 0.02, .post_synapse = none}), "none");
}

TEST(LearningRuleTest, RejectsInvalidParameters) {
  EXPECT_TRUE(is_plugin_rejected(PES{.learning_rate = -1}, invalid_value, "learning_rate"));
  const auto learn_oversized_matrix = [] {
    LearningRuleHarness(RLS{}, {1, 1'000'000}, 0).learn({});
  };
  EXPECT_TRUE(
      is_rejected(learn_oversized_matrix, limit_exceeded, "learning_rule_type", "at most 20000"));
}

} // namespace
} // namespace nef::test
