#include "framework/plugins/transforms/correlator.hpp"

#include "framework/core/aligned_memory.hpp"
#include "framework/kernels/correlate.hpp"

#include <algorithm>

namespace nef {
namespace {

/// The polyphase decomposition of one padded input axis: `count` phases of `length` elements.
struct StridePhases {
  Index count;
  Index length;

  explicit StridePhases(const ConvolutionAxis& axis)
      : count(std::min(axis.stride, axis.kernel)),
        length(axis.output_size + std::max<Index>(axis.kernel - 1, 0) / axis.stride) {}
};

/// The index range within one phase that contains input values rather than padding.
struct UnpaddedRange {
  Index first;
  Index count;
  Index first_input;

  UnpaddedRange(const ConvolutionAxis& axis, Index phase) {
    const auto get_phase_index = [&](Index input) {
      const Index index = (input + axis.padding - phase + axis.stride - 1) / axis.stride;
      return std::clamp<Index>(index, 0, StridePhases(axis).length);
    };
    first = get_phase_index(0);
    count = get_phase_index(axis.input_size) - first;
    first_input = first * axis.stride + phase - axis.padding;
  }
};

/// Rounds the element count `size` up to an odd number of cache lines, so that consecutive rows do
/// not map to the same cache sets.
template <class T> Index round_up_to_odd_cache_lines(Index size) {
  constexpr Index cache_line_elements = vector_bytes / sizeof(T);
  return round_up(size, cache_line_elements) | cache_line_elements;
}

template <class T>
void copy_strided(const double* source, Index source_stride, T* destination,
                  Index destination_stride, Index size) {
  if (source_stride == 1 && destination_stride == 1) {
    std::transform(source, source + size, destination,
                   [](double value) { return static_cast<T>(value); });
    return;
  }
#pragma GCC unroll 4
  for (Index i = 0; i < size; ++i) {
    destination[i * destination_stride] = static_cast<T>(source[i * source_stride]);
  }
}

/// Copies the input into a plane for each channel and each phase of the strides. A kernel tap is
/// then a fixed offset for all outputs, and adjacent outputs read adjacent values, regardless of
/// the strides, padding, groups and channel order.
template <class T> class PolyphaseCorrelation {
public:
  explicit PolyphaseCorrelation(const Correlation& correlation)
      : correlation_(correlation), y_(correlation.y), x_(correlation.x),
        channel_size_(round_up_to_odd_cache_lines<T>(y_.count * x_.count * y_.length * x_.length)),
        kernel_(correlation.kernel.values().begin(), correlation.kernel.values().end()),
        planes_(correlation.channel_count * channel_size_ + correlate_column_multiple) {
    if (correlation.out.channel_stride != 1 ||
        get_filters_per_group() % correlate_column_multiple != 0) {
      column_count_ =
          round_up((correlation.y.output_size - 1) * x_.length + correlation.x.output_size,
                   correlate_column_multiple);
      results_.resize(correlation.filter_count *
                      round_up_to_odd_cache_lines<double>(column_count_));
    }
    for (Index y = 0; y < correlation.y.kernel; ++y) {
      for (Index x = 0; x < correlation.x.kernel; ++x) {
        for (Index channel = 0; channel < correlation.channel_count / correlation.group_count;
             ++channel) {
          kernel_row_offsets_.push_back(std::ssize(tap_offsets_) * correlation.filter_count);
          tap_offsets_.push_back(
              channel * channel_size_ +
              get_plane_offset(y % correlation.y.stride, x % correlation.x.stride) +
              y / correlation.y.stride * x_.length + x / correlation.x.stride);
        }
      }
    }
    for (Index y = 0; y < y_.count; ++y) {
      for (Index x = 0; x < x_.count; ++x) {
        add_copy_segments(get_plane_offset(y, x), UnpaddedRange(correlation.y, y),
                          UnpaddedRange(correlation.x, x));
      }
    }
  }

  void apply(const double* in, double* out) {
    for (const CopySegment& segment : copy_segments_) {
      for (Index channel = 0; channel < correlation_.channel_count; ++channel) {
        copy_strided(in + segment.source_offset + channel * correlation_.in.channel_stride,
                     correlation_.in.x_stride * correlation_.x.stride,
                     planes_.data() + segment.destination_offset + channel * channel_size_, 1,
                     segment.size);
      }
    }
    if (results_.empty()) {
      apply_across_filters(out);
    } else {
      apply_across_image(out);
    }
  }

  double estimate_cost() const {
    const auto output_count = static_cast<double>(
        correlation_.y.output_size * correlation_.x.output_size * correlation_.filter_count);
    return output_count * (0.2 + 0.002 * static_cast<double>(tap_offsets_.size() * sizeof(T))) +
           0.3 * static_cast<double>(planes_.size());
  }

private:
  /// One row of channel 0, with its offsets in the input and in `planes_`.
  struct CopySegment {
    Index source_offset;
    Index destination_offset;
    Index size;
  };

  void add_copy_segments(Index start, const UnpaddedRange& rows, const UnpaddedRange& cols) {
    for (Index row = 0; row < rows.count && cols.count > 0; ++row) {
      copy_segments_.push_back(
          {correlation_.in.get_offset(rows.first_input + row * correlation_.y.stride,
                                      cols.first_input, 0),
           start + (rows.first + row) * x_.length + cols.first, cols.count});
    }
  }

  /// Vectorizes across filters, and writes directly to `out`.
  void apply_across_filters(double* out) const {
    for (Index group = 0; group < correlation_.group_count; ++group) {
      for (Index y = 0; y < correlation_.y.output_size; ++y) {
        correlate(get_group_planes(group).slice_from_column(y * x_.length), get_group_kernel(group),
                  {out + correlation_.out.get_offset(y, 0, group * get_filters_per_group()),
                   correlation_.x.output_size, get_filters_per_group(), correlation_.out.x_stride});
      }
    }
  }

  /// Vectorizes across pixels by treating each plane as one row. Discards the results for the
  /// margins.
  void apply_across_image(double* out) {
    const Rows results{results_.data(), correlation_.filter_count, column_count_,
                       round_up_to_odd_cache_lines<double>(column_count_)};
    for (Index group = 0; group < correlation_.group_count; ++group) {
      correlate(get_group_kernel(group), get_group_planes(group),
                results.slice_rows(group * get_filters_per_group(), get_filters_per_group()));
    }
    for (Index y = 0; y < correlation_.y.output_size; ++y) {
      for (Index filter = 0; filter < correlation_.filter_count; ++filter) {
        copy_strided(&results(filter, y * x_.length), 1,
                     out + correlation_.out.get_offset(y, 0, filter), correlation_.out.x_stride,
                     correlation_.x.output_size);
      }
    }
  }

  Index get_plane_offset(Index phase_y, Index phase_x) const {
    return (phase_y * x_.count + phase_x) * y_.length * x_.length;
  }
  Index get_filters_per_group() const {
    return correlation_.filter_count / correlation_.group_count;
  }
  OffsetRows<T> get_group_kernel(Index group) const {
    return {kernel_.data() + (kernel_.empty() ? 0 : group * get_filters_per_group()),
            kernel_row_offsets_};
  }
  OffsetRows<T> get_group_planes(Index group) const {
    return {planes_.data() +
                group * (correlation_.channel_count / correlation_.group_count) * channel_size_,
            tap_offsets_};
  }

  Correlation correlation_;
  StridePhases y_;
  StridePhases x_;
  Index channel_size_;
  Index column_count_ = 0;
  AlignedVector<T> kernel_; ///< taps x filters
  AlignedVector<T> planes_;
  AlignedVector<double> results_;
  std::vector<Index> tap_offsets_;
  std::vector<Index> kernel_row_offsets_;
  std::vector<CopySegment> copy_segments_;
};

template <class T> class Correlator final : public TransformPartition {
public:
  explicit Correlator(std::span<const Correlation> correlations)
      : correlations_(correlations.begin(), correlations.end()) {}

  void apply(ConstRows in, Rows out) override {
    for (Index row = 0; row < in.rows; ++row) {
      for (PolyphaseCorrelation<T>& correlation : correlations_) {
        correlation.apply(in[row].data(), out[row].data());
      }
    }
  }

  double estimate_cost() const override {
    double total = 0;
    for (const PolyphaseCorrelation<T>& correlation : correlations_) {
      total += correlation.estimate_cost();
    }
    return total;
  }

private:
  std::vector<PolyphaseCorrelation<T>> correlations_;
};

} // namespace

std::unique_ptr<TransformPartition> make_correlator(std::span<const Correlation> correlations,
                                                    bool single_precision) {
  if (single_precision) {
    return std::make_unique<Correlator<float>>(correlations);
  }
  return std::make_unique<Correlator<double>>(correlations);
}

} // namespace nef
