#include <nef/place_cells.hpp>

#include "framework/plugins/processes/seed.hpp"
#include "models/place_cells/room.hpp"

#include <algorithm>

namespace nef {
namespace {

/// The state holds the position, followed by the velocity.
class AgentRunner final : public ProcessRunner {
public:
  AgentRunner(const Agent& agent, const Random& random)
      : axis_count_(agent.dimensions), max_position_(static_cast<double>(agent.size - 1)),
        acceleration_(agent.acceleration), random_(random) {}

  Index state_size() const override { return 2 * axis_count_; }

  void run(const ProcessSteps& steps) override {
    const std::span position = steps.state.first(axis_count_);
    for (Index row = 0; row < steps.output.rows; ++row) {
      const std::span out = steps.output[row];
      Random random = random_.at_step(steps.first_step + row);
      if (steps.first_step + row == 1) {
        random.fill_uniform(position);
        std::ranges::for_each(position, [&](double& coordinate) { coordinate *= max_position_; });
        std::ranges::fill(out, 0.0);
      } else {
        random.fill_normal(out.first(axis_count_));
        advance_agent(position, steps.state.last(axis_count_), out.first(axis_count_),
                      out.subspan(axis_count_, axis_count_));
      }
      std::ranges::copy(position, out.last(axis_count_).begin());
    }
  }

private:
  /// Advances one step. On entry, `own_acceleration` holds a standard normal sample for each axis.
  void advance_agent(std::span<double> position, std::span<double> velocity,
                     std::span<double> own_acceleration,
                     std::span<double> wall_acceleration) const {
    for (Index axis = 0; axis < axis_count_; ++axis) {
      own_acceleration[axis] *= acceleration_;
      velocity[axis] += own_acceleration[axis];
      const double unclamped = position[axis] + velocity[axis];
      position[axis] = std::clamp(unclamped, 0.0, max_position_);
      wall_acceleration[axis] = position[axis] == unclamped ? 0 : -velocity[axis];
      velocity[axis] += wall_acceleration[axis];
    }
  }

  Index axis_count_;
  double max_position_;
  double acceleration_;
  Random random_;
};

class AgentModel final : public ProcessModel {
public:
  explicit AgentModel(const Agent& agent) : agent_(agent) {}

  std::optional<Index> size_out(Index /*size_in*/) const override { return 3 * agent_.dimensions; }
  std::unique_ptr<ProcessRunner> start(const ProcessContext& context) const override {
    return std::make_unique<AgentRunner>(agent_, make_random_stream(context, agent_.seed));
  }

private:
  Agent agent_;
};

} // namespace

void Agent::declare(Parameters& parameters) {
  declare_room_size(parameters, size);
  parameters
      .add("acceleration", acceleration,
           "The standard deviation of the acceleration on each axis, in grid cells per step "
           "squared.")
      .at_least(0);
  declare_room_dimensions(parameters, dimensions);
  declare_seed(parameters, seed);
}

std::shared_ptr<const ProcessModel> Agent::make() const {
  return std::make_shared<AgentModel>(*this);
}

} // namespace nef
