#pragma once

#include <nef/array.hpp>

#include <memory>
#include <optional>
#include <variant>
#include <vector>

namespace nef {

/// A range of indices with the semantics of Python's `start:stop:step`.
struct Range {
  std::optional<Index> start{};
  std::optional<Index> stop{};
  Index step = 1;
};

/// Selects all elements (std::monostate), a range, a list of indices, or a Boolean mask. Negative
/// indices count from the end.
using Slice = std::variant<std::monostate, Range, std::vector<Index>, std::vector<bool>>;

/// A slice that is resolved to non-negative indices into a source vector of known size.
class Selection {
public:
  /// `size` consecutive source elements from index `start`, at offset `position` in the selection.
  struct Span {
    Index position = 0;
    Index start = 0;
    Index size = 0;
  };

  Selection() = default;
  /// Throws ModelError if an index is out of range, a step is 0, a mask's size is not
  /// `source_size`, or the slice selects nothing.
  Selection(const Slice& slice, Index source_size);

  Index size() const { return size_; }
  Index get_source_size() const { return source_size_; }
  /// Returns the source index of selected element `position`, without a bounds check.
  Index operator[](Index position) const {
    return indices_.empty() ? start_ + position : indices_.data()[position];
  }
  /// Returns whether the selected indices are consecutive and ascending.
  bool is_contiguous() const { return indices_.empty(); }
  /// Returns whether every source element is selected, in order.
  bool is_whole() const { return is_contiguous() && size_ == source_size_; }
  /// Returns whether any index is selected more than once.
  bool has_repeats() const;
  /// Returns the maximal spans of consecutive indices, in selection order.
  std::vector<Span> get_spans() const;
  bool operator==(const Selection&) const = default;

private:
  Index source_size_ = 0;
  Index start_ = 0;
  Index size_ = 0;
  std::vector<Index> indices_;
};

/// The kind of object that an endpoint refers to.
enum class Kind { node, ensemble, neurons, connection, learning_rule, probe, network };

/// A handle to an object of a model, or to a slice of one, for use in connections and probes.
/// Slices are checked when the endpoint is used.
struct Endpoint {
  Kind kind = Kind::node;
  /// The index in the graph's vector for `kind`. Neurons use the index of their ensemble, and a
  /// learning rule that of its connection.
  Index id = -1;
  Index rule = 0; ///< The index among the connection's learning rules.
  Slice slice{};
  /// Identifies the model. The handle co-owns the token, so no later model can reuse its address.
  std::shared_ptr<const void> model{};

  /// Returns the slice of one element. Throws like `apply_slice`.
  Endpoint operator[](Index index) const { return apply_slice(std::vector<Index>{index}); }
  /// Returns the slice from `start` up to, but not including, `stop`. Throws like `apply_slice`.
  Endpoint range(Index start, Index stop, Index step = 1) const {
    return apply_slice(Range{start, stop, step});
  }
  /// Returns the slice of `indices`, in that order. Throws like `apply_slice`.
  Endpoint pick(std::vector<Index> indices) const { return apply_slice(std::move(indices)); }
  /// Returns a sliced copy of this endpoint. Throws ModelError if it is already sliced.
  Endpoint apply_slice(Slice selected_slice) const;

  /// Returns the neurons of this ensemble. Throws ModelError unless this is an unsliced ensemble.
  Endpoint neurons() const;
  /// Returns a learning rule of this connection. Throws ModelError unless this is a connection.
  Endpoint learning_rule(Index rule_index = 0) const;
};

namespace detail {
/// Throws ModelError unless `endpoint` is of `expected_kind`.
void check_endpoint_kind(const Endpoint& endpoint, Kind expected_kind);
} // namespace detail

/// An endpoint whose kind is part of its type, so that passing the wrong kind does not compile.
template <Kind handle_kind> struct Handle : Endpoint {
  /// Refers to no object, until another handle is assigned to it.
  Handle() : Endpoint{.kind = handle_kind} {}
  /// Converts the result of `model["path"]`. Throws ModelError if it is of another kind.
  Handle(const Endpoint& endpoint) : Endpoint(endpoint) {
    detail::check_endpoint_kind(endpoint, handle_kind);
  }
  template <Kind other_kind> Handle(const Handle<other_kind>&) = delete;
};

using Node = Handle<Kind::node>;
using Ensemble = Handle<Kind::ensemble>;
using Connection = Handle<Kind::connection>;
using Probe = Handle<Kind::probe>;

} // namespace nef
