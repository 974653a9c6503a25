#pragma once

#include <nef/array.hpp>

#include <boost/crc.hpp>

#include <cstdint>
#include <string_view>

namespace nef {

/// A CRC-64/XZ checksum for detecting changes. Saved files store it, so the algorithm must not
/// change.
class Digest {
public:
  Digest& add(std::string_view bytes) {
    crc_.process_bytes(bytes.data(), bytes.size());
    return *this;
  }

  Digest& add(const Array& array) {
    crc_.process_bytes(array.shape().data(), array.shape().size() * sizeof(Index));
    crc_.process_bytes(array.values().data(), array.values().size_bytes());
    return *this;
  }

  std::uint64_t get_checksum() const { return crc_.checksum(); }
  /// Returns the high 53 bits of the checksum, which a double represents exactly.
  double to_double() const { return static_cast<double>(get_checksum() >> 11U); }

private:
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true> crc_;
};

} // namespace nef
