#include <nef/training.hpp>

#include "framework/runtime/memory_estimate.hpp"
#include "framework/runtime/start_point.hpp"
#include "framework/training/gradient_descent.hpp"
#include "framework/training/held_out.hpp"
#include "framework/training/loss_history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace nef {
namespace {

/// Greater than the index of any training trial.
constexpr Index first_test_trial = Index{1} << 50;
constexpr Index min_default_trials = 1000;
constexpr Index default_test_trials = 100;
constexpr const char* default_trials_key = "meta/default_trials";
constexpr const char* relative_key = "meta/relative";
/// An update counts as diverged if its loss exceeds the initial loss by this factor. Training can
/// recover, so it fails only after `max_diverged_updates` consecutive diverged updates.
constexpr double divergence_loss_ratio = 1e6;
constexpr double max_diverged_updates = 10;

/// The counts are doubles, because checkpoints store doubles.
struct TrainingProgress {
  double trial_count = 0;
  double update_count = 0;
  double first_loss = 0; ///< The first nonzero loss.
  double diverged_update_count = 0;
};

void validate_trial_range(Trials trials) {
  if (trials.first < 0 || trials.count < 1 || trials.count > first_test_trial - trials.first) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("trials has count = {} and first = {}, expected count >= 1, first "
                                 ">= 0 and first + count <= {}",
                                 trials.count, trials.first, first_test_trial),
                     "trials");
  }
}

std::optional<double> find_scalar(const NamedArrays& arrays, const std::string& key) {
  const auto found = arrays.find(key);
  return found != arrays.end() && found->second.size() == 1 ? std::optional(found->second[0])
                                                            : std::nullopt;
}

/// Returns the default of `trials` stored in the checkpoint `saved`. It determines the learning
/// rate schedule. A checkpoint without the key implies `min_default_trials`.
Index read_default_trials(const NamedArrays& saved) {
  const double trials = find_scalar(saved, default_trials_key).value_or(min_default_trials);
  return trials >= min_default_trials && trials < static_cast<double>(first_test_trial)
             ? static_cast<Index>(trials)
             : min_default_trials;
}

/// Returns the checkpoint's steps per trial if they equal the model's `time` in steps, so that
/// resumed training keeps that trial length regardless of the recording length. Otherwise returns
/// nullopt.
std::optional<Index> read_default_steps(const NamedArrays& saved, const Settings& settings) {
  const double steps = train::count_time_steps(settings);
  return find_scalar(saved, "state/training/steps") == steps &&
                 steps < static_cast<double>(first_test_trial)
             ? std::optional(static_cast<Index>(steps))
             : std::nullopt;
}

/// Throws ModelError if `is_relative` differs from the checkpoint's value. Resuming restores the
/// learning rate scales, so a change to `relative` could not take effect.
void check_relative(const NamedArrays& saved, bool is_relative) {
  if (const auto stored = find_scalar(saved, relative_key);
      stored && (*stored != 0) != is_relative) {
    throw ModelError(ErrorCode::checkpoint_mismatch,
                     fmt::format("relative = {} does not match the checkpoint's {}; to change "
                                 "relative, load the parameters instead of resuming",
                                 is_relative, !is_relative),
                     "relative");
  }
}

} // namespace

class Trainer::State {
public:
  State(const Network& network, Training training_config, const TrainerOptions& options)
      : training(std::move(training_config)), pool(options.threads) {
    const StartPoint start_point(options.seed, options.load, options.resume);
    const std::shared_ptr<const Graph> graph = network.graph();
    validate(*graph);
    validate(training, *graph);
    require_memory(*graph, options.precision);
    array_seed = start_point.get_array_seed(*graph);
    model = build(graph, start_point.get_seed(*graph), pool, start_point.get_parameters());
    const Checkpoint* resumed = start_point.get_resume_checkpoint();
    if (resumed != nullptr && !training.steps) {
      training.steps = read_default_steps(resumed->get_arrays(), graph->settings);
    }
    problem.emplace(model, start_point.get_parameters(), training);

    const Index recording_count = problem->data_set.get_recording_count();
    default_trials = resumed != nullptr ? read_default_trials(resumed->get_arrays())
                                        : std::max(min_default_trials, recording_count);
    training.trials = training.trials.value_or(default_trials);
    training.test_trials =
        training.test_trials.value_or(recording_count > 1 ? recording_count : default_test_trials);
    is_differentiable = training.trials > 0;
    check_operations(*problem, training, is_differentiable);

    held_out.emplace(*problem, start_point.get_parameters());
    descent = train::GradientDescent::make(*problem, training, options.precision, pool);
    if (resumed != nullptr) {
      check_relative(resumed->get_arrays(), training.relative);
      is_relative_known = resumed->get_arrays().contains(relative_key);
      resumed->resume_training(graph->settings.dt, [&](StateArchive& state) { serialize(state); });
    }
  }

