#pragma once

#include "framework/io/model/value_reader.hpp"

#include <map>
#include <memory>
#include <variant>

namespace nef::reader {

/// The files of one model, and the params of its networks.
class ModelSources {
public:
  /// Parses `yaml`, the contents of the root model file `file`.
  ModelSources(std::string_view yaml, const std::filesystem::path& file,
               DiagnosticList& diagnostics);

  const YamlNode& get_root() const { return root_.get_root(); }
  /// Returns the global scope. It defines only `dt`, which is visible in every file.
  ParamScope& get_globals() { return globals_; }

  /// Returns a param whose value is `node`, evaluated in `scope`.
  Param make_param(std::string path, const YamlNode& node, const ParamScope& scope);
  /// Defines the `params` of `body` in `scope`.
  void define_params(const YamlNode& body, std::string_view path, ParamScope& scope);
  /// Redefines the param `name` of `scope` as `value`, evaluated in `caller_scope`. Throws
  /// ModelError if `scope` does not define `name`.
  void override_param(const YamlNode& name, const YamlNode& value, const ParamScope& caller_scope,
                      ParamScope& scope);

private:
  friend class NetworkSource;
  using LoadResult = std::variant<const YamlFile*, ModelError>;

  /// Returns the parsed `file`. The result or error of the first call is cached.
  const YamlFile& include(const std::filesystem::path& file);
  const YamlFile& load(const std::filesystem::path& file);

  DiagnosticList& diagnostics_;
  YamlFile root_;
  ParamScope globals_;
  std::deque<YamlFile> included_files_;
  std::map<std::string, LoadResult> files_by_name_;
  std::map<std::filesystem::path, const YamlFile*> files_by_canonical_path_;
  /// The file of each network that is being read, or null for an inline one.
  std::vector<const YamlFile*> include_stack_;
  Index last_identity_ = 0;
};

/// The body and param scope of an inline or included network. The network is on the include stack
/// for the lifetime of this object.
class NetworkSource {
public:
  /// `context` is the context of `entry`. Throws ModelError.
  NetworkSource(const YamlNode& entry, const ValueContext& context, ModelSources& sources,
                ValueReader& values);
  NetworkSource(const NetworkSource&) = delete;
  NetworkSource& operator=(const NetworkSource&) = delete;
  ~NetworkSource() { sources_.include_stack_.pop_back(); }

  const YamlNode& get_body() const { return *body_; }
  const ParamScope& get_scope() const { return scope_; }

private:
  const YamlFile& open_file(const YamlNode& name, const ValueContext& context, ValueReader& values);

  ModelSources& sources_;
  const YamlNode* body_;
  ParamScope scope_;
};

/// Throws ModelError unless `root` is a map.
void check_is_model(const YamlNode& root);

} // namespace nef::reader
