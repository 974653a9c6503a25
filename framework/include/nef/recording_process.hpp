#pragma once

#include <nef/process.hpp>

namespace nef {

/// The count and length of the recordings that a process stores.
struct RecordingInfo {
  Index recording_count = 1;
  double step_count = 1; ///< The steps in one complete recording. It may overflow an Index.
  bool loops = false;
  /// Whether it has several samples and repeats the last after the end.
  bool holds_last_sample = false;
};

/// A process that plays stored samples: Playback or PresentInput.
class RecordingModel : public ProcessModel {
public:
  /// Returns the metadata of the recordings at the time step `dt`, in seconds.
  virtual RecordingInfo get_info(double dt) const = 0;
  /// Returns a contiguous samples x values view of recording `trial` modulo the recording count.
  /// The view is valid for the lifetime of this object.
  virtual ConstRows get_recording(Index trial) const = 0;
};

} // namespace nef
