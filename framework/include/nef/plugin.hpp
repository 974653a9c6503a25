#pragma once

#include <nef/parameters.hpp>

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace nef {

class Fingerprint;

/// The categories of plug-ins. Each has its own interface class.
enum class Family {
  neuron_type,
  solver,
  synapse,
  distribution,
  process,
  transform,
  learning_rule,
  network,
  optimizer,
};

/// Returns the name of `family` for messages, such as "neuron type". The view has static lifetime.
std::string_view get_family_name(Family family);

/// The base class of every plug-in interface. Plug-ins are immutable, and their member functions
/// may be called concurrently.
class PluginBase {
public:
  virtual ~PluginBase() = default;
};

/// The metadata of a plug-in type, which declares it as `static constexpr About about`.
struct About {
  std::string_view name{};  ///< The type's name in model files.
  std::string_view help{};  ///< The description that `nefsim list` prints.
  std::string_view alias{}; ///< An optional second name.
};

/// Matches a plug-in type: a copyable class with `about` and, if it has parameters, `void
/// declare(Parameters&)`. It either derives from `Interface`, or is an aggregate whose `make()`
/// returns a shared_ptr to an `Interface`. The second form supports designated initializers.
///
/// Converting a plug-in type to a Plugin checks the declared constraints and then calls any
/// `make()`. Both throw ModelError for invalid parameters.
template <class T, class Interface>
concept PluginOf = std::derived_from<T, Interface> || requires(const T& type) {
  { type.make() } -> std::convertible_to<std::shared_ptr<const Interface>>;
};

/// The type of `none`, which disables a synapse or noise process that a default would otherwise
/// set.
struct None {};
inline constexpr None none{};

/// A plug-in of any family, with validated parameters. It can also be `none`, or unset, in which
/// case the default applies. Copies share one immutable instance, which owns the returned strings.
class AnyPlugin {
public:
  /// Constructs an unset plug-in, or `none` if `has_value` is true.
  explicit AnyPlugin(Family family, bool has_value = false)
      : family_(family), has_value_(has_value) {}

  /// Creates a plug-in from `type`. Throws ModelError if a parameter is invalid.
  template <class T> static AnyPlugin from_type(T type) {
    const Parameters parameters = Parameters::from_object(type);
    parameters.check();
    if constexpr (std::derived_from<T, PluginBase>) {
      return {T::family, T::about, parameters, std::make_shared<const T>(type), false};
    } else {
      auto model = type.make();
      return {decltype(model)::element_type::family, T::about, parameters, std::move(model), true};
    }
  }

  Family family() const { return family_; }
  /// Returns whether this is an instance or `none`, rather than unset.
  bool has_value() const { return has_value_; }
  /// Returns whether this holds an instance.
  explicit operator bool() const { return instance_ != nullptr; }

  /// Returns the type's name, or "none" if there is no instance.
  std::string_view name() const;
  /// Returns the name and parameters, such as "Lowpass(tau=0.005)", or "none".
  const std::string& to_string() const;
  /// Returns a string that is equal only for plug-ins with identical behavior, which can therefore
  /// share computation.
  const std::string& key() const;
  /// Returns the fingerprint for checkpoints. Unlike `key`, it is the same in every process and on
  /// every processor.
  const Fingerprint& get_fingerprint() const;

protected:
  const PluginBase* get_model() const;

private:
  AnyPlugin(Family family, const About& about, const Parameters& parameters,
            std::shared_ptr<const PluginBase> model, bool is_fully_described);

  struct Instance;
  std::shared_ptr<const Instance> instance_;
  Family family_;
  bool has_value_;
};

/// A plug-in that implements `Interface`. Dereferencing it requires an instance.
template <class Interface> class Plugin : public AnyPlugin {
public:
  Plugin() : AnyPlugin(Interface::family) {}
  Plugin(None /*none*/) : AnyPlugin(Interface::family, true) {}
  template <PluginOf<Interface> T> Plugin(T type) : AnyPlugin(from_type(std::move(type))) {}
  /// `plugin` must belong to the family of `Interface`. This is not checked.
  explicit Plugin(AnyPlugin plugin) : AnyPlugin(std::move(plugin)) {}

  const Interface& operator*() const { return static_cast<const Interface&>(*get_model()); }
  const Interface* operator->() const { return &**this; }
};

} // namespace nef
