#include <nef/plugin.hpp>

#include "framework/core/fingerprint.hpp"
#include "framework/core/parameter_text.hpp"

#include <fmt/format.h>

#include <array>
#include <typeinfo>

namespace nef {
namespace {

std::string format_plugin_call(std::string_view name, const Parameters& parameters,
                               DetailLevel detail) {
  std::string arguments;
  for (const Parameter& parameter : parameters) {
    const std::string value = format_parameter_value(parameter, detail);
    if (!value.empty()) {
      arguments += fmt::format("{}{}={}", arguments.empty() ? "" : ", ", parameter.name, value);
    }
  }
  return arguments.empty() ? std::string(name) : fmt::format("{}({})", name, arguments);
}

const std::string& get_empty_plugin_name() {
  static const std::string text = "none";
  return text;
}

} // namespace

std::string_view get_family_name(Family family) {
  constexpr std::array<std::string_view, 9> names{"neuron type",   "solver",  "synapse",
                                                  "distribution",  "process", "transform",
                                                  "learning rule", "network", "optimizer"};
  return names.at(static_cast<std::size_t>(family));
}

struct AnyPlugin::Instance {
  std::string name;
  std::string text;
  std::string key;
  Fingerprint fingerprint;
  std::shared_ptr<const PluginBase> model;
};

AnyPlugin::AnyPlugin(Family family, const About& about, const Parameters& parameters,
                     std::shared_ptr<const PluginBase> model, bool is_fully_described)
    : family_(family), has_value_(true) {
  const PluginBase& model_object = *model;
  // A derived class may have undeclared members, so its key is unique to the instance.
  std::string key = is_fully_described
                        ? format_plugin_call(about.name, parameters, DetailLevel::exact) + " " +
                              typeid(model_object).name()
                        : fmt::format("{}@{}", about.name, fmt::ptr(&model_object));
  Fingerprint fingerprint;
  fingerprint.add_text(about.name);
  // Checkpoints store no process output, and process data can be large, so it is not hashed.
  if (family != Family::process) {
    fingerprint.add_parameters(parameters);
  }
  instance_ = std::make_shared<const Instance>(
      Instance{.name = std::string(about.name),
               .text = format_plugin_call(about.name, parameters, DetailLevel::brief),
               .key = std::move(key),
               .fingerprint = fingerprint,
               .model = std::move(model)});
}

std::string_view AnyPlugin::name() const {
  return instance_ ? instance_->name : get_empty_plugin_name();
}
const std::string& AnyPlugin::to_string() const {
  return instance_ ? instance_->text : get_empty_plugin_name();
}
const std::string& AnyPlugin::key() const {
  return instance_ ? instance_->key : get_empty_plugin_name();
}

const Fingerprint& AnyPlugin::get_fingerprint() const {
  static const Fingerprint empty;
  return instance_ ? instance_->fingerprint : empty;
}

const PluginBase* AnyPlugin::get_model() const {
  return instance_ ? instance_->model.get() : nullptr;
}

} // namespace nef
