#pragma once

#include "framework/core/digest.hpp"

#include <nef/array.hpp>
#include <nef/distribution.hpp>
#include <nef/parameters.hpp>

#include <random>
#include <span>
#include <string_view>

namespace nef {

/// A summary of text and arrays that detects edits but tolerates rounding, which differs between
/// processors. Checkpoints store fingerprints, so the algorithm must not change.
class Fingerprint {
public:
  Fingerprint& add_text(std::string_view text);
  Fingerprint& add_array(const Array& array);
  Fingerprint& add_values(const Values& values);
  /// Adds the name and value of each parameter, including nested plug-ins and arrays.
  Fingerprint& add_parameters(const Parameters& parameters);
  Fingerprint& add_fingerprint(const Fingerprint& other);

  /// Returns the stored form: a CRC of the text and the array shapes, then a pseudorandom
  /// projection of the array elements.
  Array to_array() const { return {digest_.to_double(), projection_}; }
  /// Compares stored forms. Ignores differences below about 1e-9 of an array's largest magnitude.
  static bool matches(std::span<const double> first, std::span<const double> second);

private:
  double generate_weight();

  Digest digest_;
  double projection_ = 0;
  std::minstd_rand generator_; // The C++ standard specifies its sequence.
};

} // namespace nef
