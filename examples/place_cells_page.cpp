// Writes an HTML report on the trained place-cell network, from one continuous run.
//   place_cells_page [PAGE.html [WEIGHTS.npz [STEPS]]]
#include "place_cell_study.hpp"

#include <nef/array_file.hpp>
#include <nef/model.hpp>
#include <nef/report.hpp>
#include <nef/simulation.hpp>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>

namespace place_cells {
namespace {

constexpr Index frame_count = 512;
constexpr Index block_steps = 500;
constexpr Index min_steps = 10 * block_steps;

/// Returns the hidden units' indices as a row-major grid. Each column is sorted by the input weight
/// of the agent's own acceleration along axis 0, and each row by that along axis 1.
std::vector<Index> sort_hidden_units(const nef::Array& input_weights) {
  std::vector<Index> unit_order(cell_count);
  std::iota(unit_order.begin(), unit_order.end(), 0);
  for (Index pass = 0; pass < 2 * grid_size; ++pass) {
    std::vector<Index> transposed(cell_count);
    for (Index i = 0; i < cell_count; ++i) {
      transposed[i] = unit_order[i % grid_size * grid_size + i / grid_size];
    }
    unit_order = transposed;
    for (auto row = unit_order.begin(); row != unit_order.end(); row += grid_size) {
      std::sort(row, row + grid_size, [&](Index a, Index b) {
        return input_weights(a, pass % 2) < input_weights(b, pass % 2);
      });
    }
  }
  return unit_order;
}

struct Sample {
  Values acceleration, position, hidden, places, target;
};

class Study {
public:
  Study(std::vector<Index> unit_order, Index step_count)
      : unit_order_(std::move(unit_order)), step_count_(step_count) {}

  void add(Index step, const Sample& sample) {
    if (step < frame_count) {
      record_frame(sample);
    }
    rate_maps_.add(sample.position, sample.hidden);
    for (Index axis = 0; axis < 2; ++axis) {
      AxisStatistics& axis_statistics = axes_[axis];
      const double wall_acceleration = sample.acceleration[2 + axis];
      axis_statistics.observer.update_interval(sample.acceleration[axis], wall_acceleration);
      // Count a collision only after `pre_collision_steps` steps without one, which excludes
      // sliding along a wall.
      const bool is_valid_collision =
          wall_acceleration != 0 &&
          axis_statistics.steps_since_collision >= CollisionWidthAverager::pre_collision_steps;
      axis_statistics.steps_since_collision =
          wall_acceleration != 0 ? 0 : axis_statistics.steps_since_collision + 1;
      const double network_width =
          compute_profile_width(compute_marginal_profile(sample.places, axis));
      const double ideal_width = compute_profile_width(axis_statistics.observer.compute_profile());
      axis_statistics.network_widths.add(step, network_width, is_valid_collision);
      axis_statistics.ideal_widths.add(step, ideal_width, is_valid_collision);
      if (step < frame_count / 4) {
        axis_statistics.trace.series[0].y.push_back(network_width);
        axis_statistics.trace.series[1].y.push_back(ideal_width);
        if (wall_acceleration != 0) {
          axis_statistics.trace.x_marks.push_back(static_cast<double>(step + 1));
        }
      }
    }
    for (Index i = 0; step >= step_count_ - step_count_ / 10 && i < cell_count; ++i) {
      final_squared_error_ += std::pow(sample.places[i] - sample.target[i], 2);
    }
  }

  /// Returns the mean squared error over the last 10% of the run.
  double get_final_loss() const {
    const Index final_step_count = step_count_ / 10;
    return final_squared_error_ / static_cast<double>(final_step_count * cell_count);
  }

  std::vector<nef::Heatmap> make_animation() const {
    std::vector<double> sorted = hidden_;
    std::sort(sorted.begin(), sorted.end());
    const double max_activity = std::ceil(100 * sorted[sorted.size() * 199 / 200] + 1e-9) / 100;
    return {{"Input: acceleration",
             "axis 0 | axis 1",
             "from walls | own",
             nef::Array::from({frame_count, 2, 2}, inputs_),
             -0.5,
             0.5,
             {},
             1},
            {"Hidden units", unit_grid_x_label, unit_grid_y_label,
             nef::Array::from({frame_count, grid_size, grid_size}, hidden_), 0, max_activity},
            {"Output, and the true position", "position on axis 1", "position on axis 0",
             nef::Array::from({frame_count, grid_size, grid_size}, places_), 0, 0.4, positions_}};
  }

  nef::Heatmap make_mosaic() const {
    return {"Mean activity by position, as a fraction of each unit's peak",
            unit_grid_x_label,
            unit_grid_y_label,
            rate_maps_.make_mosaic(unit_order_),
            0,
            1,
            {},
            grid_size};
  }

  std::vector<nef::Plot> make_width_plots() const {
    std::vector<nef::Plot> plots{
        axes_[0].trace, axes_[1].trace,
        make_width_plot("Mean over collisions", "steps since a collision")};
    for (Index axis = 0; axis < 2; ++axis) {
      plots[axis].title = "First steps, along axis " + std::to_string(axis);
      for (nef::Series& series : plots[axis].series) {
        series.x.resize(series.y.size());
        std::iota(series.x.begin(), series.x.end(), 1);
      }
    }
    std::vector<nef::Series>& mean = plots[2].series;
    plots[2].x_marks = {0};
    for (Index i = 0; i < CollisionWidthAverager::window_steps; ++i) {
      const Index lag = i - CollisionWidthAverager::pre_collision_steps;
      mean[0].x.push_back(static_cast<double>(lag));
      mean[0].y.push_back(
          (axes_[0].network_widths.get_mean(lag) + axes_[1].network_widths.get_mean(lag)) / 2);
      mean[1].y.push_back(
          (axes_[0].ideal_widths.get_mean(lag) + axes_[1].ideal_widths.get_mean(lag)) / 2);
    }
    mean[1].x = mean[0].x;
    return plots;
  }

private:
  static constexpr const char* unit_grid_x_label = "weight of own acceleration on axis 1 →";
  static constexpr const char* unit_grid_y_label = "← weight of own acceleration on axis 0";

