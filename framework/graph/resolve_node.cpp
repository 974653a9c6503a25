#include "framework/core/overloaded.hpp"
#include "framework/graph/resolve.hpp"

#include <nef/callback_body.hpp>

#include <fmt/core.h>

namespace nef {
namespace {

void reject_node_input(const NodeOptions& options, std::string_view output) {
  if (options.size_in > 0) {
    throw ModelError(
        ErrorCode::conflict,
        fmt::format(
            "size_in = {}, but {} takes no input; remove size_in, or output a function of x",
            options.size_in, output),
        "size_in");
  }
}

Index get_passthrough_size(const NodeOptions& options) {
  if (options.size_in == 0) {
    throw ModelError(ErrorCode::missing_value,
                     "a node needs an output, or a size_in for a passthrough");
  }
  return options.size_in;
}

Index resolve_constant_size(Array& constant, const NodeOptions& options) {
  reject_node_input(options, "a constant");
  if (constant.rank() > 1) {
    throw ModelError(ErrorCode::shape_mismatch,
                     "a constant output must be a number or a list, not " +
                         format_shape(constant.shape()),
                     "output");
  }
  if (constant.size() == 0 || !constant.is_finite()) {
    throw ModelError(
        constant.size() == 0 ? ErrorCode::invalid_value : ErrorCode::not_finite,
        "a constant output must be a finite number, or a nonempty list of finite numbers",
        "output");
  }
  if (constant.rank() == 0) {
    constant = Array::filled({options.size_out.value_or(1)}, constant[0]);
  }
  return constant.size();
}

Index get_node_function_size(const Function& function, const NodeOptions& options) {
  if (!function) {
    throw ModelError(ErrorCode::missing_value, "the output is an empty function", "output");
  }
  if (function->uses_input() && options.size_in == 0) {
    throw ModelError(ErrorCode::missing_value, "the output uses x, so the node needs a size_in",
                     "output");
  }
  if (!function->pure() && !function->uses_input()) {
    reject_node_input(options, "a lambda of t alone");
  }
  if (options.size_out && detail::is_callback(function)) {
    return *options.size_out; // Avoids an extra call to a callback that may have state.
  }
  return call_with_error_key("output", [&] { return function->size_out(options.size_in); });
}

Index get_process_size(const Process& process, const NodeOptions& options) {
  if (!process) {
    throw ModelError(ErrorCode::missing_value, "the output is an empty process", "output");
  }
  if (!process->takes_input()) {
    reject_node_input(options, process.name());
  }
  return call_with_error_key("output", [&] { return process->size_out(options.size_in); })
      .value_or(options.size_out.value_or(1));
}

} // namespace

void resolve(NodeData& node, const NodeOutput& output, NodeOptions options) {
  Parameters::from_object(options).check();
  node.output = output.source();
  node.size_in = options.size_in;
  node.label = options.label;
  node.size_out = std::visit(
      Overloaded{[&](std::monostate&) { return get_passthrough_size(options); },
                 [&](Array& constant) { return resolve_constant_size(constant, options); },
                 [&](Function& function) { return get_node_function_size(function, options); },
                 [&](Process& process) { return get_process_size(process, options); }},
      node.output);
  if (options.size_out && *options.size_out != node.size_out) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("the output has size {}, expected size_out = {}", node.size_out,
                                 *options.size_out),
                     "size_out");
  }
}

} // namespace nef
