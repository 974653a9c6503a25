#pragma once

#include <nef/error_code.hpp>

#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace nef {

/// A source location. Lines and columns start at 1, and 0 means unknown.
struct Location {
  std::string file{};
  int line = 0;
  int column = 0;
};

/// The source locations of an object's entry in a model file, and of each of its keys.
struct Origin {
  Location entry{};
  std::vector<std::pair<std::string, Location>> keys{};

  /// Returns the location of `key`, or `entry` if there is no such key.
  const Location& find_location(std::string_view key) const;
};

/// One error or warning about a model.
struct Diagnostic {
  ErrorCode code = ErrorCode::unspecified;
  std::string message{}; ///< The cause, then the remedy.
  std::string key{};     ///< The name of the invalid parameter, or empty.
  std::string object{};  ///< The path of the invalid object, or empty.
  Location location{};

  /// Returns "file:line:column: object: message [code]", omitting the unknown fields.
  std::string to_string() const;
};

/// The base class of the library's exceptions.
class Error : public std::runtime_error {
public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  /// Returns the error code. For a ModelError, it is the code of the first diagnostic.
  ErrorCode code() const { return code_; }

private:
  ErrorCode code_;
};

/// Reports an invalid model, input file or argument. `what()` has one line per diagnostic.
class ModelError : public Error {
public:
  /// `key` names the invalid parameter, and selects the source location that is reported.
  ModelError(ErrorCode code, std::string message, std::string key = {});
  /// Constructs an error with ErrorCode::unspecified. It is intended for users' plug-ins.
  explicit ModelError(std::string message, std::string key = {});
  explicit ModelError(Diagnostic diagnostic);
  /// `diagnostics` must not be empty.
  explicit ModelError(std::vector<Diagnostic> diagnostics);

  /// Returns the diagnostics, of which there is at least one.
  const std::vector<Diagnostic>& faults() const { return *diagnostics_; }

  /// Returns a copy in which diagnostics without an object have the path `object`, and those
  /// without a location have that of their key in `origin`. `origin` may be null.
  ModelError with_context(std::string_view object, const Origin* origin) const;

private:
  std::shared_ptr<const std::vector<Diagnostic>> diagnostics_;
};

/// Reports that a simulation step failed. The samples recorded before `time()` are kept.
class SimulationError : public ModelError {
public:
  SimulationError(Diagnostic diagnostic, double time)
      : ModelError(std::move(diagnostic)), time_(time) {}

  /// Returns the simulation time of the failed step, in seconds.
  double time() const { return time_; }

private:
  double time_;
};

/// Reports that an output file could not be written.
class FileError : public Error {
public:
  explicit FileError(const std::string& message) : Error(ErrorCode::write_failed, message) {}
};

/// Returns the remedy for a message about an unknown `name`: the closest of `known_names`, as in
/// "did you mean 'radius'?", or else a list of them.
std::string format_suggestion(std::string_view name, std::span<const std::string> known_names);

} // namespace nef
