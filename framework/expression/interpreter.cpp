#include "framework/expression/interpreter.hpp"

#include "framework/expression/expression_error.hpp"
#include "framework/expression/kernels.hpp"

#include <algorithm>
#include <array>

namespace nef::expression {
namespace {

/// Block registers are allocated on the stack, so that they stay in the L1 cache and all
/// expressions of a model reuse the same memory.
constexpr Index block_register_count = 4096;
constexpr Index max_block_rows = 256;
constexpr Index min_block_rows = 8;
/// Block evaluation saves kernel calls, but transposes the input and the result. Transposing this
/// many values costs as much as one kernel call.
constexpr Index values_per_call = 8;

/// The storage of a value: `constant` if not null, otherwise `size` registers starting at `offset`.
struct ValueLocation {
  const double* constant = nullptr;
  Index offset = 0;
  Index size = 0;

  Operand bind_registers(const double* registers, Index row_count) const {
    return constant != nullptr
               ? Operand::make_constant(constant, size)
               : Operand::make_varying(registers + offset * row_count, size, row_count);
  }
};

struct Step {
  const Instruction* instruction = nullptr;
  ValueLocation out{};
  std::array<ValueLocation, 3> operands{};

  KernelCall bind_registers(double* registers, Index row_count) const {
    return {instruction,
            registers + out.offset * row_count,
            out.size,
            row_count,
            {operands[0].bind_registers(registers, row_count),
             operands[1].bind_registers(registers, row_count),
             operands[2].bind_registers(registers, row_count)}};
  }
};

bool is_contiguous(const std::vector<Index>& offsets) {
  return std::ranges::adjacent_find(offsets, [](Index a, Index b) { return b != a + 1; }) ==
         offsets.end();
}

/// Evaluates a program row by row, with prebound kernel calls, or in blocks of rows.
class Interpreter final : public Evaluator {
public:
  Interpreter(Program program, double dt, Formula source)
      : program_(std::move(program)), source_(std::move(source)), dt_(dt) {
    std::vector<ValueLocation> locations;
    locations.reserve(program_.instructions.size());
    for (const Instruction& instruction : program_.instructions) {
      locations.push_back(lower_instruction(instruction, locations));
    }
    result_location_ = locations.back();
    block_rows_ =
        std::min(max_block_rows, block_register_count / std::max<Index>(register_count_, 1));
    const bool is_transfer_bound =
        input_location_.size + result_location_.size > values_per_call * (std::ssize(steps_) + 1);
    uses_blocks_ = block_rows_ >= min_block_rows && !is_transfer_bound;
    registers_.resize(register_count_);
    for (const Step& step : steps_) {
      row_calls_.emplace_back(select_kernel(step.instruction->op, step.out.size == 1),
                              step.bind_registers(registers_.data(), 1));
    }
    row_result_ = result_location_.bind_registers(registers_.data(), 1).data;
    if (dt_location_.size > 0) {
      registers_[dt_location_.offset] = dt_;
    }
  }

  void evaluate(std::span<const double> times, ConstRows x, Rows y) override {
    with_expression_context(text_, [&] {
      if (time_location_.size > 0 && std::ssize(times) < y.rows) {
        reject_expression(ErrorCode::unsupported, "only a node's output may depend on t");
      }
      Index row = 0;
      if (y.rows >= min_block_rows && uses_blocks_) {
        row = run_blocks(times, x, y);
      }
      for (; row < y.rows; ++row) {
        run_row(times, x, y, row);
      }
    });
  }

private:
  ValueLocation allocate_registers(Index size) {
    register_count_ += size;
    return {.offset = register_count_ - size, .size = size};
  }

