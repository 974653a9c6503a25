#include "framework/io/arrays/interruptible_io.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <optional>
#include <thread>

namespace nef {
namespace {

/// Any thread may receive the signal, so a waiting thread checks `stop_requested` at this interval.
constexpr std::chrono::milliseconds poll_interval{20};

/// Calls `attempt` until it returns true. Returns false `timeout` after a stop request.
template <class Attempt>
bool retry_until_timeout(Attempt attempt, std::chrono::milliseconds timeout) {
  std::optional<std::chrono::steady_clock::time_point> deadline;
  while (!attempt()) {
    if (stop_requested) {
      const auto now = std::chrono::steady_clock::now();
      deadline = deadline.value_or(now + timeout);
      if (now >= *deadline) {
        errno = ECANCELED;
        return false;
      }
    }
  }
  return true;
}

/// Returns the prefix of `bytes` that a stream accepts without blocking once poll reports it
/// writable. O_NONBLOCK is no alternative: an inherited stream shares that flag with other
/// processes.
std::string_view get_writable_prefix(int descriptor, std::string_view bytes) {
  int unread_bytes = 0;
  const bool is_empty = ::ioctl(descriptor, FIONREAD, &unread_bytes) == 0 && unread_bytes == 0;
  const std::string_view prefix =
      bytes.substr(0, std::max(is_empty ? ::fcntl(descriptor, F_GETPIPE_SZ) : 0, PIPE_BUF));
  // End at a line break, so that output truncated by a timeout does not end within a number.
  const std::size_t line_end = prefix.rfind('\n');
  return prefix.size() == bytes.size() || line_end == std::string_view::npos
             ? prefix
             : prefix.substr(0, line_end + 1);
}

} // namespace

int write_interruptibly(int descriptor, std::string_view bytes, std::chrono::milliseconds timeout) {
  const bool is_stream = ::lseek(descriptor, 0, SEEK_CUR) < 0;
  const auto poll_writable = [&] {
    pollfd request{.fd = descriptor, .events = POLLOUT, .revents = 0};
    return ::poll(&request, 1, static_cast<int>(poll_interval.count())) > 0;
  };
  while (!bytes.empty()) {
    if (is_stream && !retry_until_timeout(poll_writable, timeout)) {
      return -1;
    }
    const std::string_view chunk = is_stream ? get_writable_prefix(descriptor, bytes) : bytes;
    const auto written = ::write(descriptor, chunk.data(), chunk.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR && errno != EAGAIN) {
      return -1;
    }
  }
  return 0;
}

int open_interruptibly(const std::filesystem::path& path) {
  std::error_code ignored_error;
  const bool is_fifo = std::filesystem::is_fifo(path, ignored_error);
  int descriptor = -1;
  const auto try_open = [&] {
    descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_APPEND | (is_fifo ? O_NONBLOCK : 0));
    const bool lacks_reader = is_fifo && descriptor < 0 && errno == ENXIO;
    if (lacks_reader) {
      std::this_thread::sleep_for(poll_interval);
    }
    return !lacks_reader;
  };
  return retry_until_timeout(try_open, stall_timeout) ? descriptor : -1;
}

} // namespace nef
