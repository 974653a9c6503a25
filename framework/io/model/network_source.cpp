#include "framework/io/model/network_source.hpp"

#include "framework/io/model/keys.hpp"
#include "framework/io/model/limits.hpp"
#include "framework/io/model/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef::reader {
namespace {

/// Returns the canonical path of `file`, or an empty path if `file` does not exist.
std::filesystem::path get_canonical_path(const std::filesystem::path& file) {
  std::error_code ignored_error;
  return std::filesystem::canonical(file, ignored_error);
}

} // namespace

void check_is_model(const YamlNode& root) {
  if (!root.is_map()) {
    const char* found = root.is_scalar() ? "plain text" : root.is_list() ? "a list" : "empty";
    throw root.make_error(
        ErrorCode::invalid_type,
        fmt::format(
            "a model must be a map with keys such as nodes and ensembles, but this file is {}",
            found));
  }
}

ModelSources::ModelSources(std::string_view yaml, const std::filesystem::path& file,
                           DiagnosticList& diagnostics)
    : diagnostics_(diagnostics), root_(yaml, file.string(), diagnostics),
      files_by_canonical_path_{{get_canonical_path(file), &root_}}, include_stack_{&root_} {
  check_is_model(get_root());
}

Param ModelSources::make_param(std::string path, const YamlNode& node, const ParamScope& scope) {
  return {.path = std::move(path), .node = &node, .scope = &scope, .identity = ++last_identity_};
}

void ModelSources::define_params(const YamlNode& body, std::string_view path, ParamScope& scope) {
  for (const YamlEntry& entry : get_map_entries(body.find("params"), "params")) {
    if (diagnostics_.try_action([&] { check_param_name(*entry.key); })) {
      scope.define(entry.key->text,
                   make_param(join_path(path, entry.key->text), *entry.value, scope));
    }
  }
}

void ModelSources::override_param(const YamlNode& name, const YamlNode& value,
                                  const ParamScope& caller_scope, ParamScope& scope) {
  const auto found = scope.get_local_params().find(name.text);
  if (found == scope.get_local_params().end()) {
    std::vector<std::string> known_names = scope.get_names();
    std::erase(known_names, "dt");
    throw name.make_error(ErrorCode::unknown_name,
                          fmt::format("the file has no param '{}'; {}", name.text,
                                      known_names.empty()
                                          ? "declare the name under params"
                                          : format_suggestion(name.text, known_names)));
  }
  scope.define(found->first, make_param(found->second.path, value, caller_scope));
}

const YamlFile& ModelSources::include(const std::filesystem::path& file) {
  const auto [entry, inserted] = files_by_name_.try_emplace(file.string());
  if (inserted) {
    try {
      entry->second = &load(file);
    } catch (const ModelError& error) {
      entry->second = error;
    }
  }
  if (const auto* error = std::get_if<ModelError>(&entry->second)) {
    throw ModelError(*error);
  }
  return *std::get<const YamlFile*>(entry->second);
}

const YamlFile& ModelSources::load(const std::filesystem::path& file) {
  const std::filesystem::path canonical = get_canonical_path(file);
  std::error_code ignored_error;
  if (!std::filesystem::is_regular_file(canonical, ignored_error)) {
    throw ModelError(ErrorCode::read_failed,
                     fmt::format("file '{}' does not exist or is not a regular file; paths are "
                                 "relative to the directory of the including file",
                                 file.string()));
  }
  const YamlFile*& loaded = files_by_canonical_path_[canonical];
  if (loaded == nullptr) {
    loaded = &included_files_.emplace_back(read_bytes(file), file.string(), diagnostics_);
  }
  check_is_model(loaded->get_root());
  return *loaded;
}

NetworkSource::NetworkSource(const YamlNode& entry, const ValueContext& context,
                             ModelSources& sources, ValueReader& values)
    : sources_(sources), body_(&entry),
      scope_(entry.find("file") != nullptr ? &sources.get_globals() : context.scope) {
  if (std::ssize(sources.include_stack_) > limits::max_network_depth) {
    throw entry.make_error(
        ErrorCode::limit_exceeded,
        fmt::format("network nesting exceeds the limit of {} levels", limits::max_network_depth));
  }
  const YamlNode* name = entry.find("file");
  const YamlFile* file =
      name != nullptr ? &open_file(*name, context.make_child("file"), values) : nullptr;
  body_ = file != nullptr ? &file->get_root() : &entry;
  sources.define_params(*body_, context.key, scope_);

  DiagnosticList diagnostics;
  for (const YamlEntry& argument :
       get_map_entries(file ? entry.find("params") : nullptr, "params")) {
    diagnostics.try_action(
        [&] { sources.override_param(*argument.key, *argument.value, *context.scope, scope_); });
  }
  diagnostics.throw_if_any();
  sources.include_stack_.push_back(file);
}

const YamlFile& NetworkSource::open_file(const YamlNode& name, const ValueContext& context,
                                         ValueReader& values) {
  const YamlFile& file =
      *name.with_error_location([&] { return &sources_.include(values.read_path(name, context)); });
  auto first = std::ranges::find(sources_.include_stack_, &file);
  if (first == sources_.include_stack_.end()) {
    return file;
  }
  std::string cycle;
  for (; first != sources_.include_stack_.end(); ++first) {
    cycle += *first != nullptr ? (*first)->get_name() + " -> " : "";
  }
  throw name.make_error(ErrorCode::cycle,
                        fmt::format("files include each other in a cycle ({}{}); move the shared "
                                    "definitions to a separate file",
                                    cycle, file.get_name()),
                        "file");
}

} // namespace nef::reader
