// Highway compiles this once for each instruction set, hence the alternating guard.
#if defined(NEF_NEURON_KERNELS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef NEF_NEURON_KERNELS_HPP
#undef NEF_NEURON_KERNELS_HPP
#else
#define NEF_NEURON_KERNELS_HPP
#endif

#include "neurons/curve_model.hpp"

#include <nef/state_rounding.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "framework/core/simd_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {

static_assert(tile_lanes % lanes<float> == 0,
              "tile_lanes must be a multiple of the SIMD lane count");

/// Implements both `step` overloads by calling `Derived::advance(NeuronTile<T>)`, a const template.
/// The tile is passed by value so that the compiler knows that stores cannot change it.
template <class Derived> class TileDynamics : public NeuronDynamics {
public:
  void step(const NeuronTile<float>& tile) const final { get_derived().advance(tile); }
  void step(const NeuronTile<double>& tile) const final { get_derived().advance(tile); }

private:
  friend Derived;
  TileDynamics() = default;

  const Derived& get_derived() const { return static_cast<const Derived&>(*this); }
};

/// Returns the mean number of steps between spikes at `rate` hertz, or 0 for a neuron that never
/// spikes.
inline double get_interspike_steps(double rate, double dt) {
  return rate == 0 ? 0 : 1 / (std::abs(rate) * dt);
}

/// Emits random spikes with the sign of the input rate. `Sampler::sample_count<T>(mean, noise)`
/// returns the spike count for one step, given its mean and uniform noise in [0, 1).
template <class Sampler>
class RandomSpikes final : public TileDynamics<RandomSpikes<Sampler>>, public StateRounding {
public:
  RandomSpikes(double amplitude, double dt) : spike_height_(amplitude / dt), dt_(dt) {}

  bool needs_noise() const override { return true; }
  /// Each step's spike probability is compared with numbers near 1, and has their rounding error.
  double get_accumulation_steps(double current, double /*rate*/) const override {
    return get_interspike_steps(current, dt_);
  }

  template <class T> void advance(const NeuronTile<T> tile) const {
    const auto spike_height = broadcast<T>(spike_height_);
    const auto dt = broadcast<T>(dt_);
    for (Index i = 0; i < tile.size; i += lanes<T>) {
      const auto rate = load(tile.current + i);
      const auto count =
          Sampler::template sample_count<T>(hn::Abs(rate) * dt, load(tile.noise + i));
      // Adding zero turns -0 into 0.
      store(hn::MulAdd(count, hn::CopySign(spike_height, rate), broadcast<T>(0)), tile.output + i);
    }
  }

private:
  double spike_height_;
  double dt_;
};

template <class T> struct RateAndSlope {
  Vec<T> rate;
  Vec<T> slope;
};

/// Implements CurveKernel with SIMD loops. `RateCurve<T>` is constructed from a `Type`, and
/// provides `compute_rate` and `compute_rate_and_slope` for a vector of currents.
template <template <class> class RateCurve, class Type>
class SimdCurveKernel final : public CurveKernel {
public:
  explicit SimdCurveKernel(const Type& type) : type_(type) {}

  void step(const NeuronTile<float>& tile) const override {
    evaluate_vectors(tile.current, tile.output, tile.size);
  }
  void step(const NeuronTile<double>& tile) const override {
    evaluate_vectors(tile.current, tile.output, tile.size);
  }

  double compute_rate(double current) const override {
    return hn::GetLane(RateCurve<double>(type_).compute_rate(broadcast<double>(current)));
  }

  void compute_rates(std::span<const double> currents, std::span<double> out) const override {
    const Index tail_size = std::ssize(currents) % lanes<double>;
    const Index vectorized_size = std::ssize(currents) - tail_size;
    evaluate_vectors(currents.data(), out.data(), vectorized_size);
    if (tail_size > 0) {
      auto tail = pad_to_vector(currents.last(tail_size));
      evaluate_vectors(tail.data(), tail.data(), lanes<double>);
      std::copy_n(tail.begin(), tail_size, out.begin() + vectorized_size);
    }
  }

  void compute_rates_and_slopes(std::span<const float> currents, std::span<float> out,
                                std::span<float> slopes) const override {
    evaluate_with_slopes(currents, out, slopes);
  }
  void compute_rates_and_slopes(std::span<const double> currents, std::span<double> out,
                                std::span<double> slopes) const override {
    evaluate_with_slopes(currents, out, slopes);
  }

private:
  template <class T> static std::array<T, lanes<T>> pad_to_vector(std::span<const T> values) {
    std::array<T, lanes<T>> vector{};
    std::copy(values.begin(), values.end(), vector.begin());
    return vector;
  }

  template <class T>
  HWY_NOINLINE void evaluate_vectors(const T* currents, T* out, Index size) const {
    const RateCurve<T> curve(type_);
    for (Index i = 0; i < size; i += lanes<T>) {
      store(curve.compute_rate(load(currents + i)), out + i);
    }
  }

  template <class T>
  HWY_NOINLINE void evaluate_vectors(const T* currents, T* out, T* slopes, Index size) const {
    const RateCurve<T> curve(type_);
    for (Index i = 0; i < size; i += lanes<T>) {
      const RateAndSlope<T> result = curve.compute_rate_and_slope(load(currents + i));
      store(result.rate, out + i);
      store(result.slope, slopes + i);
    }
  }

  template <class T>
  void evaluate_with_slopes(std::span<const T> currents, std::span<T> out,
                            std::span<T> slopes) const {
    const Index tail_size = std::ssize(currents) % lanes<T>;
    const Index vectorized_size = std::ssize(currents) - tail_size;
    evaluate_vectors(currents.data(), out.data(), slopes.data(), vectorized_size);
    if (tail_size > 0) {
      auto tail = pad_to_vector(currents.last(tail_size));
      auto tail_slopes = tail;
      evaluate_vectors(tail.data(), tail.data(), tail_slopes.data(), lanes<T>);
      std::copy_n(tail.begin(), tail_size, out.begin() + vectorized_size);
      std::copy_n(tail_slopes.begin(), tail_size, slopes.begin() + vectorized_size);
    }
  }

  Type type_;
};

} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
