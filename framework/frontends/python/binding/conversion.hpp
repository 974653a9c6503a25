#pragma once

#include "framework/frontends/python/binding/callbacks.hpp"

#include <nef/catalogue.hpp>
#include <nef/model.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <initializer_list>
#include <string_view>

namespace nef::python {

using NumpyArray = nb::ndarray<nb::numpy, const double>;

/// Returns a read-only NumPy array that shares the storage of `array`, or None if `array` has no
/// value.
nb::object to_numpy(const Array& array);
/// Copies a number or a NumPy array.
Array to_array(nb::handle value);

/// Converts Python values in model-file form to library values. A plug-in is a dict with a "type"
/// key, and an expression is a string. Any other non-numeric object is wrapped as a callback.
class Converter {
public:
  const Catalogue& get_catalogue() const { return catalogue_; }

  /// Sets a parameter from each item of `entry`. Throws ModelError for a key that is in neither
  /// `parameters` nor `ignored_keys`.
  void set_parameters(const Parameters& parameters, const nb::dict& entry,
                      std::initializer_list<std::string_view> ignored_keys) const;

  template <class Options>
  Options to_options(const nb::dict& entry,
                     std::initializer_list<std::string_view> ignored_keys) const {
    Options result;
    set_parameters(Parameters::from_object(result), entry, ignored_keys);
    return result;
  }

  ConnectionOptions to_connection_options(const nb::dict& entry) const;
  NodeOutput to_node_output(nb::handle value) const;
  AnyPlugin to_plugin(Family family, nb::handle value) const;
  Function to_function(nb::handle value) const;
  Values to_values(nb::handle value) const;

  std::optional<Index> get_active_step() const { return callbacks_.get_active_step(); }

private:
  Transform to_transform(nb::handle value) const;

  Catalogue catalogue_ = standard_catalogue();
  Callbacks callbacks_;
};

} // namespace nef::python
