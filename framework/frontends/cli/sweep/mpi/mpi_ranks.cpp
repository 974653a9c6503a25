// No other file depends on MPI. A failed MPI call aborts all ranks, which is MPI's default.
#include "framework/frontends/cli/sweep/ranks.hpp"

#include <mpi.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <numeric>
#include <thread>

namespace nef::cli {
namespace {

constexpr int task_request_tag = 1;
/// MPI's blocking calls busy-wait, which would occupy a processor, so this file polls instead.
constexpr std::chrono::microseconds poll_period{500};

/// Ranks that communicate through MPI. Rank 0 serves task indices from a dedicated thread.
class MpiRanks : public Ranks {
public:
  MpiRanks() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    if (rank_ == 0) {
      server_ = std::jthread([this](const std::stop_token& stop_token) {
        while (!stop_token.stop_requested()) {
          if (!serve_task_request()) {
            std::this_thread::sleep_for(poll_period);
          }
        }
      });
    }
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  ~MpiRanks() override {
    server_ = {};
    MPI_Finalize();
  }

  Index get_rank() const override { return rank_; }
  Index size() const override { return size_; }

  std::vector<std::string> gather(const std::string& text) override {
    wait_for_all_ranks();
    const std::scoped_lock lock(mpi_mutex_);
    const int length = static_cast<int>(text.size());
    std::vector<int> lengths(size_);
    MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::vector<int> offsets(size_ + 1);
    std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
    std::string receive_buffer(offsets.back(), '\0');
    MPI_Allgatherv(text.data(), length, MPI_CHAR, receive_buffer.data(), lengths.data(),
                   offsets.data(), MPI_CHAR, MPI_COMM_WORLD);
    std::vector<std::string> texts(size_);
    for (int rank = 0; rank < size_; ++rank) {
      texts[rank] = receive_buffer.substr(offsets[rank], lengths[rank]);
    }
    return texts;
  }

  Index claim_next_task() override {
    if (rank_ == 0) {
      return next_task_index_++;
    }
    const std::scoped_lock lock(mpi_mutex_);
    std::int64_t task_index = 0;
    MPI_Sendrecv(nullptr, 0, MPI_BYTE, 0, task_request_tag, &task_index, 1, MPI_INT64_T, 0,
                 task_request_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return task_index;
  }

private:
  /// Serves one pending request for a task index. Returns false if there was none.
  bool serve_task_request() {
    const std::scoped_lock lock(mpi_mutex_);
    int has_request = 0;
    MPI_Status request_status;
    MPI_Iprobe(MPI_ANY_SOURCE, task_request_tag, MPI_COMM_WORLD, &has_request, &request_status);
    if (has_request != 0) {
      const std::int64_t task_index = next_task_index_++;
      MPI_Sendrecv(&task_index, 1, MPI_INT64_T, request_status.MPI_SOURCE, task_request_tag,
                   nullptr, 0, MPI_BYTE, request_status.MPI_SOURCE, task_request_tag,
                   MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return has_request != 0;
  }

  /// Waits at a barrier, releasing the mutex between polls so that task requests are still served.
  void wait_for_all_ranks() {
    std::unique_lock lock(mpi_mutex_);
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    for (int is_complete = 0; is_complete == 0;
         MPI_Test(&barrier, &is_complete, MPI_STATUS_IGNORE)) {
      lock.unlock();
      std::this_thread::sleep_for(poll_period);
      lock.lock();
    }
  }

  int rank_ = 0;
  int size_ = 1;
  std::mutex mpi_mutex_; ///< Serializes MPI calls.
  std::atomic<Index> next_task_index_ = 0;
  std::jthread server_;
};

} // namespace
} // namespace nef::cli

nef::cli::Ranks* nefsim_join_mpi_ranks() {
  int thread_support_level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &thread_support_level);
  if (thread_support_level < MPI_THREAD_SERIALIZED) {
    MPI_Finalize();
    return nullptr;
  }
  return new nef::cli::MpiRanks();
}
