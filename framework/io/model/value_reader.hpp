#pragma once

#include "framework/io/model/node_cache.hpp"
#include "framework/io/model/param_scope.hpp"
#include "framework/io/model/yaml_tree.hpp"

#include <nef/distribution.hpp>
#include <nef/expression.hpp>

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>

namespace nef::reader {

/// A node, and the context in which it is read.
struct ScopedNode {
  const YamlNode* node = nullptr;
  ValueContext context{};
};

/// Reads numbers, text, arrays and functions. Each method throws ModelError with the source
/// location of the node.
class ValueReader {
public:
  /// Reads the distribution of an array such as `{type: Gaussian, shape: [2, 3]}`.
  using ReadDistribution = std::function<Distribution(const YamlNode&, const ValueContext&)>;

  explicit ValueReader(ReadDistribution read_distribution)
      : read_distribution_(std::move(read_distribution)) {}

  /// Sets the model's seed, which is required before any distribution is sampled.
  void set_seed(Index seed) { seed_ = seed; }
  /// Returns the seed of the sampled arrays, or nullopt if none has been sampled.
  std::optional<Index> get_array_seed() const { return has_sampled_arrays_ ? seed_ : std::nullopt; }

  double read_number(const YamlNode& node, const ValueContext& context);
  Index read_integer(const YamlNode& node, const ValueContext& context);
  bool read_boolean(const YamlNode& node, const ValueContext& context);
  /// Returns the literal text of a scalar `node`.
  static const std::string& read_text(const YamlNode& node, const ValueContext& context);
  /// Returns the text of `node`, with each `{expression}` replaced by its integer value.
  std::string interpolate_text(const YamlNode& node, const ValueContext& context);
  /// Reads an interpolated path, which a param may hold, relative to the directory of the file that
  /// contains the text.
  std::filesystem::path read_path(const YamlNode& node, const ValueContext& context);
  /// Reads one integer, or a list of integers.
  std::vector<Index> read_integers(const YamlNode& node, const ValueContext& context);

  /// Reads an array in any of its forms. Throws if a value is not finite.
  Array read_finite_array(const YamlNode& node, const ValueContext& context);
  /// Reads an expression or list of expressions in `t` or `x`, or else a constant.
  Function read_function(const YamlNode& node, const ValueContext& context);
  /// Returns whether `node` uses `t` or `x`, so that read_function would not return a constant.
  bool is_variable(const YamlNode& node, const ValueContext& context);

  /// Follows param references: returns the param's definition if `node` is only the name of a
  /// param, and otherwise `node`.
  ScopedNode resolve(const YamlNode& node, const ValueContext& context);
  /// Evaluates an `expression` that is embedded in other text. Its errors have no source location.
  Array evaluate(std::string_view expression, const ParamScope& scope);

  /// Returns the value of `param`. The value or error is cached in `param`.
  const Array& evaluate_param(const Param& param);

  LookupLog& get_lookup_log() { return log_; }
  /// Returns every path that read_path has returned.
  const std::set<std::filesystem::path>& get_referenced_paths() const { return paths_; }

private:
  class ScopeView;

  const Param* lookup_param(std::string_view name, const ParamScope& scope);
  void check_dependency_cycle(const Param& param) const;
  const Formula& get_cached_formula(std::string_view text);
  Formula read_formula(const YamlNode& node, const ValueContext& context);
  Array evaluate(const Formula& formula, const ParamScope& scope,
                 const Shape* table_shape = nullptr);

  /// Reads an array as read_finite_array does, but allows values that are not finite.
  Array read_constant(const YamlNode& node, const ValueContext& context);
  Array read_expression_array(const YamlNode& node, const ValueContext& context);
  Array read_list_array(const YamlNode& node, const ValueContext& context);
  Array read_map_array(const YamlNode& node, const ValueContext& context);
  Array read_file_array(const YamlNode& node, const ValueContext& context,
                        std::vector<CsvShape> expected_shapes = {});
  std::optional<bool> read_csv_flag(const YamlNode& map, std::string_view key,
                                    const ValueContext& context);
  Array read_formula_array(const YamlNode& node, const ValueContext& context);
  Array sample_distribution_array(const YamlNode& node, const ValueContext& context);
  Shape read_shape(const YamlNode& map, const ValueContext& context);
  /// Adds `value_count` to the total. Throws ModelError if that would exceed
  /// `limits::max_array_values`.
  void count_allocated_values(double value_count, const YamlNode& node);

  ReadDistribution read_distribution_;
  std::optional<Index> seed_;
  bool has_sampled_arrays_ = false;
  double allocated_value_count_ = 0;
  LookupLog log_;
  std::set<std::filesystem::path> paths_;
  std::vector<const Param*> evaluation_stack_;
  std::unordered_map<std::string, Formula> formulas_;
  std::unordered_map<const YamlNode*, Formula> list_formulas_;
  /// The array or read error of each file, by path, key and options.
  std::map<std::tuple<std::string, std::string, CsvOptions>, std::variant<Array, ModelError>>
      files_;
  std::unordered_map<std::string, Index> sample_counts_by_path_;
  NodeCache<Array> constants_;
  NodeCache<Array> finite_arrays_;
  NodeCache<Function> functions_;
};

} // namespace nef::reader
