#pragma once

#include <nef/options.hpp>
#include <nef/plugin.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace nef {

/// A registry of the plug-in types that model files may name, with the defaults of new models. It
/// has value semantics.
class Catalogue {
public:
  /// A callback that assigns a type's members through its Parameters, which initially hold the
  /// defaults and are valid only during the call.
  using Fill = std::function<void(const Parameters&)>;

  /// One registered type.
  struct Entry {
    Family family{};
    About about{};
    /// Passes the default parameters to the callback, without creating a plug-in.
    void (*inspect)(const Fill&) = nullptr;
    /// Creates a plug-in with the parameters that the callback assigns. Throws ModelError if one is
    /// invalid.
    AnyPlugin (*make)(const Fill&) = nullptr;
  };

  /// Registers the plug-in type `T`, which must be default-constructible. Throws ModelError if its
  /// name or alias is already registered in its family.
  template <class T> Catalogue& add() {
    return add(
        {.family = get_family<T>(),
         .about = T::about,
         .inspect = [](const Fill& fill) { make_configured<T>(fill); },
         .make = [](const Fill& fill) { return AnyPlugin::from_type(make_configured<T>(fill)); }});
  }

  /// Returns the entry with this name or alias, ignoring case and underscores, or null if there is
  /// none. The pointer is valid until the next `add`.
  const Entry* find(Family family, std::string_view name) const;
  /// Returns the names and aliases of the types in `family`, in order of registration.
  std::vector<std::string> get_names(Family family) const;
  const std::vector<Entry>& get_entries() const { return entries_; }

  /// Returns the default options of the models that are read with this catalogue.
  Defaults& defaults() { return defaults_; }
  const Defaults& defaults() const { return defaults_; }

private:
  template <class T> static constexpr Family get_family() {
    if constexpr (std::derived_from<T, PluginBase>) {
      return T::family;
    } else {
      return decltype(std::declval<const T&>().make())::element_type::family;
    }
  }

  template <class T> static T make_configured(const Fill& fill) {
    T type{};
    fill(Parameters::from_object(type));
    return type;
  }

  Catalogue& add(const Entry& entry);

  std::vector<Entry> entries_;
  Defaults defaults_;
};

} // namespace nef
