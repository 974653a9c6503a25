#pragma once

namespace nef {

/// The maximum size of a signal or ensemble. The product of two such sizes cannot overflow Index.
inline constexpr double max_signal_size = 1e9;
/// 2^53 - 1, because checkpoints store the seed as a double.
inline constexpr double max_seed = 9007199254740991;

} // namespace nef
