#include "analyse/macs.h"

#include <algorithm>

namespace ptekit {
namespace {

uint64_t saturating_multiply(uint64_t first, uint64_t second) {
  return first != 0 && second > UINT64_MAX / first ? UINT64_MAX : first * second;
}

// Whatever the layout of the weights and the number of groups, each weight is used once per position in an image.
uint64_t convolution_macs(const Tensor* image, const Tensor* weights) {
  if (image == nullptr || weights == nullptr || image->type.shape.size() < 2 || image->type.elements() == 0) return 0;
  return saturating_multiply(image->type.elements() / image->type.shape[1], weights->type.elements());
}

uint64_t product_macs(const Tensor* left, const Tensor* result) {
  if (left == nullptr || result == nullptr || left->type.shape.empty()) return 0;
  return saturating_multiply(result->type.elements(), left->type.shape.back());
}

}  // namespace

uint64_t saturating_add(uint64_t first, uint64_t second) { return first + std::min(second, UINT64_MAX - first); }

uint64_t count_macs(const Method& method, const Dataflow& flow, size_t instruction) {
  const CallSides& call = flow.calls[instruction];
  if (call.arguments.size() < 2 || call.results.empty()) return 0;
  // Without the namespace, so that vendors' variants of these operators count too.
  const std::string_view name = base_name(operator_of(method, instruction));
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
  };
  const Tensor* first = tensor_at(method, call.arguments[0]);
  const Tensor* second = tensor_at(method, call.arguments[1]);
  const Tensor* result = tensor_at(method, call.results[0]);

  if (name == "convolution") {
    constexpr size_t kTransposed = 6;
    const bool* transposed =
        call.arguments.size() > kTransposed ? std::get_if<bool>(&method.values[call.arguments[kTransposed]]) : nullptr;
    return convolution_macs(transposed != nullptr && *transposed ? first : result, second);
  }
  if (is_one_of({"quantized_conv2d", "quantized_depthwise_conv2d"})) return convolution_macs(result, second);
  if (name == "quantized_transpose_conv2d") return convolution_macs(first, second);
  if (name == "addmm") return product_macs(second, result);
  if (is_one_of({"mm", "bmm", "linear", "mixed_mm", "mixed_linear", "quantized_linear", "quantized_batch_matmul"})) {
    return product_macs(first, result);
  }
  return 0;
}

}  // namespace ptekit
