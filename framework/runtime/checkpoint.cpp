#include "framework/runtime/checkpoint.hpp"

#include "framework/builder/provenance.hpp"
#include "framework/builder/saved_arrays.hpp"

#include <nef/array_file.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace nef {
namespace {

constexpr Index format_version = 1;
constexpr std::string_view state_prefix = "state/";

std::string make_state_key(const std::string& name) { return std::string(state_prefix) + name; }

/// Returns whether `key` names simulation state. The parameter keys of an object named "state" have
/// the same prefix, but only one slash.
bool is_state_key(std::string_view key) {
  return key.starts_with(state_prefix) && std::ranges::count(key, '/') > 1;
}

[[noreturn]] void reject_checkpoint(ErrorCode code, const std::string& file, std::string message) {
  throw ModelError(Diagnostic{.code = code, .message = std::move(message), .location = {file}});
}

[[noreturn]] void reject_checkpoint_state(ErrorCode code, const std::string& file,
                                          std::string_view key, std::string_view reason) {
  reject_checkpoint(
      code, file,
      fmt::format("state {} {}; resume the model that was saved, or load only the parameters",
                  key.substr(state_prefix.size()), reason));
}

class StateWriter final : public StateArchive {
public:
  explicit StateWriter(NamedArrays& arrays) : arrays_(arrays) {}

  void serialize(const std::string& name, Index total_size, Index first,
                 std::span<double> values) override {
    Array& array = arrays_[make_state_key(name)];
    if (!array.has_value()) {
      array = Array::zeros({total_size});
    }
    std::ranges::copy(values, array.edit().begin() + first);
  }

private:
  NamedArrays& arrays_;
};

class StateReader final : public StateArchive {
public:
  StateReader(const NamedArrays& arrays, const std::string& file) : arrays_(arrays), file_(file) {}

  void serialize(const std::string& name, Index total_size, Index first,
                 std::span<double> values) override {
    const std::string key = make_state_key(name);
    const auto found = arrays_.find(key);
    if (found == arrays_.end()) {
      reject_checkpoint_state(ErrorCode::checkpoint_mismatch, file_, key,
                              "is in the model, but not in the checkpoint");
    }
    const Array& array = found->second;
    if (array.size() != total_size) {
      reject_checkpoint_state(ErrorCode::checkpoint_mismatch, file_, key,
                              fmt::format("has size {} in the model, but size {} in the checkpoint",
                                          total_size, array.size()));
    }
    if (used_keys_.insert(found->first).second && !array.is_finite()) {
      reject_checkpoint_state(ErrorCode::invalid_file, file_, key,
                              "has values that are not finite in the checkpoint");
    }
    std::ranges::copy(array.values().subspan(first, values.size()), values.begin());
  }

  bool can_serialize(const std::string& name) const override {
    return arrays_.contains(make_state_key(name));
  }

  void check_all_used() const {
    for (const auto& [key, array] : arrays_) {
      if (is_state_key(key) && !used_keys_.contains(key)) {
        reject_checkpoint_state(ErrorCode::checkpoint_mismatch, file_, key,
                                "is in the checkpoint, but not in the model");
      }
    }
  }

private:
  const NamedArrays& arrays_;
  const std::string& file_;
  std::set<std::string_view> used_keys_;
};

} // namespace

Checkpoint::Checkpoint(const std::filesystem::path& file)
    : file_(file.string()), arrays_(read_npz(file)) {
  const Index version = get_integer("meta/version");
  if (version != format_version) {
    reject_checkpoint(ErrorCode::invalid_file, file_,
                      fmt::format("the checkpoint has format version {}, but this nefsim reads "
                                  "version {}; upgrade nefsim",
                                  version, format_version));
  }
}

void Checkpoint::save(const std::filesystem::path& file, const BuiltModel& model,
                      SimulationState& state, Index array_seed) {
  TaskContext& context = state.get_context();
  NamedArrays arrays = model.collect_parameters();
  for (Index matrix = 0; matrix < std::ssize(context.plan.matrices); ++matrix) {
    const std::string& name = context.plan.matrices[matrix].parameter_name;
    if (!name.empty()) {
      arrays[name] = context.get_plastic_matrix(matrix).to_array();
    }
  }
  if (context.noise_seed) {
    arrays["meta/noise_seed"] = static_cast<double>(*context.noise_seed);
  }
  save(file, std::move(arrays), model, array_seed, state.get_step_count(),
       [&](StateArchive& archive) { state.serialize(archive, state.get_step_count()); });
}

