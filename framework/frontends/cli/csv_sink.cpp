#include "framework/expression/excerpt.hpp"
#include "framework/frontends/cli/console.hpp"
#include "framework/frontends/cli/output_paths.hpp"
#include "framework/frontends/cli/probe_sink.hpp"
#include "framework/frontends/cli/sample_schedule.hpp"
#include "framework/io/arrays/interruptible_io.hpp"
#include "framework/io/arrays/output_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <exception>
#include <fstream>
#include <limits>
#include <optional>

namespace nef::cli {
namespace {

constexpr std::size_t buffer_bytes = 1 << 16;
constexpr double no_sample_time = std::numeric_limits<double>::infinity();

/// Appends the shortest representation of `value` that round-trips.
void append_number(std::string& text, double value) {
  if (value == 0) { // Fast path: spike trains are mostly zeros.
    text += '0';
    return;
  }
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
}

/// Parses the number at the start of `text`, and removes it.
double consume_number(std::string_view& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) {
    throw ModelError(ErrorCode::invalid_file,
                     fmt::format("expected a number, found '{}'", make_excerpt(text)));
  }
  text.remove_prefix(end - text.data());
  return value;
}

/// Reads the next line, without its line break. Returns false at the end of the file.
bool read_complete_line(std::ifstream& stream, std::string& line) {
  const bool has_line = static_cast<bool>(std::getline(stream, line));
  if (has_line == stream.eof()) {
    throw has_line ? ModelError(ErrorCode::invalid_file, "the file's last line is incomplete")
                   : ModelError(ErrorCode::read_failed, "the file cannot be read");
  }
  return has_line;
}

class CsvSink : public OutputSink {
public:
  CsvSink(const std::filesystem::path& file, const std::vector<RecordedProbe>& probes) {
    if (!is_standard_output(file)) {
      file_.emplace(file);
    }
    buffer_ = "t";
    for (const RecordedProbe& probe : probes) {
      columns_.push_back({.probe = probe});
      const std::string& name = probe.data->path;
      for (Index element = 0; element < probe.sample_size; ++element) {
        buffer_ += ',';
        buffer_ += escape_csv_cell(
            probe.sample_size == 1 ? name : name + "[" + std::to_string(element) + "]");
      }
    }
    buffer_ += '\n';
  }

  void consume_samples(const Simulation& simulation) override {
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      ProbeColumns& columns = columns_[index];
      columns.times = simulation.sample_times(columns.probe.handle);
      columns.samples = simulation.samples(columns.probe.handle);
      columns.next_row = 0;
      set_last_sample(index, columns.samples);
    }
    double time = get_next_time();
    while (time != no_sample_time) {
      append_row(time);
      flush_if_full();
      time = get_next_time();
    }
    flush_buffer();
  }

  Index copy_samples(const std::filesystem::path& file, const SampleSchedule& schedule) override {
    std::ifstream stream(file, std::ios::binary);
    std::string header;
    read_complete_line(stream, header);
    if (header != "t" && !header.starts_with("t,")) {
      throw ModelError(
          ErrorCode::invalid_file,
          fmt::format("the header '{}' does not start with column 't'", make_excerpt(header)));
    }
    Index last_step = 0;
    for (std::string line; read_complete_line(stream, line);) {
      std::string_view cells = line;
      const Index step = schedule.get_step(consume_number(cells));
      if (last_step == 0) {
        if (schedule.is_previous_result(step)) {
          return 0;
        }
        check_header(header);
      } else if (step <= last_step) {
        throw ModelError(
            ErrorCode::invalid_file,
            fmt::format("the row for t = {:g} is out of order", schedule.get_time(step)));
      } else {
        schedule.check_gap(last_step + 1, step - 1);
      }
      last_step = step;
      parse_samples(cells, step, schedule);
      if (step <= schedule.get_checkpoint_step()) {
        buffer_.append(line).push_back('\n');
        flush_if_full();
      }
    }
    if (last_step > 0) {
      schedule.check_gap(last_step + 1, schedule.get_checkpoint_step());
    }
    return last_step;
  }

