// Parses an expression, and evaluates it as a constant or as a function.

#include "tests/fuzz/fuzz.hpp"

#include <nef/expression.hpp>

#include <vector>

namespace nef::fuzz {
namespace {

void evaluate_function(const Expression& expression) {
  constexpr Index step_count = 2;
  constexpr Index size_in = 3;
  const std::vector<double> times{0.001, 0.002};
  const std::vector<double> x{0.5, -1, 2, 0, 1e300, 1};
  const Index size_out = expression.size_out(size_in);
  Array y = Array::zeros({step_count, size_out});
  expression.bind(size_in, size_out, 0.001)
      ->evaluate(times, Array::from({step_count, size_in}, x).matrix(), y.edit_matrix());
}

} // namespace

void run_fuzz_target(std::string_view bytes) {
  static const Constants scope({{"n", Array(4.0)},
                                {"v", Array(std::vector<double>{1, -2, 3})},
                                {"m", Array{{1, 2, 3}, {4, 5, 6}}}});
  const Formula formula(bytes);
  if (formula.uses_name("t") || formula.uses_name("x")) {
    evaluate_function(Expression(formula, scope));
  } else if (formula.uses_name("i") || formula.uses_name("j")) {
    assert_invariant(formula.tabulate({2, 3}, scope).size() == 6, "a 2 x 3 table has size 6");
  } else {
    const Array value = formula.evaluate(scope);
    assert_invariant(value.size() == count_elements(value.shape()),
                     "the value's size equals the element count of its shape");
  }
}

} // namespace nef::fuzz