  static nef::Plot make_width_plot(const char* title, const char* x_label) {
    return {
        .title = title,
        .x = {.label = x_label},
        .y = {.label = "width of the activity peak", .unit = "cells", .min = 0},
        .series = {{.name = "network"}, {.name = "ideal observer", .stroke = nef::Stroke::dashed}}};
  }

  struct AxisStatistics {
    IdealObserver observer{};
    Index steps_since_collision = 0;
    CollisionWidthAverager network_widths{};
    CollisionWidthAverager ideal_widths{};
    nef::Plot trace = make_width_plot("", "step");
  };

  void record_frame(const Sample& sample) {
    inputs_.insert(inputs_.end(), sample.acceleration.begin(), sample.acceleration.end());
    positions_.insert(positions_.end(), sample.position.begin(), sample.position.end());
    places_.insert(places_.end(), sample.places.begin(), sample.places.end());
    for (const Index unit : unit_order_) {
      hidden_.push_back(sample.hidden[unit]);
    }
  }

  std::vector<Index> unit_order_;
  Index step_count_;
  std::vector<double> inputs_, positions_, hidden_, places_;
  RateMaps rate_maps_;
  std::array<AxisStatistics, 2> axes_;
  double final_squared_error_ = 0;
};

Study run_study(const std::string& weights_path, Index step_count) {
  nef::Model model = nef::Model::load(NEFSIM_SOURCE_DIR "/models/place_cells.yaml");
  const nef::Probe target = model.probe("recorded_target", model["rnn.target"]);
  nef::Simulation simulation(model, {.threads = 1, .load = weights_path});
  Study study(sort_hidden_units(simulation.weights(model["rnn.input"])), step_count);
  while (simulation.steps() < step_count) {
    const Index first_step = simulation.steps();
    simulation.run_steps(std::min(block_steps, step_count - first_step));
    const auto get_samples = [&](const char* name) {
      return simulation.samples(model.find_probe(name));
    };
    const std::array rows{get_samples("acceleration"), get_samples("position"),
                          get_samples("hidden"), get_samples("places"), simulation.samples(target)};
    for (Index i = 0; i < rows[0].rows; ++i) {
      study.add(first_step + i, {rows[0][i], rows[1][i], rows[2][i], rows[3][i], rows[4][i]});
    }
    simulation.clear_probes();
  }
  return study;
}

nef::Plot make_loss_plot(const std::string& weights_path) {
  const nef::Array history = nef::read_array(weights_path, "meta/loss_history");
  nef::Series curve{.name = "training loss"};
  for (Index row = 0; row < history.rows(); ++row) {
    curve.x.push_back(history(row, 0));
    curve.y.push_back(history(row, 1));
  }
  return {.title = "Mean squared error on new trials of 256 steps",
          .x = {.label = "trials", .min = 0},
          .y = {.label = "loss", .log = true},
          .series = {curve}};
}

} // namespace
} // namespace place_cells

int main(int argc, char** argv) try {
  using namespace place_cells;
  const std::string output_path = argc > 1 ? argv[1] : "place_cells.html";
  const std::string weights_path = argc > 2 ? argv[2] : NEFSIM_SOURCE_DIR "/models/place_cells.npz";
  const Index step_count = argc > 3 ? std::strtoll(argv[3], nullptr, 10) : 1'000'000;
  if (step_count < min_steps) {
    throw nef::ModelError(nef::ErrorCode::invalid_value, "STEPS must be an integer of at least " +
                                                             std::to_string(min_steps) + ", not '" +
                                                             argv[3] + "'");
  }
  const nef::Plot curve = make_loss_plot(weights_path);
  const Study study = run_study(weights_path, step_count);
  std::array<char, 200> result{};
  std::snprintf(result.data(), result.size(),
                "Over the last 10%% of one continuous run of %td steps, the mean loss is %.2e.",
                step_count, study.get_final_loss());

  nef::Report("Place cells in a recurrent network")
      .text("The network estimates an agent's position from only its own acceleration and that "
            "from wall collisions. Based on a notebook by Maxwell Pollack.")
      .section("Network activity")
      .text("The hidden units are sorted by their input weights, so that the activity on the grid "
            "follows the agent's velocity.")
      .heatmaps(study.make_animation())
      .section("Rate maps")
      .text("Each tile is one hidden unit's mean activity over the room, in the order of the grid "
            "above.")
      .heatmaps({study.make_mosaic()})
      .section("Collisions")
      .text("The width is the output's standard deviation along one axis, or the whole room's if "
            "there is no activity peak. Dotted lines mark collisions with that axis's walls. The "
            "ideal observer knows its velocity exactly, so "
            "after its first collision only the place code's own width remains.")
      .plots(study.make_width_plots())
      .section("Training")
      .text(result.data())
      .plots({curve})
      .save(output_path);
  std::printf("%s\nWrote %s\n", result.data(), output_path.c_str());
  return argc > 2 || study.get_final_loss() <= 4.5e-4 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
