#include <nef/callback_body.hpp>
#include <nef/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

namespace nef::detail {
namespace {

class CallbackEvaluator final : public Evaluator {
public:
  CallbackEvaluator(std::unique_ptr<CallbackBody> body, bool in_place)
      : body_(std::move(body)), in_place_(in_place) {}

  void evaluate(std::span<const double> times, ConstRows x, Rows y) override {
    for (Index row = 0; row < y.rows; ++row) {
      if (in_place_) {
        std::ranges::fill(y[row], 0.0);
      }
      const Index size = body_->call(times.empty() ? 0 : times[row], x[row], y[row]);
      if (size != y.cols) {
        throw ModelError(ErrorCode::shape_mismatch,
                         fmt::format("the lambda returned {}, expected {}; the result size must be "
                                     "the same on every call",
                                     format_shape({size}), y.cols));
      }
    }
  }

private:
  std::unique_ptr<CallbackBody> body_;
  bool in_place_;
};

class CallbackSource final : public FunctionSource {
public:
  CallbackSource(std::unique_ptr<const CallbackBody> body, const CallbackSignature& signature)
      : body_(std::move(body)), signature_(signature) {}

  Index size_out(Index size_in) const override {
    check_input(size_in);
    if (signature_.in_place) {
      throw ModelError(ErrorCode::missing_value,
                       "a lambda with an output parameter requires a node with size_out; set "
                       "size_out, or return the result");
    }
    return signature_.size_out ? *signature_.size_out : probe_output_size(size_in);
  }

  std::unique_ptr<Evaluator> bind(Index size_in, Index size_out, double /*dt*/) const override {
    check_input(size_in);
    if (signature_.size_out && *signature_.size_out != size_out) {
      throw ModelError(ErrorCode::shape_mismatch,
                       fmt::format("the lambda returns {}, but size_out is {}",
                                   format_shape({*signature_.size_out}), size_out));
    }
    return std::make_unique<CallbackEvaluator>(body_->clone_for_size(size_in), signature_.in_place);
  }

  bool pure() const override { return signature_.pure; }
  bool uses_time() const override { return signature_.takes_time; }
  bool uses_input() const override { return signature_.takes_input; }
  std::string text() const override { return "a C++ function"; }
  std::string key() const override {
    return fmt::format("callback at {}", static_cast<const void*>(this));
  }

private:
  void check_input(Index size_in) const {
    if (!signature_.takes_input) {
      if (size_in > 0) {
        throw ModelError(
            ErrorCode::shape_mismatch,
            fmt::format(
                "the lambda has no input parameter, but size_in is {}; add a parameter x after t",
                size_in));
      }
    } else if (size_in == 0) {
      throw ModelError(ErrorCode::shape_mismatch,
                       "the lambda has a parameter x, but size_in is 0; set the node's size_in");
    } else if (size_in != signature_.size_in.value_or(size_in) ||
               size_in > signature_.max_size_in.value_or(size_in)) {
      throw ModelError(ErrorCode::shape_mismatch,
                       fmt::format("the lambda's parameter x holds {}, but the input has size {}; "
                                   "make the sizes equal, or declare x as nef::VectorView",
                                   format_shape({signature_.size_in.value_or(
                                       signature_.max_size_in.value_or(0))}),
                                   size_in));
    }
  }

  /// Calls the callback with zeros and returns the size of its result. The size is cached, so that
  /// the callback receives only one such call for each `size_in`.
  Index probe_output_size(Index size_in) const {
    const std::scoped_lock lock(mutex_);
    if (!output_sizes_.contains(size_in)) {
      const Index size = body_->clone_for_size(size_in)->call(0, std::vector<double>(size_in), {});
      output_sizes_[size_in] = size;
    }
    return output_sizes_[size_in];
  }

  std::unique_ptr<const CallbackBody> body_;
  CallbackSignature signature_;
  mutable std::mutex mutex_;
  mutable std::map<Index, Index> output_sizes_;
};

} // namespace

std::shared_ptr<const FunctionSource> make_callback(std::unique_ptr<const CallbackBody> body,
                                                    const CallbackSignature& signature) {
  return std::make_shared<const CallbackSource>(std::move(body), signature);
}

bool is_callback(const Function& function) { return function.as<CallbackSource>() != nullptr; }

} // namespace nef::detail
