#include "framework/kernels/filter.hpp"

#include "framework/core/overloaded.hpp"

#include <algorithm>
#include <array>

namespace nef {
namespace {

/// Computes sums[channel] += weights[term] * values[term * stride + channel] for `count` terms.
template <Index Width>
void add_weighted_sum(std::array<double, Width>& sums, const double* weights, Index count,
                      const double* values, Index stride) {
  for (Index term = 0; term < count; ++term) {
    for (Index channel = 0; channel < Width; ++channel) {
      sums[channel] += weights[term] * values[term * stride + channel];
    }
  }
}

template <Index Width>
std::array<double, Width> scale_channels(double scale, const double* values) {
  std::array<double, Width> result{};
  for (Index channel = 0; channel < Width; ++channel) {
    result[channel] = scale * values[channel];
  }
  return result;
}

/// A contiguous subset of a filter's `channel_count` channels at one step.
struct ChannelBlock {
  Index step;
  Index channel_count;
  const double* in;
  double* out;
  double* state;
};

template <Index Width> void advance_filter(const FirstOrder& filter, const ChannelBlock& channels) {
  std::array<double, Width> y = scale_channels<Width>(filter.gain, channels.in);
  add_weighted_sum<Width>(y, &filter.decay, 1, channels.state, 0);
  std::ranges::copy(y, channels.state);
  std::ranges::copy(y, channels.out);
}

/// Advances a state-space filter. The state is double-buffered; the buffers swap on every step.
template <Index Width> void advance_filter(const StateSpace& filter, const ChannelBlock& channels) {
  const Index order = filter.b.size();
  const double* previous_state =
      channels.state + (channels.step % 2) * order * channels.channel_count;
  double* next_state = channels.state + (1 - channels.step % 2) * order * channels.channel_count;
  for (Index row = 0; row < order; ++row) {
    std::array<double, Width> s = scale_channels<Width>(filter.b[row], channels.in);
    add_weighted_sum<Width>(s, filter.a.values().data() + row * order, order, previous_state,
                            channels.channel_count);
    std::ranges::copy(s, next_state + row * channels.channel_count);
  }
  std::array<double, Width> y = scale_channels<Width>(filter.d, channels.in);
  add_weighted_sum<Width>(y, filter.c.values().data(), order, previous_state,
                          channels.channel_count);
  std::ranges::copy(y, channels.out);
}

/// Advances an FIR filter. The state is a ring buffer of past inputs, ordered from newest to
/// oldest.
template <Index Width> void advance_filter(const Taps& filter, const ChannelBlock& channels) {
  const Index tap_count = std::ssize(filter.weights);
  const Index length = filter.lag + tap_count;
  const Index newest_index = length - 1 - channels.step % length;
  std::copy_n(channels.in, Width, channels.state + newest_index * channels.channel_count);
  const Index first = (newest_index + filter.lag) % length;
  const Index count_before_wrap = std::min(tap_count, length - first);
  std::array<double, Width> y{};
  add_weighted_sum<Width>(y, filter.weights.data(), count_before_wrap,
                          channels.state + first * channels.channel_count, channels.channel_count);
  add_weighted_sum<Width>(y, filter.weights.data() + count_before_wrap,
                          tap_count - count_before_wrap, channels.state, channels.channel_count);
  std::ranges::copy(y, channels.out);
}

} // namespace

Index get_filter_state_size(const DiscreteFilter& filter, Index channel_count) {
  return channel_count *
         std::visit(
             Overloaded{[](const FirstOrder&) { return Index{1}; },
                        [](const StateSpace& realization) { return 2 * realization.b.size(); },
                        [](const Taps& realization) {
                          return realization.lag + std::ssize(realization.weights);
                        }},
             filter);
}

void run_filter(const DiscreteFilter& filter, Index first_step, ConstRows in, Rows out,
                std::span<double> state) {
  const auto run_realization = [&](const auto& realization) {
    for (Index row = 0; row < in.rows; ++row) {
      Index col = 0;
      const auto get_channels = [&] {
        return ChannelBlock{first_step + row, in.cols, &in(row, col), &out(row, col),
                            state.data() + col};
      };
      for (; col + 16 <= in.cols; col += 16) {
        advance_filter<16>(realization, get_channels());
      }
      for (; col + 4 <= in.cols; col += 4) {
        advance_filter<4>(realization, get_channels());
      }
      for (; col < in.cols; ++col) {
        advance_filter<1>(realization, get_channels());
      }
    }
  };
  std::visit(run_realization, filter);
}

} // namespace nef
