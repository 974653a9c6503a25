#pragma once

#include <nef/distribution.hpp>
#include <nef/function.hpp>
#include <nef/parts/distributions.hpp>
#include <nef/process.hpp>
#include <nef/synapse.hpp>

#include <memory>
#include <optional>
#include <string>

// The built-in processes. Each is a plug-in type (see PluginOf), whose parameters and ranges are
// listed in docs/types.md. Times are in seconds. A process with its own `seed` generates the same
// signal in any model. `seed` has no effect on a deterministic process.
namespace nef {

class Catalogue;

/// Repeats every `period` seconds, with frequencies up to `high` Hz and an expected root mean
/// square of `rms`. If `y0` is set, each dimension starts at its sample that is closest to `y0`.
struct WhiteSignal {
  static constexpr About about{"WhiteSignal", "A smooth, periodic, band-limited random signal."};

  double period = 0;
  double high = 0;
  double rms = 0.5;
  std::optional<double> y0{};
  std::optional<Index> seed{};

  void declare(Parameters& parameters);
  std::shared_ptr<const ProcessModel> make() const;
};

/// Samples `dist` on every step. If `scale` is true, samples are divided by sqrt(dt).
struct WhiteNoise {
  static constexpr About about{"WhiteNoise", "An independent random sample on every step."};

  Distribution dist = Gaussian{};
  bool scale = true;
  std::optional<Index> seed{};

  void declare(Parameters& parameters);
  std::shared_ptr<const ProcessModel> make() const;
};

/// Filters WhiteNoise with `synapse`, without a one-step delay.
struct FilteredNoise {
  static constexpr About about{"FilteredNoise", "White noise filtered by a synapse."};

  Synapse synapse = 0.005;
  Distribution dist = Gaussian{};
  bool scale = true;
  std::optional<Index> seed{};

  void declare(Parameters& parameters);
  std::shared_ptr<const ProcessModel> make() const;
};

/// Integrates white noise that is sampled from `dist`.
struct BrownNoise {
  static constexpr About about{"BrownNoise", "A random walk: the integral of white noise."};

  Distribution dist = Gaussian{};
  std::optional<Index> seed{};

  void declare(Parameters& parameters);
  std::shared_ptr<const ProcessModel> make() const;
};

/// One segment of a Piecewise process: a start time, and a constant, an expression in `t` or a
/// lambda of `t`.
struct Piece : Timeline::value_type {
  Piece(double time, std::initializer_list<double> constant) : Piece(time, Array(constant)) {}
  template <std::convertible_to<Array> T>
  Piece(double time, const T& constant) : pair(time, Function::constant(constant)) {}
  Piece(double time, const char* expression) : pair(time, expression) {}
  Piece(double time, Function function) : pair(time, std::move(function)) {}
  template <Callback F>
  Piece(double time, F lambda) : pair(time, Function::from_time_function(lambda)) {}
};

/// A timeline that can be written as {{0, 1}, {0.2, "sin(t)"}}.
struct Pieces : Timeline {
  Pieces() = default;
  Pieces(std::initializer_list<Piece> pieces) : Timeline(pieces.begin(), pieces.end()) {}
  Pieces(Timeline timeline) : Timeline(std::move(timeline)) {}
};

/// Outputs each piece of `data` from its start time. With an `interpolation` other than "zero", it
/// interpolates the values, and outputs 0 outside their time range.
struct Piecewise {
  static constexpr About about{"Piecewise", "Constants or functions of t, each with a start time."};

  Pieces data{};
  std::string interpolation = "zero";
  std::optional<Index> seed{};

  void declare(Parameters& parameters);
  std::shared_ptr<const ProcessModel> make() const;
};

/// Outputs each item along the first axis of `inputs`, flattened, for `presentation_time` seconds.
struct PresentInput {
  static constexpr About about{"PresentInput",
                               "Outputs each item of a list in turn, and then repeats."};

  Array inputs{};
  double presentation_time = 0;
  std::optional<Index> seed{};

  void declare(Parameters& parameters);
  std::shared_ptr<const ProcessModel> make() const;
};

/// Outputs one sample of `data` every `sample_period` seconds (default: dt), starting with row 0 on
/// the first step. Trial i plays recording i modulo the recording count. `at_end` is "hold", "loop"
/// or "zero".
struct Playback {
  static constexpr About about{"Playback",
                               "Plays a recorded array, or one recording of a data set per trial."};

  Array data{}; ///< samples, samples x values, or trials x samples x values
  std::optional<double> sample_period{};
  std::string interpolation = "zero";
  std::string at_end = "hold";
  std::optional<Index> seed{};

  void declare(Parameters& parameters);
  std::shared_ptr<const ProcessModel> make() const;
};

/// Registers the built-in processes. Throws ModelError if one is already registered.
void add_processes(Catalogue& catalogue);

} // namespace nef
