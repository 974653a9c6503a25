#include <nef/model_file.hpp>

#include "framework/io/model/object_counter.hpp"
#include "framework/io/model/reader_context.hpp"
#include "framework/io/model/referenced_files.hpp"
#include "framework/io/model/source_text.hpp"

#include <nef/graph.hpp>

namespace nef {
namespace reader {
namespace {

/// Reads the model-level keys, and delegates the network's sections to read_network.
class ModelReader {
public:
  ModelReader(std::string_view yaml, const std::filesystem::path& file, const Catalogue& catalogue,
              DiagnosticList& diagnostics)
      : diagnostics_(diagnostics), sources_(yaml, file, diagnostics), types_(catalogue),
        scope_(&sources_.get_globals()) {}

  void read(Network& model, const ReadOptions& options, std::optional<Index> array_seed) {
    define_names(options);
    const bool settings_are_valid = read_settings(model.settings(), options, array_seed);
    check_object_counts(scope_, sources_, types_);

    ReaderContext reader_context{sources_, types_, types_.get_value_reader(), diagnostics_};
    NetworkContext network_context{reader_context, model, "", scope_};
    read_network(sources_.get_root(), network_context, model_keys);
    // Only constants mark dt as used. Functions read dt at run time.
    if (sources_.get_globals().find("dt")->is_used) {
      model.lock_dt();
    }
    model.settings().array_seed = types_.get_value_reader().get_array_seed();
    // A model without errors is validated when it is built, since it may be extended first.
    if (diagnostics_.get_error_count() > 0 && settings_are_valid) {
      validate(*model.graph());
    }
  }

  const ReferencedFiles& get_referenced_files() {
    return types_.get_value_reader().get_referenced_paths();
  }

private:
  void define_names(const ReadOptions& options) {
    const YamlNode* dt = sources_.get_root().find("dt");
    sources_.get_globals().define("dt", dt != nullptr
                                            ? sources_.make_param("dt", *dt, scope_)
                                            : Param{.identity = 1, .value = Settings().dt});
    sources_.define_params(sources_.get_root(), "", scope_);
    for (const auto& assignment : options.params) {
      diagnostics_.try_action([&] { override_param(assignment.first, assignment.second); });
    }
  }

  void override_param(const std::string& name, const ParamValue& value) {
    const Array* array = std::get_if<Array>(&value);
    if (array != nullptr && !array->has_value()) {
      throw ModelError(ErrorCode::missing_value,
                       fmt::format("param '{}' is a default-constructed Array", name));
    }
    // An array needs no text, but errors still name the override as their source.
    const YamlFile& snippet =
        snippets_.emplace_back(array != nullptr ? "0" : std::get<std::string>(value),
                               "--set " + name, diagnostics_, YamlFile::Source::snippet);
    sources_.override_param({.file = &snippet, .text = name}, snippet.get_root(), scope_, scope_);
    if (array != nullptr) {
      const Param& param = *scope_.find(name);
      scope_.define(name, {.path = param.path, .identity = param.identity, .value = *array});
    }
  }

  /// Reads the model-level keys into `settings`. Returns whether they are all valid.
  bool read_settings(Settings& settings, const ReadOptions& options,
                     std::optional<Index> array_seed) {
    const Index error_count = diagnostics_.get_error_count();
    const Parameters parameters = Parameters::from_object(settings);
    const auto read_setting = [&](std::string_view key) {
      if (const YamlNode* node = sources_.get_root().find(key)) {
        diagnostics_.try_action(
            [&] { types_.set_parameter(*parameters.find(key), *node, {&scope_}); });
      }
    };
    read_setting("seed");
    if (options.seed) {
      settings.seed = *options.seed;
      diagnostics_.try_action([&] { parameters.find("seed")->check(); });
    }
    types_.get_value_reader().set_seed(array_seed.value_or(settings.seed));
    read_setting("dt");
    read_setting("time");
    if (const YamlNode* section = sources_.get_root().find("train")) {
      diagnostics_.try_action([&] { settings.train = read_training(*section, scope_, types_); });
    }
    return diagnostics_.get_error_count() == error_count;
  }

  DiagnosticList& diagnostics_;
  ModelSources sources_;
  TypeReader types_;
  ParamScope scope_;
  std::deque<YamlFile> snippets_;
};

} // namespace
} // namespace reader

Network read_model(const std::filesystem::path& file, const Catalogue& catalogue,
                   const ReadOptions& options) {
  return parse_model(reader::read_bytes(file), file, catalogue, options);
}

Network parse_model(std::string_view yaml, const std::filesystem::path& file,
                    const Catalogue& catalogue, const ReadOptions& options) {
  ReferencedFiles unused;
  return parse_model(yaml, file, catalogue, options, unused);
}

Network parse_model(std::string_view yaml, const std::filesystem::path& file,
                    const Catalogue& catalogue, const ReadOptions& options,
                    ReferencedFiles& referenced_files, std::optional<Index> array_seed) {
  Network model(catalogue.defaults());
  reader::DiagnosticList diagnostics;
  try {
    diagnostics.try_action([&] {
      reader::ModelReader model_reader(yaml, file, catalogue, diagnostics);
      model_reader.read(model, options, array_seed);
      referenced_files = model_reader.get_referenced_files();
    });
  } catch (const std::bad_alloc&) {
    throw ModelError(Diagnostic{
        .code = ErrorCode::insufficient_memory,
        .message =
            "not enough memory for the model's objects and arrays; reduce their number or size",
        .location = {file.string()}});
  }
  diagnostics.throw_if_any();
  return model;
}

AnyPlugin parse_plugin(std::string_view yaml, Family family, const Catalogue& catalogue) {
  reader::DiagnosticList diagnostics;
  const reader::YamlFile snippet(yaml, "", diagnostics, reader::YamlFile::Source::snippet);
  diagnostics.throw_if_any();
  reader::TypeReader types(catalogue);
  types.get_value_reader().set_seed(Settings().seed);
  const reader::ParamScope scope;
  return types.read_plugin(snippet.get_root(), {&scope, "the value"}, family);
}

} // namespace nef