  /// Returns the loss, and leaves its gradient in `descent`.
  double compute_gradient(Trials batch) {
    if (!is_differentiable) {
      check_operations(*problem, training, true);
      is_differentiable = true;
    }
    held_out->mark_trained(batch);
    return descent->differentiate(batch);
  }

  /// Returns the evaluation trials. The first index is a multiple of the recording count, so that
  /// evaluation starts at the first recording.
  Trials get_evaluation_trials() const {
    const Index recording_count = problem->data_set.get_recording_count();
    return {(first_test_trial + recording_count - 1) / recording_count * recording_count,
            training.test_trials.value()};
  }

  Index get_trial_count() const { return static_cast<Index>(progress.trial_count); }
  const std::string& get_parameter_name(Index matrix) const {
    return problem->plan.matrices[matrix].parameter_name;
  }

  double update() {
    const Index remaining_trials = training.trials.value() - get_trial_count();
    const Trials batch{get_trial_count(), remaining_trials > 0
                                              ? std::min(remaining_trials, training.batch)
                                              : training.batch};
    const double loss = compute_gradient(batch);
    const double norm = descent->get_gradient_norm();
    check_divergence(batch, loss, norm);

    const auto update_index = static_cast<Index>(progress.update_count);
    const Index total_updates =
        update_index + (remaining_trials + training.batch - 1) / training.batch;
    descent->step(update_index + 1,
                  training.clip && norm > *training.clip ? *training.clip / norm : 1,
                  training.optimizer->learning_rate() *
                      training.schedule.get_scale(update_index, total_updates));
    history.add(update_index, batch.count, loss);
    progress.trial_count += static_cast<double>(batch.count);
    ++progress.update_count;
    return loss;
  }

  /// Returns whether `loss` is not finite, or exceeds the initial loss on `trials` by
  /// `divergence_loss_ratio`. `first_loss` is only a cheap precheck, because losses vary between
  /// trials.
  bool has_diverged(Trials trials, double loss) {
    return !std::isfinite(loss) ||
           (progress.first_loss > 0 && loss > divergence_loss_ratio * progress.first_loss &&
            loss > divergence_loss_ratio * compute_initial_loss(trials));
  }

  void serialize(StateArchive& state) {
    state.serialize("training/trials", {&progress.trial_count, 1});
    state.serialize("training/updates", {&progress.update_count, 1});
    state.serialize("training/first_loss", {&progress.first_loss, 1});
    state.serialize("training/blown_updates", {&progress.diverged_update_count, 1});
    if (!(progress.update_count >= 0 && progress.update_count <= progress.trial_count &&
          progress.trial_count < static_cast<double>(first_test_trial))) {
      throw ModelError(ErrorCode::invalid_file,
                       fmt::format("invalid checkpoint: training/updates = {} and training/trials "
                                   "= {}, expected 0 <= updates <= trials < {}",
                                   progress.update_count, progress.trial_count, first_test_trial));
    }
    serialize_fixed_setting(state, "batch", training.batch);
    serialize_fixed_setting(state, "steps", problem->step_count);
    history.serialize(state);
    descent->serialize(state);
  }

