#include <nef/distribution.hpp>
#include <nef/error.hpp>

#include <fmt/core.h>

#include <string>

namespace nef {
namespace {

Shape get_expected_shape(const Draw& draw) {
  return draw.width == 1 ? Shape{draw.count} : Shape{draw.count, draw.width};
}

bool matches_draw_shape(const Array& array, const Draw& draw) {
  const bool is_single_row = array.rank() == 1 && draw.count == 1 && array.size() == draw.width;
  return array.rank() == 0 || is_single_row ||
         (array.rows() == draw.count && array.cols() == draw.width);
}

Array draw_checked_samples(const Distribution& distribution, const Draw& draw,
                           const Random& random) {
  Array samples = distribution->sample(draw, random);
  if (!samples.has_value() || samples.rows() != draw.count || samples.cols() != draw.width) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("{} returned {}, expected {}", distribution.name(),
                                 format_shape(samples.shape()),
                                 format_shape(get_expected_shape(draw))));
  }
  return samples;
}

} // namespace

void Values::check_shape(const Draw& draw, std::string_view key) const {
  if (array_.has_value() && !matches_draw_shape(array_, draw)) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("{} must be {}, a number or a distribution, not {}", key,
                                 format_shape(get_expected_shape(draw)),
                                 format_shape(array_.shape())),
                     std::string(key));
  }
}

Array Values::materialize(const Draw& draw, const Random& random, std::string_view key) const {
  if (!has_value()) {
    throw ModelError(ErrorCode::missing_value, fmt::format("{} is required", key),
                     std::string(key));
  }
  check_shape(draw, key);
  Array result = array_;
  if (distribution_) {
    try {
      result = draw_checked_samples(distribution_, draw, random);
    } catch (const ModelError& error) {
      throw ModelError(error.code(), fmt::format("{}: {}", key, error.faults().front().message),
                       std::string(key));
    }
  }
  if (!result.is_finite()) {
    throw ModelError(ErrorCode::not_finite,
                     fmt::format("{} must be finite, but contains infinity or NaN", key),
                     std::string(key));
  }
  const Shape shape{draw.count, draw.width};
  return result.rank() == 0 ? Array::filled(shape, result[0]) : result.reshape(shape);
}

} // namespace nef