void Checkpoint::save(const std::filesystem::path& file, NamedArrays arrays,
                      const BuiltModel& model, Index array_seed, Index step,
                      const StateSerializer& serialize_state) {
  StateWriter writer(arrays);
  serialize_state(writer);
  arrays["meta/version"] = static_cast<double>(format_version);
  arrays["meta/step"] = static_cast<double>(step);
  arrays["meta/seed"] = static_cast<double>(model.seed);
  arrays["meta/dt"] = model.graph->settings.dt;
  arrays["meta/array_seed"] = static_cast<double>(array_seed);
  arrays.merge(compute_provenance(model));
  arrays[checkpoint_digest_key] = compute_checkpoint_digest(arrays);
  write_npz(file, arrays);
}

std::optional<Index> Checkpoint::get_array_seed(const std::filesystem::path& file) {
  try {
    const Array seed = read_array(file, "meta/array_seed");
    return seed.size() == 1 && is_nonnegative_integer(seed[0]) ? std::optional<Index>(seed[0])
                                                               : std::nullopt;
  } catch (const ModelError&) {
    return {};
  }
}

void Checkpoint::resume(SimulationState& state) const {
  if (has_training_state()) {
    reject_checkpoint(ErrorCode::checkpoint_mismatch, file_,
                      "the checkpoint contains training state, not simulation state; to run with "
                      "its weights, use --load");
  }
  restore(state.get_context().plan.dt,
          [&](StateArchive& archive) { state.serialize(archive, get_integer("meta/step")); });
}

void Checkpoint::resume_training(double dt, const StateSerializer& serialize_state) const {
  if (!has_training_state() ||
      !std::ranges::any_of(arrays_, is_state_key, &NamedArrays::value_type::first)) {
    reject_checkpoint(
        ErrorCode::checkpoint_mismatch, file_,
        "the checkpoint contains no training state; to start from its weights, use --load");
  }
  restore(dt, serialize_state);
}

void Checkpoint::restore(double dt, const StateSerializer& serialize_state) const {
  if (arrays_.contains(checkpoint_digest_key) &&
      get_number(checkpoint_digest_key) != compute_checkpoint_digest(arrays_)) {
    reject_checkpoint(ErrorCode::invalid_file, file_,
                      fmt::format("the checkpoint was modified after saving; if this is intended, "
                                  "use --load, or remove the array {}",
                                  checkpoint_digest_key));
  }
  if (get_number("meta/dt") != dt) {
    reject_checkpoint(
        ErrorCode::checkpoint_mismatch, file_,
        fmt::format(
            "dt = {} does not match the checkpoint's {}; to change dt, load only the parameters",
            dt, get_number("meta/dt")));
  }
  StateReader reader(arrays_, file_);
  serialize_state(reader);
  reader.check_all_used();
}

double Checkpoint::get_number(const std::string& name) const {
  const auto found = arrays_.find(name);
  if (found == arrays_.end() || found->second.size() != 1) {
    reject_checkpoint(ErrorCode::invalid_file, file_,
                      fmt::format("the file is not a checkpoint: the scalar {} is missing; create "
                                  "a checkpoint with --save",
                                  name));
  }
  return found->second[0];
}

std::optional<Index> Checkpoint::get_optional_integer(const std::string& name) const {
  return arrays_.contains(name) ? std::optional(get_integer(name)) : std::nullopt;
}

Index Checkpoint::get_integer(const std::string& name) const {
  const double value = get_number(name);
  if (!is_nonnegative_integer(value)) {
    reject_checkpoint(ErrorCode::invalid_file, file_,
                      fmt::format("invalid checkpoint: {} = {}, expected an integer from 0 to {}",
                                  name, value, max_seed));
  }
  return static_cast<Index>(value);
}

} // namespace nef
