#pragma once

#include <nef/parameters.hpp>

namespace nef {

inline constexpr Index max_room_dimensions = 16;

inline void declare_room_size(Parameters& parameters, Index& size) {
  parameters.add("size", size, "The number of grid cells along each side of the room.")
      .at_least(2)
      .at_most(1e6);
}

inline void declare_room_dimensions(Parameters& parameters, Index& dimensions) {
  parameters.add("dimensions", dimensions, "The number of spatial dimensions of the room.")
      .at_least(1)
      .at_most(max_room_dimensions);
}

} // namespace nef