  void save(const std::filesystem::path& file, const Checkpoint::StateSerializer& state) const {
    NamedArrays arrays = make_trained_model().collect_parameters();
    for (const PlanMatrix& matrix : problem->plan.matrices) {
      if (!matrix.parameter_name.empty()) {
        arrays[matrix.parameter_name] = matrix.values;
      }
    }
    for (const Index matrix : problem->parameters) {
      arrays[get_parameter_name(matrix)] = descent->get_values(matrix);
    }
    std::vector<double> curve;
    for (const LossPoint& point : history.get_points()) {
      curve.insert(curve.end(), {static_cast<double>(point.trials), point.loss});
    }
    arrays["meta/loss_history"] = Array::from({std::ssize(curve) / 2, 2}, curve);
    arrays[default_trials_key] = static_cast<double>(default_trials);
    if (is_relative_known) {
      arrays[relative_key] = training.relative ? 1.0 : 0.0;
    }
    held_out->save(arrays);
    Checkpoint::save(file, std::move(arrays), model, array_seed, 0, state);
  }

  Training training;
  ThreadPool pool;
  Index array_seed = 0;
  Index default_trials = 0;
  bool is_differentiable = false; ///< Whether the backward pass has been checked.
  bool is_relative_known = true;  ///< False if the resumed checkpoint does not record `relative`.
  BuiltModel model;
  std::optional<train::TrainingProblem> problem;
  std::optional<train::HeldOutTracker> held_out;
  std::unique_ptr<train::GradientDescent> descent;
  TrainingProgress progress;
  train::LossHistory history;

private:
  /// Computes the loss on `trials` with the parameter values that this trainer was constructed
  /// with.
  double compute_initial_loss(Trials trials) {
    std::vector<Array> current_values;
    for (const Index matrix : problem->parameters) {
      current_values.push_back(descent->get_values(matrix));
      descent->set_values(matrix, problem->plan.matrices[matrix].values);
    }
    const double loss = descent->evaluate(trials);
    for (std::size_t i = 0; i < current_values.size(); ++i) {
      descent->set_values(problem->parameters[i], current_values[i]);
    }
    return loss;
  }

  void check_divergence(Trials batch, double loss, double norm) {
    progress.diverged_update_count =
        has_diverged(batch, loss) ? progress.diverged_update_count + 1 : 0;
    if (std::isfinite(loss + norm) && progress.diverged_update_count < max_diverged_updates) {
      progress.first_loss = progress.first_loss > 0 ? progress.first_loss : loss;
      return;
    }
    const std::string cause = std::isfinite(loss) && !std::isfinite(norm)
                                  ? "the gradient is not finite"
                                  : fmt::format("the loss is {:.3g}", loss);
    const std::string message =
        progress.update_count == 0
            ? fmt::format("{} before any training; reduce the initial weights, and check that the "
                          "model runs",
                          cause)
            : fmt::format("training has diverged: {} after {} trials, and the initial loss was "
                          "{:.3g}; lower the learning_rate, or set clip or warmup",
                          cause, get_trial_count(), progress.first_loss);
    throw DivergenceError(Object{.path = "train", .origin = training.origin}.make_diagnostic(
        ErrorCode::diverged, message, "optimizer"));
  }

  /// Serializes a setting that the rest of the state depends on. Throws ModelError if `value`
  /// differs from the checkpoint's value.
  static void serialize_fixed_setting(StateArchive& state, const std::string& key, Index value) {
    auto saved = static_cast<double>(value);
    state.serialize("training/" + key, {&saved, 1});
    if (saved != static_cast<double>(value)) {
      throw ModelError(ErrorCode::checkpoint_mismatch,
                       fmt::format("{0} = {2} does not match the checkpoint's {1}; to change {0}, "
                                   "load the parameters instead of resuming",
                                   key, saved, value),
                       key);
    }
  }

  /// Returns a copy of the model with max rates and intercepts recomputed from the trained biases.
  BuiltModel make_trained_model() const {
    BuiltModel trained = model;
    for (const Index matrix : problem->parameters) {
      const Index ensemble = problem->plan.matrices[matrix].biased_ensemble;
      if (ensemble != invalid_index) {
        Tuning& tuning = trained.ensembles[ensemble];
        const RatesIntercepts rates_intercepts = tuning.neuron_type->rates_intercepts(
            tuning.gain.values(), descent->get_values(matrix).values());
        tuning.max_rates = rates_intercepts.max_rates;
        tuning.intercepts = rates_intercepts.intercepts;
      }
    }
    return trained;
  }
};

