#pragma once

#include <nef/array.hpp>

#include <memory>
#include <string>
#include <vector>

namespace nef::cli {

/// The processes that execute a sweep. `gather` is collective: every rank must make the same number
/// of calls.
class Ranks {
public:
  virtual ~Ranks() = default;

  virtual Index get_rank() const = 0;
  virtual Index size() const = 0;
  /// Returns the `text` of every rank, in rank order.
  virtual std::vector<std::string> gather(const std::string& text) = 0;
  /// Returns the next task index, starting at 0. Each index is unique across all threads and ranks.
  virtual Index claim_next_task() = 0;
};

/// Returns a single rank, unless a launcher such as mpirun started several, in which case it loads
/// MPI. Throws ModelError if the ranks cannot communicate.
std::unique_ptr<Ranks> join_ranks();

} // namespace nef::cli

/// Initializes MPI; the entry point of the MPI module. The caller owns the result, which is null if
/// MPI does not support MPI_THREAD_SERIALIZED.
extern "C" nef::cli::Ranks* nefsim_join_mpi_ranks();
