#pragma once

#include "framework/engine/matrix_layout.hpp"
#include "framework/engine/step_block.hpp"

#include <nef/neuron_type.hpp>
#include <nef/random.hpp>

#include <cstdint>
#include <span>

// The vectorized inner loops and their operands. Members named `*_offset` are offsets into a step's
// frame. A kernel's summation order does not depend on the number of steps.
namespace nef {

/// Number of elements that `find_nonzero_columns` may write past the end of its index list.
inline constexpr Index index_list_padding = 10;

struct SumTerm {
  Index source_offset = 0;
  double scale = 0;
};

/// Consecutive output elements with the same terms. In the term list, a segment's terms follow
/// those of the previous segment.
struct SumSegment {
  Index destination_offset = 0;
  std::int32_t size = 0;
  std::int32_t term_count = 0;
};

/// Outer products not yet added to a panel-layout matrix, deferred so that one pass over the matrix
/// adds several. Each entry receives the same operations in the same order, so results do not
/// depend on when the updates are flushed.
struct PendingRankOneUpdates {
  static constexpr Index max_count = 4;

  Index count = 0;
  Index post_stride = 0;
  AlignedVector<double> post{}; ///< max_count x post_stride.
  AlignedVector<double> pre{};  ///< max_count x the matrix's column count.
};

/// The product of a range of matrix rows and a signal.
template <class T> struct MatrixProduct {
  MatrixLayout<T> layout{};
  const T* weights = nullptr;
  Index first_row = 0; ///< Must be the first row of a panel.
  Index rows = 0;
  Index input_offset = 0;
  Index output_offset = 0;
  bool skips_zeros = false;
  const PendingRankOneUpdates* pending_updates = nullptr; ///< Empty unless `skips_zeros`.
  T* inputs = nullptr; ///< Zeroed scratch: steps_per_pass x layout.get_row_stride().
  /// Scratch if `skips_zeros`: layout.get_row_stride() + index_list_padding elements.
  std::int32_t* active_indices = nullptr;

  static constexpr Index steps_per_pass = 4;
};

/// The update target += scale post pre' - diag(decay) source.
struct OuterUpdate {
  MatrixLayout<double> layout{};
  double* target = nullptr;
  const double* source = nullptr;
  double scale = 1; ///< Multiplies `post`.
  const double* post = nullptr;
  const double* pre = nullptr;
  const double* decay = nullptr; ///< May be null.
  /// If not null, its `max_count` outer products replace `scale`, `post`, `pre` and `decay`.
  const PendingRankOneUpdates* pending_updates = nullptr;
  Index first_row = 0; ///< Must be the first row of a panel.
  Index rows = 0;
};

inline constexpr Index tile_capacity = 512;
/// Maximum dimensions for which encoders are stored dimension-major instead of in panels.
inline constexpr Index max_unrolled_dimensions = 4;

/// A contiguous range of one ensemble's neurons within a tile.
template <class T> struct TileSegment {
  Index first = 0; ///< Index of the first neuron within the tile.
  Index neuron_count = 0;
  Index padded_size = 0;
  Index dimensions = 0; ///< 0 if there is nothing to encode.
  Index input_offset = 0;
  const T* bias = nullptr; ///< `padded_size` biases, followed by the encoders.
  MatrixLayout<T> decoder_layout{};
  const T* decoders = nullptr;
  const Index* output_offsets = nullptr;
  bool has_contiguous_outputs = false;
};

/// A transfer of one variable of a segment's neurons between the tile and the frame.
struct TileTransfer {
  static constexpr Index current = -2;
  static constexpr Index output = -1;

  Index variable = current; ///< `current`, `output`, or the index of a state variable.
  Index first = 0;
  Index neuron_count = 0;
  Index frame_offset = 0;
};

/// Neurons of one type that are encoded, stepped and decoded together while they are in cache.
template <class T> struct Tile {
  const NeuronDynamics* dynamics = nullptr;
  Index size = 0;
  T* const* state = nullptr;
  T* inputs = nullptr; ///< Scratch, sized for the maximum `dimensions` of the segments.
  std::span<const TileSegment<T>> segments{};
  std::span<const Random> noise{}; ///< One stream per segment, or empty if unused.
  std::span<const TileTransfer> added_currents{};
  std::span<const TileTransfer> exported_variables{};
};

// Each getter returns the kernel for the best instruction set of this CPU.
using SumKernel = void (*)(std::span<const SumSegment>, const SumTerm*, const StepBlock&);
SumKernel get_sum_kernel();
using UpdateKernel = void (*)(const OuterUpdate&);
UpdateKernel get_update_kernel();

template <class T> using ProductKernel = void (*)(const MatrixProduct<T>&, const StepBlock&);
ProductKernel<float> get_product_kernel(float /*precision*/);
ProductKernel<double> get_product_kernel(double /*precision*/);

template <class T> using TileKernel = void (*)(const Tile<T>&, const StepBlock&);
TileKernel<float> get_tile_kernel(float /*precision*/);
TileKernel<double> get_tile_kernel(double /*precision*/);

} // namespace nef
