#pragma once

#include <nef/solver.hpp>

#include <memory>

// Nengo's solvers, which fit decoders D to the activities A and targets Y at m sample points. Each
// is a plug-in type (see PluginOf), whose parameters and ranges are listed in docs/types.md. If
// `weights` is true, a connection stores full neuron-to-neuron weights instead of decoders. `reg`
// is the assumed standard deviation of the noise, as a fraction of the maximum rate.
namespace nef {

class Catalogue;

/// Ridge regression with the same penalty for every neuron. It is the default solver.
struct LstsqL2 {
  static constexpr About about{"LstsqL2", "Least squares with L2 regularization."};
  bool weights = false;
  double reg = 0.1;

  void declare(Parameters& parameters);
  std::shared_ptr<const SolverModel> make() const;
};

/// Ridge regression with a penalty proportional to the fraction of points where a neuron is active.
struct LstsqL2nz {
  static constexpr About about{"LstsqL2nz",
                               "Least squares, regularizing each neuron by how often it fires."};
  bool weights = false;
  double reg = 0.1;

  void declare(Parameters& parameters);
  std::shared_ptr<const SolverModel> make() const;
};

/// Discards singular values below `rcond` times the largest.
struct Lstsq {
  static constexpr About about{"Lstsq", "Least squares by a truncated pseudoinverse."};
  bool weights = false;
  double rcond = 0.01;

  void declare(Parameters& parameters);
  std::shared_ptr<const SolverModel> make() const;
};

/// Adds noise whose standard deviation is `noise` times the maximum rate.
struct LstsqNoise {
  static constexpr About about{"LstsqNoise", "Least squares on activities with added noise."};
  bool weights = false;
  double noise = 0.1;

  void declare(Parameters& parameters);
  std::shared_ptr<const SolverModel> make() const;
};

/// Adds noise whose standard deviation is `noise` times each rate.
struct LstsqMultNoise {
  static constexpr About about{"LstsqMultNoise",
                               "Least squares on activities with multiplicative noise."};
  bool weights = false;
  double noise = 0.1;

  void declare(Parameters& parameters);
  std::shared_ptr<const SolverModel> make() const;
};

/// Applies the penalties `l1` and `l2`, with at most `max_iter` iterations per neuron.
struct LstsqL1 {
  static constexpr About about{"LstsqL1",
                               "Sparse least squares, with L1 and L2 penalties (elastic net)."};
  bool weights = false;
  double l1 = 1e-4;
  double l2 = 1e-6;
  Index max_iter = 1000;

  void declare(Parameters& parameters);
  std::shared_ptr<const SolverModel> make() const;
};

/// Solves with `solver1`, sets the smallest fraction `drop` of the weights to zero, and solves for
/// the others with `solver2`.
struct LstsqDrop {
  static constexpr About about{
      "LstsqDrop", "Solves, drops the smallest weights, and solves for the rest again."};
  bool weights = false;
  double drop = 0.25;
  Solver solver1 = LstsqL2{.reg = 0.001};
  Solver solver2 = LstsqL2{.reg = 0.1};

  void declare(Parameters& parameters);
  std::shared_ptr<const SolverModel> make() const;
};

/// Constrains the decoders to be non-negative, without regularization.
struct Nnls {
  static constexpr About about{"Nnls", "Non-negative least squares."};
  bool weights = false;

  void declare(Parameters& parameters);
  std::shared_ptr<const SolverModel> make() const;
};

/// The non-negative counterpart of LstsqL2.
struct NnlsL2 {
  static constexpr About about{"NnlsL2", "Non-negative least squares with L2 regularization. As in "
                                         "Nengo, negative targets are clipped to 0."};
  bool weights = false;
  double reg = 0.1;

  void declare(Parameters& parameters);
  std::shared_ptr<const SolverModel> make() const;
};

/// The non-negative counterpart of LstsqL2nz.
struct NnlsL2nz {
  static constexpr About about{"NnlsL2nz",
                               "Non-negative least squares, regularizing each neuron by how often "
                               "it fires. As in Nengo, negative targets are clipped to 0."};
  bool weights = false;
  double reg = 0.1;

  void declare(Parameters& parameters);
  std::shared_ptr<const SolverModel> make() const;
};

/// Uses `values` as the decoders, or zeros if `values` is unset.
struct NoSolver {
  static constexpr About about{"NoSolver", "Explicit decoders, or zeros if none are given."};
  Array values{}; ///< neurons x function size
  bool weights = false;

  void declare(Parameters& parameters);
  std::shared_ptr<const SolverModel> make() const;
};

/// Registers the solvers of this header. Throws ModelError if one is already registered.
void add_solvers(Catalogue& catalogue);

} // namespace nef
