#pragma once

#include <nef/optimizer.hpp>

#include <memory>

// The built-in optimizers. Each is a plug-in type (see PluginOf), whose parameters and ranges are
// listed in docs/types.md.
namespace nef {

class Catalogue;

/// Matches PyTorch's Adam, or its AdamW if `weight_decay` is nonzero.
struct Adam {
  static constexpr About about{
      "Adam", "Gradient descent scaled by moving averages of the gradient's moments."};

  double learning_rate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weight_decay = 0;

  void declare(Parameters& parameters);
  std::shared_ptr<const OptimizerModel> make() const;
};

/// Matches PyTorch's SGD, except that weight decay is decoupled from the momentum.
struct SGD {
  static constexpr About about{"SGD", "Plain gradient descent, with optional momentum."};

  double learning_rate = 1e-2;
  double momentum = 0;
  double weight_decay = 0;

  void declare(Parameters& parameters);
  std::shared_ptr<const OptimizerModel> make() const;
};

/// Runs Adam in the eigenbases of moving averages of G G' and G' G, for the gradient G (Vyas et
/// al., 2024). The bases are recomputed every `refresh` updates. An axis longer than `max_size`
/// keeps the standard basis.
struct SOAP {
  static constexpr About about{"SOAP", "Adam in the eigenbases of each matrix's gradients."};

  double learning_rate = 1e-3;
  double beta1 = 0.95;
  double beta2 = 0.99;
  double epsilon = 1e-8;
  double weight_decay = 0;
  Index refresh = 25;
  Index max_size = 2048;

  void declare(Parameters& parameters);
  std::shared_ptr<const OptimizerModel> make() const;
};

/// Registers the built-in optimizers. Throws ModelError if one is already registered.
void add_optimizers(Catalogue& catalogue);

} // namespace nef
