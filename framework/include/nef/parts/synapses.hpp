#pragma once

#include <nef/synapse.hpp>

#include <memory>
#include <string>

// The built-in synapses. Each is a plug-in type (see PluginOf), whose parameters and ranges are
// listed in docs/types.md. Times are in seconds. The target of any synapse receives the filtered
// value one step later.
namespace nef {

class Catalogue;

/// A lowpass filter with the time constant `tau`. If `tau` is 0, it is a one-step delay.
struct Lowpass {
  static constexpr About about{"Lowpass", "A first-order filter, 1 / (tau s + 1)."};

  double tau = 0.005;

  void declare(Parameters& parameters);
  std::shared_ptr<const SynapseModel> make() const;
};

/// An alpha-function filter with the time constant `tau`. If `tau` is 0, it is a one-step delay.
struct Alpha {
  static constexpr About about{"Alpha", "A second-order filter, 1 / (tau s + 1)^2."};

  double tau = 0.005;

  void declare(Parameters& parameters);
  std::shared_ptr<const SynapseModel> make() const;
};

/// A finite impulse response filter with a window of `t` seconds.
struct Triangle {
  static constexpr About about{"Triangle",
                               "A moving average whose weights decrease linearly with age."};

  double t = 0;

  void declare(Parameters& parameters);
  std::shared_ptr<const SynapseModel> make() const;
};

/// A filter whose coefficients `num` and `den` start at the highest power of s, or of z if `analog`
/// is false. `method` selects how an analog filter is discretized.
struct LinearFilter {
  static constexpr About about{"LinearFilter", "Any proper transfer function, num / den."};

  Array num{};
  Array den{};
  bool analog = true;
  std::string method = "zoh";

  void declare(Parameters& parameters);
  std::shared_ptr<const SynapseModel> make() const;
};

/// Delays the input by max(1, round(`delay` / dt)) steps in total.
struct Delay {
  static constexpr About about{"Delay",
                               "A pure delay of an integer number of steps, at least one."};

  double delay = 0;

  void declare(Parameters& parameters);
  std::shared_ptr<const SynapseModel> make() const;
};

/// Registers the built-in synapses. Throws ModelError if one is already registered.
void add_synapses(Catalogue& catalogue);

} // namespace nef
