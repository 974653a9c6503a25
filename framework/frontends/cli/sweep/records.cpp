#include "framework/frontends/cli/sweep/records.hpp"

#include <nlohmann/json.hpp>

namespace nef::cli {

using Json = nlohmann::json;

// Only ranks exchange these two types, so their member names are not part of a file format.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SweepMetadata, model_checksum, checksums, first_seeds,
                                   max_run_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SweepSchedule, metadata, run_indices)
// These member names are the JSON keys of stored run records, and must not change.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeStatistics, name, mean, rms, min, max, last)

namespace {

std::string dump_json(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string get_neuron_mode_name(NeuronMode mode) {
  if (mode == NeuronMode::as_given) {
    return "as given";
  }
  return mode == NeuronMode::rate ? "rate" : "direct";
}

} // namespace

std::string to_json_text(const SweepSchedule& schedule) { return dump_json(schedule); }

SweepSchedule parse_schedule(const std::string& text) {
  return Json::parse(text).get<SweepSchedule>();
}

std::string to_json_text(const RunRecord& record) {
  return dump_json({{"failed", record.status == RunStatus::failed},
                    {"message", record.message},
                    {"probes", record.probes}});
}

RunRecord parse_record(const std::string& text) {
  try {
    const Json json = Json::parse(text);
    RunRecord record{.status = json.at("failed").get<bool>() ? RunStatus::failed : RunStatus::ok};
    json.at("message").get_to(record.message);
    json.at("probes").get_to(record.probes);
    return record;
  } catch (const Json::exception&) {
    return {};
  }
}

std::string format_manifest(const SweepOptions& options, const Grid& grid,
                            const SweepMetadata& metadata) {
  Json params = Json::array();
  for (const GridParam& param : grid.params) {
    params.push_back({{"name", param.name}, {"values", param.values}});
  }
  return dump_json({{"model", metadata.model_checksum},
                    {"named files", metadata.checksums},
                    {"--set", params},
                    {"--seed", options.model.seed ? Json(*options.model.seed) : Json()},
                    {"--seeds", grid.seed_count},
                    {"--time", options.time ? Json(*options.time) : Json()},
                    {"--settle", options.settling_time},
                    {"--format", options.format},
                    {"--precision", options.precision == Precision::single ? "single" : "double"},
                    {"--neurons", get_neuron_mode_name(options.model.neuron_mode)}});
}

std::string find_manifest_differences(const std::string& expected_manifest,
                                      const std::string& stored_manifest) {
  const Json expected = Json::parse(expected_manifest);
  const Json actual = Json::parse(stored_manifest, nullptr, /*allow_exceptions=*/false);
  std::string keys;
  for (const auto& item : expected.items()) {
    if (!actual.contains(item.key()) || actual[item.key()] != item.value()) {
      keys += (keys.empty() ? "" : ", ") + item.key();
    }
  }
  return keys;
}

} // namespace nef::cli
