#pragma once

#include <nef/function.hpp>
#include <nef/plugin.hpp>

#include <nanobind/nanobind.h>

#include <memory>
#include <mutex>
#include <optional>
#include <thread>

namespace nef::python {

namespace nb = nanobind;

/// State shared by the callbacks of one model.
struct CallbackState {
  /// Serializes the builder's threads, so that no callback starts while another is running.
  std::mutex mutex;
  /// The step of the callback that is running, and its thread. Guarded by the GIL.
  Index step = 0;
  std::thread::id thread;
};

/// Wraps the objects of nefsim/_callbacks.py as functions and plug-ins.
///
/// The wrappers borrow those objects, which Python must keep alive for as long as it uses the
/// model. Owning them would hide reference cycles, such as a node that refers to its simulator,
/// from the garbage collector.
class Callbacks {
public:
  Function wrap_function(nb::handle callback) const;
  /// Wraps a distribution, solver or process. Throws ModelError for any other `family`.
  AnyPlugin wrap_plugin(Family family, nb::handle callback) const;
  /// Returns the 1-based index of the current step, if called from a function or process callback.
  std::optional<Index> get_active_step() const;

private:
  std::shared_ptr<CallbackState> state_ = std::make_shared<CallbackState>();
};

} // namespace nef::python
