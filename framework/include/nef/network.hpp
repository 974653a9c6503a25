#pragma once

#include <nef/endpoint.hpp>
#include <nef/options.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace nef {

struct Graph;
class Network;

/// The plug-in interface of reusable networks, such as an integrator.
class NetworkModel : public PluginBase {
public:
  static constexpr Family family = Family::network;

  /// Adds objects and ports to the empty `network`. If it throws, those additions are rolled back.
  virtual void build(Network& network) const = 0;
};

using NetworkType = Plugin<NetworkModel>;

/// An External node, which the host sets with Simulator::set.
struct InputInfo {
  std::string path{};
  Index size = 0;
  Node node{};
};

/// A probe, which the host reads with Simulator::output or Simulator::data.
struct OutputInfo {
  std::string path{};
  Shape shape{}; ///< The shape of one sample.
  Probe probe{};
};

/// A handle to a model, or to a network nested in one. Copies refer to the same network, and share
/// ownership of the model. It is not thread-safe.
///
/// Each function that adds an object checks it, and on failure throws ModelError and leaves the
/// model unchanged. A name must be unique in its network, and must not contain dots, brackets,
/// slashes or control characters. An empty name is replaced by the kind and index, such as
/// "ensemble0".
class Network {
public:
  /// Creates an empty model with the given `defaults`. nef::Model supplies Nengo's defaults.
  explicit Network(Defaults defaults);

  /// Adds a node whose `output` is a constant, an expression, a lambda or a process.
  Node node(std::string_view name, const NodeOutput& output, NodeOptions options = {});
  /// Adds a node that outputs the sum of its inputs, a vector of `size` elements.
  Node passthrough(std::string_view name, Index size);
  /// Adds an External node of `size` elements, which the host sets with Simulator::set.
  Node input(std::string_view name, Index size);

  /// Adds `n_neurons` neurons that represent a vector of `dimensions` elements.
  Ensemble ensemble(std::string_view name, Index n_neurons, Index dimensions,
                    EnsembleOptions options = {});
  /// Adds a connection from `pre` to `post`, which must belong to this model. Its default name is
  /// "pre->post", with a suffix such as "#2" for a duplicate.
  Connection connect(const Endpoint& pre, const Endpoint& post, ConnectionOptions options = {});

  /// Adds a probe that records `target`. Probe names are separate from those of other objects.
  Probe probe(std::string_view name, const Endpoint& target, ProbeOptions options = {});
  /// Adds a probe that keeps only its latest value, for Simulator::output. Throws ModelError if
  /// `options.record` is true.
  Probe output(std::string_view name, const Endpoint& target, ProbeOptions options = {});

  /// Adds a nested network, which `type` populates if it is set.
  Network network(std::string_view name, const NetworkType& type = {}, NetworkOptions options = {});
  /// Adds `name` to this network as an alias of `endpoint`.
  void port(std::string_view name, const Endpoint& endpoint);

  /// Returns the object at `path`, relative to this network, such as "a", "a.neurons", "net.output"
  /// or "learned.learning_rule". Throws ModelError, suggesting the closest name, if there is none.
  Endpoint operator[](std::string_view path) const;
  /// Returns the probe at the relative `path`. Throws ModelError if there is none.
  Probe find_probe(std::string_view path) const;
  /// Returns the nested network at the relative `path`. Throws ModelError if there is none.
  Network find_network(std::string_view path) const;
  /// Returns the External nodes in or below this network, in the order in which they were added.
  std::vector<InputInfo> get_inputs() const;
  /// Returns the probes in or below this network, in the order in which they were added.
  std::vector<OutputInfo> get_outputs() const;

  /// Returns the defaults for objects that are later added in or below this network. Any other call
  /// on the model may invalidate the reference.
  Defaults& defaults();
  /// Returns this network's defaults, with unset options taken from the enclosing networks.
  Defaults get_inherited_defaults() const;
  /// Returns the settings of the entire model. Any other call on the model may invalidate the
  /// reference.
  Settings& settings();
  /// Returns dt, in seconds, for computing values of this network that are valid at that dt only.
  /// If `settings().dt` is changed afterward, building the model throws ModelError.
  double lock_dt();
  /// Returns this network's dotted path, which is empty for the root network.
  std::string path() const;

  /// Returns an immutable snapshot of the entire model. Later edits do not affect it.
  std::shared_ptr<const Graph> graph() const;

private:
  struct Store;
  Network(std::shared_ptr<Store> store, Index id);

  std::shared_ptr<Store> store_;
  Index id_ = 0;
};

} // namespace nef
