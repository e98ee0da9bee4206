// An addition of dense int8 tensors, as a weighted sum.
#include "kernels/scalar/add.h"

#include "backend/kernel_table.h"

namespace ptekit::scalar_family {
namespace {

Kernel add_kernel(bool is_narrow) {
  return is_narrow ? PTEKIT_KERNEL("kernels/scalar/add.h", types_of<int8_t>(), scalar::add<true>)
                   : PTEKIT_KERNEL("kernels/scalar/add.h", types_of<int8_t>(), scalar::add<false>);
}

bool is_narrow(const Int8Addition& layer) { return layer.add.range.min != INT8_MIN || layer.add.range.max != INT8_MAX; }

bool is_dense_throughout(const Int8Addition& layer, const Operand& output) {
  const DimOrder order = output.order();
  return output.is_dense(order) && layer.first.is_dense(order) && layer.second.is_dense(order);
}

template <class Params>
void emit_dense(Builder& builder, const Kernel& kernel, const Params& params, const Int8Addition& layer,
                const Operand& output) {
  StepDraft step(params);
  step.write(params.output, output);
  step.read(params.first, layer.first, elementwise_rules(layer.first, output));
  step.read(params.second, layer.second, elementwise_rules(layer.second, output));
  builder.emit(kernel, step);
}

struct ExactSum {
  static constexpr Rate kStep{"step of scalar::affine_add", 115, 70, 140};
  static constexpr Rate kOutput{"output of scalar::affine_add", 14, 9, 23.5};

  static std::vector<Kernel> kernels(const Features&) {
    return {PTEKIT_KERNEL("kernels/scalar/affine_add.h", types_of<int8_t>(), scalar::affine_add)};
  }

  static bool accepts(const Int8Addition& layer, const KernelContext& context) {
    return !is_narrow(layer) && is_dense_throughout(layer, context.output) && as_affine(layer.add).has_value();
  }

  static Estimate estimate(const Int8Addition&, const KernelContext& context) {
    Estimate estimate;
    estimate.add(kStep, 1);
    estimate.add(kOutput, context.output.elements());
    return estimate;
  }

  static void emit(Builder& builder, const Int8Addition& layer, const KernelContext& context) {
    const device::AffineAddParams params{.count = narrow(context.output.elements()),
                                         .add = as_affine(layer.add).value()};
    emit_dense(builder, kernels(context.features).front(), params, layer, context.output);
  }
};

struct WeightedAdd {
  static constexpr Rate kStep{"step of scalar::add", 115, 66, 151};
  static constexpr Rate kOutput{"output of scalar::add", 14.9, 15.3, 33};
  static constexpr Rate kNarrowOutput{"output of scalar::add with a narrower range", 17.7, 20.4, 35};

  static std::vector<Kernel> kernels(const Features&) { return {add_kernel(false), add_kernel(true)}; }

  static bool accepts(const Int8Addition& layer, const KernelContext& context) {
    return is_dense_throughout(layer, context.output) && weighted_sum_of(layer.add).has_value();
  }

  static Estimate estimate(const Int8Addition& layer, const KernelContext& context) {
    Estimate estimate;
    estimate.add(kStep, 1);
    estimate.add(is_narrow(layer) ? kNarrowOutput : kOutput, context.output.elements());
    return estimate;
  }

  static void emit(Builder& builder, const Int8Addition& layer, const KernelContext& context) {
    const Operand& output = context.output;
    const device::scalar::AddParams params{
        .count = narrow(output.elements()), .estimate = weighted_sum_of(layer.add).value(), .exact = layer.add};
    emit_dense(builder, add_kernel(is_narrow(layer)), params, layer, output);
  }
};

}  // namespace

extern constexpr AdditionRow kAffineAdd = row_of<Int8Addition, ExactSum>("scalar::affine_add");
extern constexpr AdditionRow kAdd = row_of<Int8Addition, WeightedAdd>("scalar::add");

}  // namespace ptekit::scalar_family
