#pragma once

#include <nef/learning_rule.hpp>

#include <memory>

// The built-in learning rules. Each is a plug-in type (see PluginOf), whose parameters and ranges
// are listed in docs/types.md. The error input of PES and RLS is the actual value minus the target.
namespace nef {

class Catalogue;

/// Prescribed error sensitivity. `pre_synapse` filters the presynaptic activity.
struct PES {
  static constexpr About about{"PES", "Updates decoders by gradient descent on an error signal."};

  double learning_rate = 1e-4;
  Synapse pre_synapse = 0.005;

  void declare(Parameters& parameters);
  std::shared_ptr<const LearningRuleModel> make() const;
};

/// Recursive least squares. `pre_synapse` filters the presynaptic activity.
struct RLS {
  static constexpr About about{"RLS", "Fits decoders to an error by recursive least squares."};

  double learning_rate = 1e-3;
  Synapse pre_synapse = 0.005;

  void declare(Parameters& parameters);
  std::shared_ptr<const LearningRuleModel> make() const;
};

/// The Bienenstock-Cooper-Munro rule. `theta_synapse` filters the postsynaptic activity into the
/// threshold. `post_synapse` defaults to `pre_synapse`.
struct BCM {
  static constexpr About about{"BCM", "Hebbian learning with a sliding threshold."};

  double learning_rate = 1e-9;
  Synapse pre_synapse = 0.005;
  Synapse post_synapse{};
  Synapse theta_synapse = 1.0;

  void declare(Parameters& parameters);
  std::shared_ptr<const LearningRuleModel> make() const;
};

/// Oja's rule. `beta` scales the decay term. `post_synapse` defaults to `pre_synapse`.
struct Oja {
  static constexpr About about{"Oja", "Hebbian learning that keeps each neuron's weights bounded."};

  double learning_rate = 1e-6;
  Synapse pre_synapse = 0.005;
  Synapse post_synapse{};
  double beta = 1;

  void declare(Parameters& parameters);
  std::shared_ptr<const LearningRuleModel> make() const;
};

/// The vector Oja rule. The learning rate is multiplied by 1 plus the rule's scalar input, so an
/// input of -1 stops learning.
struct Voja {
  static constexpr About about{"Voja", "Moves the encoders of active neurons toward the input."};

  double learning_rate = 1e-2;
  Synapse post_synapse = 0.005;

  void declare(Parameters& parameters);
  std::shared_ptr<const LearningRuleModel> make() const;
};

/// Registers the built-in learning rules. Throws ModelError if one is already registered.
void add_learning_rules(Catalogue& catalogue);

} // namespace nef