  void finish() override {
    flush_buffer();
    if (stall_error_) {
      std::rethrow_exception(stall_error_);
    }
    if (file_) {
      file_->commit();
    }
  }

private:
  /// One probe's samples in the current chunk, and the index of the next one to write.
  struct ProbeColumns {
    RecordedProbe probe{};
    std::span<const double> times{};
    ConstRows samples{};
    Index next_row = 0;

    double get_next_time() const {
      return next_row < std::ssize(times) ? times[next_row] : no_sample_time;
    }
  };

  double get_next_time() const {
    double time = no_sample_time;
    for (const ProbeColumns& columns : columns_) {
      time = std::min(time, columns.get_next_time());
    }
    return time;
  }

  void append_row(double time) {
    append_number(buffer_, time);
    for (ProbeColumns& columns : columns_) {
      if (columns.get_next_time() != time) {
        buffer_.append(columns.probe.sample_size, ',');
        continue;
      }
      for (const double value : columns.samples[columns.next_row++]) {
        buffer_ += ',';
        append_number(buffer_, value);
      }
    }
    buffer_ += '\n';
  }

  /// Throws ModelError if `header` differs from this sink's. `buffer_` must hold only the header.
  void check_header(const std::string& header) const {
    if (header + '\n' != buffer_) {
      // Show both from the first column that differs.
      const std::size_t mismatch = std::ranges::mismatch(header, buffer_).in1 - header.begin();
      const std::size_t start = header.rfind(',', mismatch - 1) + 1;
      throw ModelError(
          ErrorCode::checkpoint_mismatch,
          fmt::format("the header has '{}', expected '{}' for the model's probes",
                      make_excerpt(header.substr(start)),
                      make_excerpt(buffer_.substr(start, buffer_.size() - start - 1))));
    }
  }

  /// Validates the `cells` that follow the time in an existing row, and records its samples.
  void parse_samples(std::string_view cells, Index step, const SampleSchedule& schedule) {
    const auto require_match = [&](bool condition) {
      if (!condition) {
        throw ModelError(ErrorCode::checkpoint_mismatch,
                         fmt::format("the row for t = {:g} does not match the sizes and "
                                     "sample_every of the model's probes",
                                     schedule.get_time(step)));
      }
    };
    std::vector<double> sample;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      const Index sample_size = columns_[index].probe.sample_size;
      const bool is_due = schedule.is_due(index, step);
      sample.clear();
      for (Index element = 0; element < sample_size; ++element) {
        require_match(cells.starts_with(','));
        cells.remove_prefix(1);
        if (is_due) {
          require_match(!cells.empty() && !cells.starts_with(','));
          sample.push_back(consume_number(cells));
        }
      }
      if (is_due && step <= schedule.get_checkpoint_step()) {
        set_last_sample(index, {sample.data(), 1, sample_size, sample_size});
      }
    }
    require_match(cells.empty());
  }

  void flush_if_full() {
    if (buffer_.size() >= buffer_bytes) {
      flush_buffer();
    }
  }

  /// Writes and clears `buffer_`. Defers a StalledWriteError to `finish`, so that the other sinks
  /// still receive the last samples.
  void flush_buffer() {
    const std::string_view text = stall_error_ ? std::string_view() : buffer_;
    try {
      if (!file_) {
        print(text);
      } else if (!text.empty()) {
        file_->write(text);
        file_->flush();
      }
    } catch (const StalledWriteError&) {
      stall_error_ = std::current_exception();
    }
    buffer_.clear();
  }

  std::optional<OutputFile> file_;
  std::vector<ProbeColumns> columns_;
  std::string buffer_;
  std::exception_ptr stall_error_;
};

} // namespace

std::unique_ptr<OutputSink> make_csv_sink(const std::filesystem::path& file,
                                          const Simulation& simulation) {
  return std::make_unique<CsvSink>(file, get_recorded_probes(simulation));
}

} // namespace nef::cli
