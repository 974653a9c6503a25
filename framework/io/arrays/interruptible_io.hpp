#pragma once

#include <nef/error.hpp>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

// Output to a pipe, socket or terminal blocks for as long as its reader does not read. These
// functions block too, but time out once a stop has been requested. They report failure as system
// calls do, with -1 and errno, which is ECANCELED after a timeout.
namespace nef {

/// Global, because a signal handler sets it.
inline std::atomic<bool> stop_requested = false;

/// How long a reader may make no progress after a stop request.
constexpr std::chrono::milliseconds stall_timeout{1000};

/// An output was abandoned after `stall_timeout`.
class StalledWriteError : public FileError {
public:
  explicit StalledWriteError(const std::string& output_name)
      : FileError(
            "the output to " + output_name +
            " is incomplete: no process was reading the stream when the command was interrupted") {}
};

/// Writes all of `bytes`, and returns 0.
int write_interruptibly(int descriptor, std::string_view bytes,
                        std::chrono::milliseconds timeout = stall_timeout);

/// Opens a device or a pipe for appending, and returns its descriptor. A FIFO needs a reader first.
int open_interruptibly(const std::filesystem::path& path);

} // namespace nef
