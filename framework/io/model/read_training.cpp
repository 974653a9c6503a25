#include "framework/io/model/keys.hpp"
#include "framework/io/model/reader_context.hpp"

#include <nef/training.hpp>

namespace nef::reader {
namespace {

void read_loss(const YamlNode& node, const ValueContext& context, TypeReader& types, Loss& loss) {
  if (!node.is_map()) {
    throw node.make_type_error("loss", "a map such as {output: PROBE, target: PROBE}");
  }
  loss.origin = make_origin(nullptr, node);
  types.fill_parameters(Parameters::from_object(loss), node, context);
}

/// Reads `schedule` from a type name or a map.
void read_schedule(const ScopedNode& resolved, TypeReader& types, Schedule& schedule) {
  const Parameters parameters = Parameters::from_object(schedule);
  if (resolved.node->is_map()) {
    types.fill_parameters(parameters, *resolved.node, resolved.context);
  } else {
    types.set_parameter(*parameters.find("type"), *resolved.node, resolved.context);
  }
}

/// Returns the source locations of `section`, and that of the model's `time` if the file sets it,
/// since an explicit `time` is the default trial length.
std::shared_ptr<const Origin> make_training_origin(const YamlNode& section) {
  Origin origin = *make_origin(nullptr, section);
  if (const YamlNode* time = section.file->get_root().find("time")) {
    origin.keys.emplace_back("time", time->get_location());
  }
  return std::make_shared<const Origin>(std::move(origin));
}

} // namespace

std::shared_ptr<const Training> read_training(const YamlNode& section, const ParamScope& scope,
                                              TypeReader& types) {
  static constexpr std::string_view reserved_keys[] = {"loss", "schedule"};
  if (!section.is_map()) {
    throw section.make_type_error("train", "a map with a loss");
  }
  const ValueContext context{&scope, "train"};
  Training training;
  training.origin = make_training_origin(section);
  DiagnosticList diagnostics;
  diagnostics.try_action([&] {
    types.fill_parameters(Parameters::from_object(training), section, context, reserved_keys);
  });
  diagnostics.try_action([&] {
    read_loss(require_key(section, "loss"), context.make_child("loss"), types, training.loss);
  });
  if (const YamlNode* schedule = types.find_value(section, "schedule", context)) {
    diagnostics.try_action([&] {
      read_schedule(types.get_value_reader().resolve(*schedule, context.make_child("schedule")),
                    types, training.schedule);
    });
  }
  diagnostics.throw_if_any();
  return std::make_shared<const Training>(std::move(training));
}

} // namespace nef::reader
