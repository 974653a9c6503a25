#include "framework/frontends/cli/commands.hpp"
#include "framework/frontends/cli/console.hpp"
#include "framework/frontends/cli/model_arguments.hpp"
#include "framework/frontends/cli/output_paths.hpp"
#include "framework/frontends/cli/pages/training_page.hpp"
#include "framework/frontends/cli/progress.hpp"
#include "framework/frontends/cli/signals.hpp"
#include "framework/frontends/cli/training_checkpoints.hpp"

#include <nef/training.hpp>

#include <fmt/core.h>

#include <cmath>

namespace nef::cli {
namespace {

/// The displayed loss is a moving average over approximately this many updates.
constexpr double loss_window_updates = 100;

/// Validates the output paths, and returns them. Throws ModelError.
std::vector<NamedFile> check_output_paths(const TrainOptions& options) {
  check_report_extension(options.report_path);
  if (is_standard_output(options.save_path) || is_standard_output(options.weights_path)) {
    throw ModelError(ErrorCode::invalid_output,
                     "--save and --weights must be files, not standard output");
  }
  const std::vector<NamedFile> inputs{{"--load", options.load_path},
                                      {"--resume", options.resume_path}};
  reject_overwrite({"--stats", options.stats_path}, inputs);
  reject_overwrite({"--report", options.report_path}, inputs);
  reject_overwrite({"--weights", options.weights_path}, {inputs.back()});
  std::vector<NamedFile> outputs{{"--stats", options.stats_path},
                                 {"--report", options.report_path},
                                 {"--save", options.save_path},
                                 {"--weights", options.weights_path}};
  check_outputs(outputs, {{"the model file", options.model.file}});
  return outputs;
}

Trainer build_trainer(const TrainOptions& options, const Network& model) {
  Training training =
      Object{.origin = std::make_shared<Origin>(Origin{.entry = {options.model.file.string()}})}
          .with_error_context([&] { return get_training_config(model); });
  if (options.trial_count) {
    training.trials = options.trial_count;
  }
  return Trainer(model, training,
                 {.precision = options.precision,
                  .threads = options.thread_count,
                  .seed = options.model.seed,
                  .load = options.load_path,
                  .resume = options.resume_path});
}

void train_until_stopped(Trainer& trainer, CheckpointWriter& checkpoints,
                         const StopRequest& stop_request) {
  const Index initial_trial_count = trainer.trials();
  ProgressBar progress_bar("Training", trainer.training().trials.value(),
                           {.initial_count = initial_trial_count, .log_without_terminal = true});
  double loss = 0;
  for (double update_count = 1; !trainer.finished() && !stop_request.is_requested();
       ++update_count) {
    loss += (trainer.update() - loss) / std::min(update_count, loss_window_updates);
    if (progress_bar.is_update_due()) {
      progress_bar.update(trainer.trials(), fmt::format("loss {:.3e}", loss));
    }
    checkpoints.save_if_due();
  }
  if (!checkpoints.save_unless_diverged()) {
    throw DivergenceError(ErrorCode::diverged, "training has diverged in the final updates; lower "
                                               "the learning_rate, or set clip or a warmup");
  }
}

/// Trains to completion, and writes --save and --weights. Returns the training time in seconds.
/// Throws DivergenceError if training diverges, and Error if it is interrupted.
double train_and_save(Trainer& trainer, const TrainOptions& options) {
  const Stopwatch stopwatch;
  const StopRequest stop_request;
  CheckpointWriter checkpoints(trainer, options);
  try {
    train_until_stopped(trainer, checkpoints, stop_request);
  } catch (const DivergenceError& error) {
    Diagnostic diagnostic = error.faults().front();
    diagnostic.message += checkpoints.describe_checkpoint();
    write_training_page(options, trainer, diagnostic.to_string());
    throw DivergenceError(diagnostic);
  }
  if (!trainer.finished()) {
    // Partially trained weights never overwrite a file. The checkpoint contains them regardless.
    if (options.save_path.empty() && !options.weights_path.empty() &&
        !std::filesystem::is_regular_file(options.weights_path)) {
      trainer.save_parameters(options.weights_path);
    }
    const std::string message =
        fmt::format("interrupted after {}{}", format_count(trainer.trials(), "trial"),
                    checkpoints.describe_checkpoint());
    write_training_page(options, trainer, message);
    throw Error(ErrorCode::interrupted, message);
  }
  const double seconds = stopwatch.get_elapsed_seconds();
  if (!options.weights_path.empty()) {
    trainer.save_parameters(options.weights_path);
    checkpoints.remove_automatic_file();
  }
  return seconds;
}

std::string describe_evaluation(const Evaluation& evaluation) {
  const std::string trials_text = evaluation.is_held_out()
                                      ? format_count(evaluation.trial_count, "test trial")
                                      : fmt::format("{} ({} known to be held out)",
                                                    format_count(evaluation.trial_count, "trial"),
                                                    format_integer(evaluation.held_out_count));
  return fmt::format("Loss on {}: {:.4e}", trials_text, evaluation.loss);
}

std::string format_parameter_table(const Trainer& trainer) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [name, values] : trainer.parameters()) {
    rows.push_back({name, format_count(values.size(), "value")});
  }
  return format_table(rows, "lr", "  ");
}

} // namespace

void execute_train_command(const TrainOptions& options, const Catalogue& catalogue) {
  const std::vector<NamedFile> outputs = check_output_paths(options);
  const Stopwatch build_stopwatch;
  Trainer trainer = build_trainer(
      options, load_model(options.model, catalogue, outputs,
                          options.load_path.empty() ? options.resume_path : options.load_path));
  const double build_seconds = build_stopwatch.get_elapsed_seconds();
  const Index initial_trial_count = trainer.trials();
  for (const Diagnostic& warning : trainer.list_warnings()) {
    print_warning(warning);
  }

  const double train_seconds = train_and_save(trainer, options);

  const Evaluation evaluation = trainer.evaluate();
  if (!std::isfinite(evaluation.loss)) {
    throw DivergenceError(ErrorCode::diverged,
                          "the loss is not finite on some evaluation trials; lower the "
                          "learning_rate, or train for longer");
  }
  const std::string training_text = fmt::format(
      "Trained on {} of {} in {}", format_count(trainer.trials() - initial_trial_count, "trial"),
      format_count(trainer.steps(), "step"), format_seconds(train_seconds));
  write_training_page(options, trainer,
                      fmt::format("{}. {}.", training_text, describe_evaluation(evaluation)),
                      evaluation);
  if (!is_standard_output(options.stats_path) && !is_standard_output(options.report_path)) {
    print(fmt::format("{} with {}:\n{}{}\n", training_text, trainer.training().optimizer.name(),
                      format_parameter_table(trainer), describe_evaluation(evaluation)));
  }
  if (!options.stats_path.empty()) {
    const Index step_count = (trainer.trials() - initial_trial_count) * trainer.steps();
    const std::string test_entry =
        evaluation.is_held_out() ? fmt::format(",\n  \"test_loss\": {}", evaluation.loss) : "";
    write_text(options.stats_path,
               fmt::format(R"({{
  "neurons": {},
  "trials": {},
  "steps": {},
  "build_seconds": {},
  "run_seconds": {},
  "train_seconds": {},
  "evaluation_trials": {},
  "held_out_trials": {},
  "evaluation_loss": {}{}
}}
)",
                           trainer.graph().n_neurons(), trainer.trials(), step_count, build_seconds,
                           train_seconds, train_seconds, evaluation.trial_count,
                           evaluation.held_out_count, evaluation.loss, test_entry));
  }
}

} // namespace nef::cli