  ValueLocation lower_instruction(const Instruction& instruction,
                                  const std::vector<ValueLocation>& locations) {
    if (instruction.op == Op::constant) {
      return {.constant = instruction.values.values().data(), .size = instruction.size};
    }
    if (instruction.op == Op::gather && is_contiguous(instruction.positions)) {
      return {.offset = locations[instruction.operands[0]].offset + instruction.positions[0],
              .size = instruction.size};
    }
    const ValueLocation out = allocate_registers(instruction.size);
    if (instruction.op == Op::input) {
      input_location_ = out;
    } else if (instruction.op == Op::time) {
      time_location_ = out;
    } else if (instruction.op == Op::dt) {
      dt_location_ = out;
    } else if (instruction.op == Op::concatenate) {
      Index offset = out.offset;
      for (const Index operand : instruction.operands) {
        const ValueLocation& operand_location = locations[operand];
        steps_.push_back(
            {&instruction, {.offset = offset, .size = operand_location.size}, {operand_location}});
        offset += operand_location.size;
      }
    } else {
      Step& step = steps_.emplace_back(Step{&instruction, out});
      std::ranges::transform(instruction.operands, step.operands.begin(),
                             [&](Index operand) { return locations[operand]; });
    }
    return out;
  }

  /// Copies `count` values. Avoids memmove for the common `count` = 1, where the call would cost
  /// more than evaluating the expression.
  static void copy_values(const double* source, Index count, double* destination) {
    if (count == 1) {
      *destination = *source;
    } else {
      std::copy_n(source, count, destination);
    }
  }

  void run_row(std::span<const double> times, const ConstRows& x, const Rows& y, Index row) {
    if (time_location_.size > 0) {
      registers_[time_location_.offset] = times[row];
    }
    if (input_location_.size > 0) {
      copy_values(x[row].data(), input_location_.size, &registers_[input_location_.offset]);
    }
    for (const auto& [kernel, call] : row_calls_) {
      kernel(call);
    }
    copy_values(row_result_, result_location_.size, y[row].data());
  }

  /// Evaluates blocks until fewer than `min_block_rows` rows remain. Returns the evaluated row
  /// count.
  [[gnu::noinline]] Index run_blocks(std::span<const double> times, const ConstRows& x,
                                     const Rows& y) {
    alignas(64) std::array<double, block_register_count> registers;
    Index first_row = 0;
    while (y.rows - first_row >= min_block_rows) {
      const Index row_count = std::min(block_rows_, y.rows - first_row);
      if (time_location_.size > 0) {
        std::copy_n(&times[first_row], row_count, &registers[time_location_.offset * row_count]);
      }
      if (dt_location_.size > 0) {
        std::fill_n(&registers[dt_location_.offset * row_count], row_count, dt_);
      }
      for (Index k = 0; k < input_location_.size; ++k) {
        for (Index row = 0; row < row_count; ++row) {
          registers[(input_location_.offset + k) * row_count + row] = x(first_row + row, k);
        }
      }
      run_block(registers.data(), y.slice_rows(first_row, row_count));
      first_row += row_count;
    }
    return first_row;
  }

  void run_block(double* registers, Rows y) const {
    for (const Step& step : steps_) {
      select_kernel(step.instruction->op, false)(step.bind_registers(registers, y.rows));
    }
    const Operand result = result_location_.bind_registers(registers, y.rows);
    for (Index k = 0; k < result.size; ++k) {
      for (Index row = 0; row < y.rows; ++row) {
        y(row, k) = result(k, row);
      }
    }
  }

  Program program_;
  Formula source_;
  std::string_view text_ = source_.text();
  double dt_;
  ValueLocation input_location_;
  ValueLocation time_location_;
  ValueLocation dt_location_;
  ValueLocation result_location_;
  std::vector<Step> steps_;
  Index register_count_ = 0;
  Index block_rows_ = 0;
  bool uses_blocks_ = false;

  std::vector<double> registers_;
  std::vector<std::pair<Kernel, KernelCall>> row_calls_;
  const double* row_result_ = nullptr;
};

} // namespace

std::unique_ptr<Evaluator> make_interpreter(Program program, double dt, const Formula& source) {
  return std::make_unique<Interpreter>(std::move(program), dt, source);
}

} // namespace nef::expression
