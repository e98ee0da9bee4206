#include "backend/chooser.h"

#include <algorithm>

#include "backend/copy_estimate.h"
#include "backend/layout.h"

namespace ptekit {
namespace {

// What a row must save over the first that accepts a layer. Other layers most likely link that one anyway, and a
// further kernel takes about a kilobyte of flash.
double least_saving(Goal goal, double cycles) {
  return goal == Goal::Speed ? 0.02 * cycles + 1000 : 0.25 * cycles + 3000;
}

const auto& rows_in(const RowsByLayer& table, const QuantizedConvolution&) { return table.convolution; }
const auto& rows_in(const RowsByLayer& table, const QuantizedTransposedConvolution&) {
  return table.transposed_convolution;
}
const auto& rows_in(const RowsByLayer& table, const Int8Addition&) { return table.addition; }
const auto& rows_in(const RowsByLayer& table, const QuantizedPooling& layer) {
  return layer.average ? table.average_pooling : table.max_pooling;
}

bool is_int16(const Int8Addition&) { return false; }
bool is_int16(const auto& layer) { return layer.input.dtype == DType::Int16; }

// For a new temporary in the layer's own layout.
KernelContext staging_context(KernelContext context, const TensorType& type) {
  context.output = {0, 0, type.dtype, type.shape, type.strides()};
  context.may_overrun = true;
  return context;
}

template <class Layer>
std::optional<Choice<Layer>> choice_of(const KernelRow<Layer>& row, const Layer& layer, const KernelContext& context) {
  if (row.accepts(layer, context)) return Choice<Layer>{&row, false, row.estimate(layer, context)};
  const KernelContext staged = staging_context(context, layer.output_type());
  const bool is_the_same =
      context.may_overrun && context.output.offset == 0 && context.output.strides == staged.output.strides;
  if (is_the_same || !row.accepts(layer, staged)) return std::nullopt;
  Estimate estimate = row.estimate(layer, staged);
  estimate.add(estimate_copy(context.features, staged.output, context.output));
  estimate.scratch += staged.output.bytes();
  return Choice<Layer>{&row, true, std::move(estimate)};
}

// Among a layer's steps, by their work.
void share_out(const Estimate& estimate, const Features& features, std::span<Step> steps) {
  double work = 0;
  for (const Step& step : steps) work += static_cast<double>(step.summary.macs + 1);
  for (Step& step : steps) {
    const double share = static_cast<double>(step.summary.macs + 1) / work;
    step.cycles = share * estimate.cycles(features);
    step.flash_waits = share * estimate.count_of(kFlashWait);
  }
}

}  // namespace

template <class Layer>
KernelRows<Layer> candidate_rows(const Features& features, const Layer& kind) {
  KernelRows<Layer> rows;
  for (const KernelTable* table : {&helium_table(), &dsp_table(), &scalar_table(), &generic_table()}) {
    if (table->needs != nullptr && !(features.*table->needs)) continue;
    // Each family's int16 rows take the same layers, so a narrower one would only be linked in vain.
    if (is_int16(kind) && !rows.empty() && table != &generic_table()) continue;
    std::ranges::copy_if(rows_in(is_int16(kind) ? table->int16 : table->int8, kind), std::back_inserter(rows),
                         [&](const KernelRow<Layer>* row) { return row->serves == nullptr || row->serves(features); });
  }
  return rows;
}

template <class Layer>
std::vector<Kernel> candidate_kernels(const Features& features, const Layer& kind) {
  std::vector<Kernel> kernels;
  for (const KernelRow<Layer>* row : candidate_rows(features, kind)) {
    std::ranges::copy(row->kernels(features), std::back_inserter(kernels));
  }
  return kernels;
}

template <class Layer>
Choice<Layer> choose(const Layer& layer, const KernelContext& context) {
  std::optional<Choice<Layer>> best;
  double least = 0;
  double saving = 0;
  for (const KernelRow<Layer>* row : candidate_rows(context.features, layer)) {
    std::optional<Choice<Layer>> choice = choice_of(*row, layer, context);
    if (!choice) continue;
    if (context.precedent != nullptr && context.precedent->row == row->name) return *choice;
    double cycles = choice->estimate.cycles(context.features);
    const std::vector<Kernel> kernels = row->kernels(context.features);  // the usual one first
    const bool is_free = !kernels.empty() && context.links(kernels.front().name);
    if (!best) saving = least_saving(context.tuning.goal, cycles);
    if (best && !is_free) cycles += saving;
    if (best && cycles >= least) continue;
    least = cycles;
    best = std::move(choice);
    if (context.tuning.goal == Goal::Size) break;
  }
  return best.value();
}

template <class Layer>
void emit_cheapest(Builder& builder, const Layer& layer, const KernelContext& context) {
  const Operand& destination = context.output;
  if (destination.shape != layer.output_type().shape) throw std::logic_error("a destination has the wrong shape");
  if (destination.elements() == 0) return;
  const Choice<Layer> choice = choose(layer, context);
  const size_t first_step = builder.steps().size();
  if (choice.is_staged) {
    const Operand staged = builder.temporary(layer.output_type());
    choice.row->emit(builder, layer, context_for(builder, staged));
    emit_copy(builder, staged, destination);
  } else {
    choice.row->emit(builder, layer, context);
  }
  if (context.precedent != nullptr && context.precedent->row.empty()) context.precedent->row = choice.row->name;
  share_out(choice.estimate, context.features, std::span(builder.steps()).subspan(first_step));
}

KernelContext context_for(Builder& builder, const Operand& destination) {
  int64_t end = destination.offset + size_of(destination.dtype);
  for (size_t axis = 0; axis < destination.rank(); ++axis) {
    end += (destination.shape[axis] - 1) * destination.strides[axis] * size_of(destination.dtype);
  }
  const Buffer& buffer = builder.buffer_of(destination);
  return {builder.features(),    destination,        buffer.kind == BufferKind::Temporary && end == buffer.bytes,
          builder.arena_floor(), builder.tuning(),   builder.spare_arena(),
          &builder.schedule(),   builder.precedent()};
}

#define PTEKIT_CHOOSER_FOR(Layer)                                                \
  template KernelRows<Layer> candidate_rows(const Features&, const Layer&);      \
  template std::vector<Kernel> candidate_kernels(const Features&, const Layer&); \
  template Choice<Layer> choose(const Layer&, const KernelContext&);             \
  template void emit_cheapest(Builder&, const Layer&, const KernelContext&)

PTEKIT_CHOOSER_FOR(QuantizedConvolution);
PTEKIT_CHOOSER_FOR(QuantizedTransposedConvolution);
PTEKIT_CHOOSER_FOR(QuantizedPooling);
PTEKIT_CHOOSER_FOR(Int8Addition);

}  // namespace ptekit
