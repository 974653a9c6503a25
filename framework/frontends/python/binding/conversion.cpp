#include "framework/frontends/python/binding/conversion.hpp"

#include "framework/core/overloaded.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

namespace nef::python {
namespace {

bool is_array(nb::handle value) {
  return nb::isinstance<nb::float_>(value) || nb::isinstance<nb::int_>(value) ||
         PyObject_CheckBuffer(value.ptr()) != 0;
}

std::string_view get_type_name(nb::handle typed_value) {
  return nb::cast<std::string_view>(typed_value["type"]);
}

void set_member(const Converter& converter, const Parameter& parameter, nb::handle value) {
  const auto for_each_item = [value](const auto& action) {
    for (const auto& item : nb::cast<nb::dict>(value)) {
      action(item.first, item.second);
    }
  };
  std::visit(
      Overloaded{[&](Array* member) { *member = to_array(value); },
                 [&](Values* member) { *member = converter.to_values(value); },
                 [&](Function* member) { *member = converter.to_function(value); },
                 [&](AnyPlugin* member) { *member = converter.to_plugin(member->family(), value); },
                 [&](NamedValues* member) {
                   for_each_item([&](nb::handle name, nb::handle item) {
                     (*member)[nb::cast<std::string>(name)] = converter.to_values(item);
                   });
                 },
                 [&]<class Key>(std::vector<std::pair<Key, Function>>* member) {
                   for_each_item([&](nb::handle key, nb::handle item) {
                     member->emplace_back(nb::cast<Key>(key), converter.to_function(item));
                   });
                 },
                 [&]<class Member>(Member* member) {
                   if (!nb::try_cast(value, *member)) {
                     const std::string name(parameter.name);
                     throw ModelError(
                         ErrorCode::invalid_type,
                         name + " = " + nb::repr(value).c_str() + " has an invalid type", name);
                   }
                 }},
      parameter.member);
}

} // namespace

nb::object to_numpy(const Array& array) {
  if (!array.has_value()) {
    return nb::none();
  }
  auto owned_array = std::make_unique<Array>(array);
  const nb::capsule owner(owned_array.get(),
                          [](void* pointer) noexcept { delete static_cast<Array*>(pointer); });
  const double* values = owned_array.release()->values().data();
  const std::vector<std::size_t> shape(array.shape().begin(), array.shape().end());
  return NumpyArray(values, shape.size(), shape.data(), owner).cast();
}

Array to_array(nb::handle value) {
  if (PyObject_CheckBuffer(value.ptr()) == 0 || nb::isinstance<nb::float_>(value)) {
    return nb::cast<double>(value);
  }
  const auto array = nb::cast<nb::ndarray<const double, nb::c_contig, nb::device::cpu>>(value);
  return Array::from(Shape(array.shape_ptr(), array.shape_ptr() + array.ndim()),
                     {array.data(), array.data() + array.size()});
}

void Converter::set_parameters(const Parameters& parameters, const nb::dict& entry,
                               std::initializer_list<std::string_view> ignored_keys) const {
  for (const auto& item : entry) {
    const auto key = nb::cast<std::string_view>(item.first);
    if (const Parameter* parameter = parameters.find(key)) {
      set_member(*this, *parameter, item.second);
    } else if (std::ranges::find(ignored_keys, key) == ignored_keys.end()) {
      throw ModelError(ErrorCode::unknown_name, "unknown key '" + std::string(key) + "'; " +
                                                    format_suggestion(key, parameters.get_names()));
    }
  }
}

AnyPlugin Converter::to_plugin(Family family, nb::handle value) const {
  if (value.is_none()) {
    return AnyPlugin(family, true);
  }
  if (!nb::isinstance<nb::dict>(value)) {
    return callbacks_.wrap_plugin(family, value);
  }
  const Catalogue::Entry* entry = catalogue_.find(family, get_type_name(value));
  if (entry == nullptr) {
    throw ModelError(ErrorCode::unknown_name, "unknown " + std::string(get_family_name(family)) +
                                                  " '" + std::string(get_type_name(value)) + "'");
  }
  return entry->make([&](const Parameters& parameters) {
    set_parameters(parameters, nb::borrow<nb::dict>(value), {"type"});
  });
}

Function Converter::to_function(nb::handle value) const {
  if (nb::isinstance<nb::str>(value)) {
    return nb::cast<std::string>(value);
  }
  return is_array(value) ? Function::constant(to_array(value)) : callbacks_.wrap_function(value);
}

Values Converter::to_values(nb::handle value) const {
  return is_array(value) ? Values(to_array(value))
                         : Values(Distribution(to_plugin(Family::distribution, value)));
}

NodeOutput Converter::to_node_output(nb::handle value) const {
  if (value.is_none()) {
    return {};
  }
  if (is_array(value)) {
    return to_array(value);
  }
  if (nb::isinstance<nb::dict>(value) || nb::hasattr(value, "start_run")) {
    return Process(to_plugin(Family::process, value));
  }
  return to_function(value);
}

Transform Converter::to_transform(nb::handle value) const {
  if (nb::isinstance<nb::dict>(value) &&
      catalogue_.find(Family::transform, get_type_name(value)) != nullptr) {
    return TransformType(to_plugin(Family::transform, value));
  }
  return to_values(value);
}

ConnectionOptions Converter::to_connection_options(const nb::dict& entry) const {
  auto result =
      to_options<ConnectionOptions>(entry, {"function", "transform", "learning_rule_type"});
  if (entry.contains("function")) {
    const nb::object function_value = entry["function"];
    if (nb::isinstance<nb::dict>(function_value)) {
      result.table = {to_array(function_value["points"]), to_array(function_value["targets"])};
    } else {
      result.function = to_function(function_value);
    }
  }
  if (entry.contains("transform")) {
    result.transform = to_transform(entry["transform"]);
  }
  for (const nb::handle rule : entry.get("learning_rule_type", nb::tuple())) {
    result.learning_rule_type.list.emplace_back(to_plugin(Family::learning_rule, rule));
  }
  return result;
}

} // namespace nef::python
