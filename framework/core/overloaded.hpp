#pragma once

namespace nef {

/// Combines lambdas into one overloaded visitor.
template <class... Cases> struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases> Overloaded(Cases...) -> Overloaded<Cases...>;

} // namespace nef
