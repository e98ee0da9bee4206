// A layer that is emitted into part of a larger tensor gives the same bits, and leaves the rest of that tensor alone.
#include <gtest/gtest.h>

#include "backend/layer_cases.h"
#include "backend/layout.h"

namespace ptekit::testing {
namespace {

// The place of a layer's output in a larger tensor, as a concatenation along one axis would give it.
struct Embedding {
  TensorType type;
  size_t axis = 0;
  int64_t start = 0;
  int64_t count = 0;

  Operand part_of(const Operand& larger) const { return sliced(larger, axis, start, count); }
};

Embedding draw_embedding(Random& random, DType dtype, const Shape& shape) {
  const auto axis = random.pick<size_t>({0, 1, 1, 2, 2, 3});
  Embedding embedding{{dtype, shape, channels_last_order()}, axis, random.between(0, 3), shape[axis]};
  embedding.type.shape[axis] += embedding.start + random.pick({0, 0, 1, 4});
  return embedding;
}

Operand view_of(const TensorType& type) { return {0, 0, type.dtype, type.shape, type.strides()}; }

// The offset of each byte of an image, channels last.
std::vector<int64_t> offsets_of(const Operand& image) {
  std::vector<int64_t> offsets = {image.offset};
  const auto refine = [&](int64_t count, int64_t step) {
    std::vector<int64_t> finer;
    for (const int64_t offset : offsets) {
      for (int64_t i = 0; i < count; ++i) finer.push_back(offset + i * step);
    }
    offsets = std::move(finer);
  };
  for (const size_t axis : channels_last_order()) refine(image.shape[axis], image.strides[axis] * size_of(image.dtype));
  refine(size_of(image.dtype), 1);
  return offsets;
}

// Three entry points: the layer on its own, within an input, and within a new tensor.
struct DestinationTrial {
  size_t first_entry = 0;
  Embedding embedding;
  Bytes background;
};

template <class Layer>
DestinationTrial add_destination_trial(LayerModel& model, Random& random, const LayerCase<Layer>& drawn) {
  const TensorType type{drawn.layer.output_type().dtype, drawn.layer.output_type().shape, channels_last_order()};
  const Embedding embedding = draw_embedding(random, type.dtype, type.shape);
  const Array background = random.bytes(embedding.type);
  const auto emit = [&](const Operand& output) {
    const Layer layer = drawn.placed_in(model);
    Builder builder = model.builder();
    emit_cheapest(builder, layer, context_for(builder, output));
  };

  const size_t first_entry = model.begin_entry();
  const Operand whole = model.builder().temporary(type);
  emit(whole);
  model.output(whole);

  model.begin_entry();
  const Operand larger = model.input(background);
  emit(embedding.part_of(larger));
  model.output(larger);

  // Here the input dies as the destination is born, so the two may overlap.
  model.begin_entry();
  Builder builder = model.builder();
  const Operand fresh = embedding.part_of(builder.temporary(embedding.type));
  emit(fresh);
  model.output(copied(builder, fresh, channels_last_order()));
  return {first_entry, embedding, background.data};
}

class Destinations : public ::testing::TestWithParam<std::string> {};

TEST_P(Destinations, MayBePartOfALargerTensor) {
  LayerModel model(GetParam());
  Random random(layer_seed());
  std::vector<DestinationTrial> trials;
  for_each_kind([&](auto draw) {
    const int count = std::is_same_v<decltype(draw), decltype(&draw_convolution)> ? 60 : 15;
    for (int i = 0; i < count; ++i) trials.push_back(add_destination_trial(model, random, draw(random)));
  });

  const std::vector<CallResult> results = model.run(false);
  for (const DestinationTrial& trial : trials) {
    const auto result = [&](size_t entry) { return results.at(trial.first_entry + entry).outputs.at(0); };
    const auto name = [&](size_t entry) {
      const ScheduledEntry& planned = model.schedule().entries[trial.first_entry + entry];
      return planned.method + ", from " + planned.steps.front().kernel->name;
    };
    const Array whole = result(0);

    Bytes embedded = trial.background;
    auto next = whole.data.begin();
    for (const int64_t at : offsets_of(trial.embedding.part_of(view_of(trial.embedding.type)))) embedded[at] = *next++;
    EXPECT_TRUE(result(1).data == embedded) << name(1);
    EXPECT_TRUE(result(2).data == whole.data) << name(2);
  }
}

INSTANTIATE_TEST_SUITE_P(On, Destinations, ::testing::Values("host", "cortex-m0plus", "cortex-m4", "cortex-m55"),
                         [](const auto& target) { return test_name_of(target.param); });

}  // namespace
}  // namespace ptekit::testing
