#include "framework/frontends/cli/sweep/ranks.hpp"

#include <nef/error.hpp>

#include <dlfcn.h>
#include <fmt/core.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>

namespace nef::cli {
namespace {

class SingleRank : public Ranks {
public:
  Index get_rank() const override { return 0; }
  Index size() const override { return 1; }
  std::vector<std::string> gather(const std::string& text) override { return {text}; }
  Index claim_next_task() override { return next_task_index_++; }

private:
  std::atomic<Index> next_task_index_ = 0;
};

/// Returns the number of ranks from an MPI launcher's environment variables, or 1 without a
/// launcher.
Index get_launched_rank_count() {
  // Open MPI's mpirun sets the first. MPICH's mpiexec and srun --mpi=pmi2 set the second.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* value = std::getenv(name)) {
      return std::strtol(value, nullptr, 10);
    }
  }
  // Every process in a Slurm job step inherits the task count, even a command typed in an
  // interactive shell. The tasks are ranks only if srun also started a PMIx server for them.
  const char* task_count = std::getenv("SLURM_STEP_NUM_TASKS");
  const bool has_pmix_server = std::getenv("PMIX_RANK") != nullptr;
  return task_count != nullptr && has_pmix_server ? std::strtol(task_count, nullptr, 10) : 1;
}

/// Returns the path of the MPI module, which is in the same directory as this library.
std::filesystem::path get_mpi_module_path() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&get_launched_rank_count), &library);
  return std::filesystem::path(library.dli_fname).replace_filename("libnefsim_mpi.so");
}

} // namespace

std::unique_ptr<Ranks> join_ranks() {
  const Index process_count = get_launched_rank_count();
  if (process_count <= 1) {
    return std::make_unique<SingleRank>();
  }
  // The module is never unloaded, because MPI registers exit handlers.
  void* const module = dlopen(get_mpi_module_path().c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const entry_point = module != nullptr ? dlsym(module, "nefsim_join_mpi_ranks") : nullptr;
  if (entry_point == nullptr) {
    throw ModelError(ErrorCode::unsupported,
                     fmt::format("{} ranks were started, but this nefsim has no MPI support ({}); "
                                 "install Open MPI and rebuild nefsim, or start one process",
                                 process_count, dlerror()));
  }
  std::unique_ptr<Ranks> ranks(reinterpret_cast<decltype(&nefsim_join_mpi_ranks)>(entry_point)());
  if (!ranks) {
    throw ModelError(
        ErrorCode::unsupported,
        "the MPI library does not support MPI_THREAD_SERIALIZED; build nefsim with Open MPI");
  }
  if (ranks->size() != process_count) {
    throw ModelError(ErrorCode::conflict,
                     fmt::format("{} ranks were started, but MPI reports {}; use the mpirun of the "
                                 "MPI that nefsim was built with, or srun --mpi=pmix",
                                 process_count, ranks->size()));
  }
  return ranks;
}

} // namespace nef::cli
