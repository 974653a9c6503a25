#pragma once

#include <nef/process.hpp>

#include <memory>
#include <optional>

// The processes of the place-cell task: a randomly moving agent, and an encoding of its position.
// The room has `size` grid points along each axis, so positions range from 0 to `size` - 1. Both
// processes measure time in steps, regardless of dt.
namespace nef {

class Catalogue;

/// An agent that starts at rest at a random position. On each later step, it accelerates with the
/// standard deviation `acceleration`, in grid units per step squared, and moves. A collision zeroes
/// its velocity normal to the wall. The output is three vectors of size `dimensions`: the agent's
/// own acceleration, the acceleration due to walls, and the position.
struct Agent {
  static constexpr About about{"Agent",
                               "An agent moving randomly in a room. Outputs its own acceleration, "
                               "the acceleration due to walls, and its position."};

  Index size = 16;
  double acceleration = 0.1;
  Index dimensions = 2;
  std::optional<Index> seed{};

  void declare(Parameters& parameters);
  std::shared_ptr<const ProcessModel> make() const;
};

/// Encodes the input position as multilinear interpolation weights on the surrounding grid points,
/// which sum to 1. The output has `size`^`dimensions` elements, and the last axis varies fastest.
struct PlaceCode {
  static constexpr About about{
      "PlaceCode", "Encodes a position as interpolation weights on a grid of place cells."};

  Index size = 16;
  Index dimensions = 2;

  void declare(Parameters& parameters);
  std::shared_ptr<const ProcessModel> make() const;
};

/// Registers Agent and PlaceCode. Throws ModelError if one is already registered.
void add_place_cell_processes(Catalogue& catalogue);

} // namespace nef