Trainer::Trainer(const Network& model, const Training& training, const TrainerOptions& options)
    : state_(std::make_unique<State>(model, training, options)) {}
Trainer::Trainer(const Network& model, const TrainerOptions& options)
    : Trainer(model, get_training_config(model), options) {}
Trainer::Trainer(Trainer&&) noexcept = default;
Trainer& Trainer::operator=(Trainer&&) noexcept = default;
Trainer::~Trainer() = default;

double Trainer::update() { return state_->update(); }

void Trainer::run() {
  while (!finished()) {
    update();
  }
}

bool Trainer::finished() const { return trials() >= training().trials.value(); }
Index Trainer::trials() const { return state_->get_trial_count(); }
Index Trainer::steps() const { return state_->problem->step_count; }
std::vector<LossPoint> Trainer::history() const { return state_->history.get_points(); }

Evaluation Trainer::evaluate() {
  const Trials trials = state_->get_evaluation_trials();
  return {.loss = state_->descent->evaluate(trials),
          .trial_count = trials.count,
          .held_out_count = state_->held_out->count_held_out(trials)};
}

double Trainer::test_loss() {
  const Evaluation evaluation = evaluate();
  if (!evaluation.is_held_out()) {
    throw ModelError(ErrorCode::invalid_state,
                     fmt::format("there is no test loss: {} of {} evaluation trials are known to "
                                 "be held out from training; call evaluate() for their loss",
                                 evaluation.held_out_count, evaluation.trial_count));
  }
  return evaluation.loss;
}

double Trainer::loss(Trials trials) {
  validate_trial_range(trials);
  return state_->descent->evaluate(trials);
}

NamedArrays Trainer::gradients(Trials trials) {
  validate_trial_range(trials);
  state_->compute_gradient(trials);
  NamedArrays arrays;
  for (const Index matrix : state_->problem->parameters) {
    arrays[state_->get_parameter_name(matrix)] = state_->descent->get_gradient(matrix);
  }
  return arrays;
}

bool Trainer::has_diverged() {
  const Trials trial{first_test_trial, 1};
  return state_->has_diverged(trial, state_->descent->evaluate(trial));
}

NamedArrays Trainer::parameters() const {
  NamedArrays arrays;
  for (const Index matrix : state_->problem->parameters) {
    arrays[state_->get_parameter_name(matrix)] = state_->descent->get_values(matrix);
  }
  return arrays;
}

void Trainer::set_parameter(const std::string& name, const Array& values) {
  std::vector<std::string> known_names;
  for (const Index matrix : state_->problem->parameters) {
    if (known_names.emplace_back(state_->get_parameter_name(matrix)) != name) {
      continue;
    }
    const Shape& shape = state_->problem->plan.matrices[matrix].values.shape();
    if (values.shape() != shape) {
      throw ModelError(ErrorCode::shape_mismatch,
                       fmt::format("parameter '{}' must be {}, got {}", name, format_shape(shape),
                                   format_shape(values.shape())));
    }
    if (!values.is_finite()) {
      throw ModelError(ErrorCode::not_finite,
                       fmt::format("the values of parameter '{}' must all be finite", name));
    }
    state_->descent->set_values(matrix, values);
    return;
  }
  throw ModelError(ErrorCode::unknown_name, fmt::format("'{}' is not a trained parameter; {}", name,
                                                        format_suggestion(name, known_names)));
}

void Trainer::save(const std::filesystem::path& file) const {
  state_->save(file, [&](StateArchive& state) { state_->serialize(state); });
}

void Trainer::save_parameters(const std::filesystem::path& file) const {
  state_->save(file, [](StateArchive& /*state*/) {});
}

std::vector<Diagnostic> Trainer::list_warnings() const {
  return state_->problem->data_set.list_warnings(training(), steps());
}

const Training& Trainer::training() const { return state_->training; }
const Graph& Trainer::graph() const { return *state_->model.graph; }

} // namespace nef
