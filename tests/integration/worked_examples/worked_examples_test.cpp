// Checks each larger model in examples/ against its documented behavior.

#include <nef/model.hpp>
#include <nef/simulation.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <numbers>

namespace nef::test {
namespace {

class ExampleRun {
public:
  explicit ExampleRun(const std::string& name)
      : model_(Model::load("examples/" + name + ".yaml")), simulation_(model_) {
    simulation_.run(model_.settings().time);
  }

  ConstRows get_samples(const char* probe) const {
    return simulation_.samples(model_.find_probe(probe));
  }
  /// Returns the samples from `start_time` to `end_time`. `probe` must record every step.
  ConstRows get_samples(const char* probe, double start_time, double end_time) const {
    return get_samples(probe).slice_rows(simulation_.convert_to_steps(start_time),
                                         simulation_.convert_to_steps(end_time - start_time));
  }

private:
  Model model_;
  Simulation simulation_;
};

double compute_column_mean(ConstRows rows, Index col) {
  double sum = 0;
  for (Index row = 0; row < rows.rows; ++row) {
    sum += rows(row, col);
  }
  return sum / rows.rows;
}

TEST(WorkedExampleTest, LegendreMemoryLearnsHalfSecondDelay) {
  const ExampleRun example("learned_delay");
  const ConstRows delayed_signal = example.get_samples("signal", 15.5, 19.5);
  const ConstRows estimate = example.get_samples("estimate", 16, 20);
  double error = 0;
  double power = 0;
  for (Index row = 0; row < estimate.rows; ++row) {
    error += std::pow(estimate(row, 0) - delayed_signal(row, 0), 2);
    power += std::pow(delayed_signal(row, 0), 2);
  }
  EXPECT_LT(std::sqrt(error / power), 0.15);
}

TEST(WorkedExampleTest, QuestionSelectsActionOfBoundFiller) {
  const ExampleRun example("question_answering");
  for (Index question = 0; question < 4; ++question) {
    const ConstRows actions =
        example.get_samples("action", 0.3 * question + 0.2, 0.3 * question + 0.3);
    for (Index action = 0; action < actions.cols; ++action) {
      EXPECT_NEAR(compute_column_mean(actions, action), action == question % 2 ? 1 : 0, 0.2)
          << "question " << question << ", action " << action;
    }
  }
}

TEST(WorkedExampleTest, AssociationsAreRecalledAfterLearningStops) {
  const ExampleRun example("associations");
  for (Index key = 0; key < 5; ++key) {
    const double start_time = 3.1 + 0.3 * key;
    for (Index i = 0; i < 2; ++i) {
      EXPECT_NEAR(
          compute_column_mean(example.get_samples("recall", start_time, start_time + 0.2), i),
          compute_column_mean(example.get_samples("value", start_time, start_time + 0.2), i), 0.1)
          << "key " << key;
    }
  }
  // Of uniformly distributed encoders, 1/6 would be within 6 degrees of a key.
  const ConstRows history = example.get_samples("encoders");
  const auto encoders = history[history.rows - 1];
  Index aligned_count = 0;
  for (std::size_t i = 0; i < encoders.size(); i += 2) {
    const double degrees = std::atan2(encoders[i + 1], encoders[i]) * 180 / std::numbers::pi;
    aligned_count += std::abs(std::remainder(degrees, 72)) < 6 ? 1 : 0;
  }
  EXPECT_GT(aligned_count, 190);
}

TEST(WorkedExampleTest, OscillatorTracksCommandedAngularVelocity) {
  const ExampleRun example("controlled_oscillator");
  for (Index second = 0; second < 5; ++second) {
    const ConstRows trajectory = example.get_samples("position", second + 0.2, second + 1.0);
    const auto get_position = [&trajectory](Index row) {
      return std::complex(trajectory(row, 0), trajectory(row, 1));
    };
    double total_angle = 0;
    for (Index row = 1; row < trajectory.rows; ++row) {
      total_angle += std::arg(get_position(row) / get_position(row - 1));
    }
    EXPECT_NEAR(total_angle / 0.8, 10 - 5 * second, 1) << "second " << second;
    EXPECT_GT(std::abs(get_position(trajectory.rows - 1)), 0.4) << "second " << second;
  }
}

} // namespace
} // namespace nef::test
