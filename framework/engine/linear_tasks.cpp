#include "framework/engine/floating_point.hpp"
#include "framework/engine/kernels.hpp"
#include "framework/engine/task_factory.hpp"
#include "framework/kernels/filter.hpp"

#include <nef/partitioned_transform.hpp>
#include <nef/thread_pool.hpp>

namespace nef {
namespace {

template <class T> class ProductTask final : public Task {
public:
  explicit ProductTask(MatrixProduct<T> product)
      : product_(product),
        inputs_(MatrixProduct<T>::steps_per_pass * product.layout.get_row_stride()),
        active_indices_(product.skips_zeros ? product.layout.get_row_stride() + index_list_padding
                                            : 0) {
    product_.inputs = inputs_.data();
    product_.active_indices = active_indices_.data();
  }

  void run(const StepBlock& steps) override { kernel_(product_, steps); }
  double estimate_cost() const override {
    const double cost_per_byte = product_.skips_zeros ? 0.001 : 0.003;
    return static_cast<double>(product_.layout.cols) *
           (0.05 + cost_per_byte * static_cast<double>(product_.rows * sizeof(T)));
  }

private:
  ProductKernel<T> kernel_ = get_product_kernel(T{});
  MatrixProduct<T> product_;
  AlignedVector<T> inputs_;
  std::vector<std::int32_t> active_indices_;
};

class ScaleTask final : public Task {
public:
  ScaleTask(const ScaleOp& op, const Plan& plan)
      : in_(plan, op.in), out_(plan, op.out), factors_(op.factors.values()) {}

  void run(const StepBlock& steps) override {
    for (Index row = 0; row < steps.count; ++row) {
      std::ranges::transform(in_.get_rows(steps)[row], factors_, out_.get_rows(steps)[row].begin(),
                             std::multiplies());
    }
  }
  double estimate_cost() const override { return 0.1 * static_cast<double>(out_.size); }

private:
  FrameSlice in_;
  FrameSlice out_;
  std::span<const double> factors_;
};

class FilterTask final : public Task {
public:
  FilterTask(const FilterOp& op, const Plan& plan)
      : in_(plan, op.in), out_(plan, op.out), filter_(op.filter),
        name_(plan.signals[op.out].state_name), state_(get_filter_state_size(filter_, in_.size)) {}

  void run(const StepBlock& steps) override {
    run_filter(filter_, steps.first, in_.get_rows(steps), out_.get_rows(steps), state_);
  }
  double estimate_cost() const override { return 5 + 0.2 * static_cast<double>(state_.size()); }
  void reset(TaskContext& /*context*/) override { std::ranges::fill(state_, 0.0); }
  void serialize(StateArchive& archive) override { archive.serialize(name_ + "/inner", state_); }

private:
  FrameSlice in_;
  FrameSlice out_;
  const DiscreteFilter& filter_;
  const std::string& name_;
  std::vector<double> state_;
};

class TransformTask final : public Task {
public:
  TransformTask(const TransformOp& op, const Plan& plan)
      : in_(plan, op.in), out_(plan, op.out), weight_count_(op.weights.size()),
        operator_(op.type->make_operator({out_.size, in_.size}, op.weights)) {}

  void run(const StepBlock& steps) override {
    operator_->apply(in_.get_rows(steps), out_.get_rows(steps));
  }
  double estimate_cost() const override {
    return 0.5 * static_cast<double>(weight_count_ + out_.size);
  }

private:
  FrameSlice in_;
  FrameSlice out_;
  Index weight_count_;
  std::unique_ptr<LinearOperator> operator_;
};

class PartitionedTransformTask final : public Task {
public:
  PartitionedTransformTask(const PartitionedTransform& type, const TransformOp& op,
                           const TaskContext& context)
      : in_(context.plan, op.in), out_(context.plan, op.out) {
    TransformPartitionOptions options{.single_precision =
                                          context.model.options.precision == Precision::single &&
                                          !op.needs_double};
    partitions_ = type.make_partitions({out_.size, in_.size}, op.weights, options);
    // Below this cost, the overhead of double precision is negligible.
    constexpr double min_single_precision_cost_ns = 250;
    if (options.single_precision &&
        partitions_.front()->estimate_cost() < min_single_precision_cost_ns) {
      options.single_precision = false;
      partitions_ = type.make_partitions({out_.size, in_.size}, op.weights, options);
    }
    cost_ = partitions_.front()->estimate_cost();
    options.partition_count = std::min(context.model.options.thread_count,
                                       static_cast<Index>(cost_ / min_parallel_cost_ns));
    if (options.partition_count > 1) {
      partitions_.clear();
      partitions_ = type.make_partitions({out_.size, in_.size}, op.weights, options);
    }
  }

  void run(const StepBlock& steps) override {
    if (steps.pool == nullptr || !is_parallelizable()) {
      for (const auto& partition : partitions_) {
        partition->apply(in_.get_rows(steps), out_.get_rows(steps));
      }
      return;
    }
    steps.pool->for_each_partition([this, &steps](Index partition) {
      if (partition < std::ssize(partitions_)) {
        const DenormalMode mode(true);
        partitions_[partition]->apply(in_.get_rows(steps), out_.get_rows(steps));
      }
    });
  }
  double estimate_cost() const override { return cost_; }
  bool is_parallelizable() const override { return partitions_.size() > 1; }

private:
  FrameSlice in_;
  FrameSlice out_;
  TransformPartitions partitions_;
  double cost_ = 0;
};

template <class T>
void add_products(Tasks& tasks, const DenseMatrix<T>& matrix, const MatrixOp& op,
                  const TaskContext& context) {
  constexpr Index min_task_entries = 16384; // Each task converts the entire input.
  const MatrixLayout<T>& layout = matrix.layout;
  const Index partition_count =
      context.model.options.thread_count == 1 ? 1 : 4 * context.model.options.thread_count;
  const Index rows_per_task =
      round_up(std::max(layout.rows / partition_count, min_task_entries / layout.cols + 1),
               layout.is_row_major ? 4 : layout.panel_rows);
  for (Index first = 0; first < layout.rows; first += rows_per_task) {
    tasks.push_back(std::make_unique<ProductTask<T>>(MatrixProduct<T>{
        .layout = layout,
        .weights = matrix.entries.data(),
        .first_row = first,
        .rows = std::min(rows_per_task, layout.rows - first),
        .input_offset = context.plan.get_offset(op.in),
        .output_offset = context.plan.get_offset(op.out),
        .skips_zeros = !layout.is_row_major && context.plan.signals[op.in.signal].is_sparse,
        .pending_updates = &matrix.pending_updates}));
  }
}

} // namespace

void add_product_tasks(Tasks& tasks, const MatrixOp& product, TaskContext& context) {
  const auto add_tasks = [&](const auto& matrix) { add_products(tasks, matrix, product, context); };
  if (const std::optional<AnyMatrix>& matrix = context.model.fixed_matrices[product.matrix]) {
    std::visit(add_tasks, *matrix);
  } else {
    add_tasks(context.get_plastic_matrix(product.matrix));
  }
}

std::unique_ptr<Task> make_task(const ScaleOp& op, const Operation& /*operation*/,
                                TaskContext& context) {
  return std::make_unique<ScaleTask>(op, context.plan);
}

std::unique_ptr<Task> make_task(const FilterOp& op, const Operation& /*operation*/,
                                TaskContext& context) {
  return std::make_unique<FilterTask>(op, context.plan);
}

std::unique_ptr<Task> make_task(const TransformOp& op, const Operation& /*operation*/,
                                TaskContext& context) {
  if (const auto* type = dynamic_cast<const PartitionedTransform*>(op.type.operator->())) {
    return std::make_unique<PartitionedTransformTask>(*type, op, context);
  }
  return std::make_unique<TransformTask>(op, context.plan);
}

} // namespace nef
