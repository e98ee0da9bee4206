// Lays a Schedule out as runtime/image.h describes.
#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "image/stages.h"
#include "ptekit_npu.h"
#include "runtime/image_version.h"

namespace ptekit {
namespace {

using device::Address;

std::vector<Kernel> sorted_by_id(std::vector<Kernel> kernels) {
  std::ranges::sort(kernels, {}, &Kernel::id);
  kernels.erase(std::ranges::unique(kernels, {}, &Kernel::name).begin(), kernels.end());
  if (const auto twin = std::ranges::adjacent_find(kernels, {}, &Kernel::id); twin != kernels.end()) {
    throw std::logic_error(fmt::format("the kernels {} and {} have one id", twin[0].name, twin[1].name));
  }
  return kernels;
}

std::vector<Kernel> used_kernels(const Schedule& schedule) {
  std::map<std::string_view, const Kernel*> used;
  for (const ScheduledEntry& entry : schedule.entries) {
    for (const Step& step : entry.steps) {
      if (!step.is_jump()) used.emplace(step.kernel->name, step.kernel);
    }
  }
  std::vector<Kernel> kernels;
  kernels.reserve(used.size());
  for (const auto& [name, kernel] : used) kernels.push_back(*kernel);
  return sorted_by_id(std::move(kernels));
}

std::vector<CascadeSummary> cascades_of(const ScheduledEntry& entry) {
  std::vector<CascadeSummary> cascades;
  for (int32_t index = 0; index < std::ssize(entry.steps); ++index) {
    if (!entry.steps[index].next) continue;
    const int32_t first = index++;  // then comes its loop, which leads on to the last
    for (int64_t distance = entry.steps[index].next.value(); distance > 0;)
      distance -= entry.steps[index++].image_bytes();
    cascades.push_back({first, index});
  }
  return cascades;
}

class ImageWriter {
 public:
  explicit ImageWriter(const Schedule& schedule) : schedule_(schedule), image_(sizeof(device::ImageHeader)) {}

  CompiledModel write(const std::vector<ArenaLayout>& arenas) {
    CompiledModel model{.kernels = used_kernels(schedule_)};
    device::ImageHeader header{.magic = device::kImageMagic, .version = PTEKIT_IMAGE_VERSION};
    for (const Kernel& kernel : model.kernels) {
      kernel_ids_.push_back(kernel.id());
      header.instruction_set |= kernel.needs;
    }
    header.kernel_ids = add_table(kernel_ids_);
    header.initial_state = add_table(place_state());

    for (const ArenaLayout& arena : arenas) {
      for (size_t part = 0; part < arena.parts.size(); ++part) {
        uint32_t& bytes = model.region_bytes[kArenaRegions.at(part)];
        bytes = std::max<uint32_t>(bytes, arena.parts[part].bytes);
      }
    }
    std::vector<device::EntryRecord> records;
    for (size_t i = 0; i < schedule_.entries.size(); ++i) {
      arena_ = &arenas[i];
      records.push_back(add_entry(schedule_.entries[i], model.entries.emplace_back()));
      model.entries.back().arena = blocks_in_a_row(model);
    }
    header.entries = add_table(records);
    model.region_bytes[PTEKIT_STATE] = state_bytes_;
    model.unset_states = unset_states_;
    for (const auto& [region, end] : npu_ends_) model.region_bytes[region] = round_up(end, PTEKIT_NPU_ALIGNMENT);
    std::ranges::copy(model.region_bytes, header.region_sizes);

    image_.resize(round_up(std::max(image_.size(), readable_end_), 4));
    header.size = image_.size();
    std::memcpy(image_.data(), &header, sizeof header);
    header.checksum = device::image_checksum(*reinterpret_cast<const device::ImageHeader*>(image_.data()));
    std::memcpy(image_.data(), &header, sizeof header);
    model.image = std::move(image_);
    return model;
  }

 private:
  // Returns where the bytes lie. Equal bytes are stored once.
  uint32_t add(ByteSpan bytes, size_t alignment = 4) {
    const uint64_t hash = hash_bytes(bytes);
    if (const auto known = offset_by_hash_.find(hash); known != offset_by_hash_.end()) {
      const ByteSpan stored = ByteSpan(image_).subspan(known->second);
      if (known->second % alignment == 0 && text_of(stored).starts_with(text_of(bytes))) return known->second;
    }
    const size_t offset = round_up(image_.size(), alignment);
    if (offset + bytes.size() > Address::kMaxOffset) unsupported("the model's constants take more than 256 MiB");
    image_.resize(offset);
    append(image_, bytes);
    return offset_by_hash_[hash] = offset;
  }

  template <class T>
  device::Table add_table(const std::vector<T>& items) {
    return {add(bytes_of(items)), static_cast<uint32_t>(items.size())};
  }

  // Returns the initial value. State that starts as zero goes last, where it takes no flash.
  Bytes place_state() {
    std::map<std::pair<bool, BufferId>, int64_t> overreads;
    for (const ScheduledEntry& entry : schedule_.entries) {
      for (const Step& step : entry.steps) {
        for (const Reference& reference : step.references) {
          const Buffer& buffer = schedule_.buffers[reference.buffer];
          if (buffer.kind != BufferKind::State) continue;
          int64_t& overread = overreads[{buffer.data.empty(), reference.buffer}];
          overread = std::max(overread, reference.rules.overread);
        }
      }
    }
    Bytes initial;
    for (const auto& [key, overread] : overreads) {
      const Buffer& buffer = schedule_.buffers[key.second];
      const int64_t offset = round_up(state_bytes_, buffer.alignment);
      state_bytes_ = round_up(offset + buffer.bytes + overread, 4);
      if (state_bytes_ > Address::kMaxOffset) unsupported("the model's state takes more than 256 MiB");
      offsets_[key.second] = offset;
      if (!buffer.data.empty()) initial.resize(offset);
      unset_states_ += buffer.data.empty() ? 1 : 0;
      append(initial, buffer.data);
    }
    while (!initial.empty() && initial.back() == 0) initial.pop_back();
    return initial;
  }

  Address address_of(BufferId id, int64_t offset, int64_t overread = 0) {
    const Buffer& buffer = schedule_.buffers[id];
    if (buffer.kind == BufferKind::Temporary) {
      const ArenaBlock& block = arena_->blocks.at(id);
      const size_t part = arena_->part_of(block);
      return Address::in(kArenaRegions[part], block.offset - arena_->parts[part].start + offset);
    }
    if (buffer.kind == BufferKind::State) return Address::in(PTEKIT_STATE, offsets_.at(id) + offset);
    if (buffer.kind != BufferKind::Constant) {
      const uint32_t region = buffer.kind == BufferKind::NpuScratch ? PTEKIT_NPU_SCRATCH : PTEKIT_FAST_SCRATCH;
      npu_ends_[region] = std::max(npu_ends_[region], buffer.npu_offset + buffer.bytes + overread);
      return Address::in(region, buffer.npu_offset + offset);
    }
    const auto [entry, is_new] = offsets_.try_emplace(id);
    if (is_new) entry->second = add(buffer.data, buffer.alignment);
    readable_end_ = std::max<size_t>(readable_end_, entry->second + buffer.bytes + overread);
    return Address::in(device::kConstantRegion, entry->second + offset);
  }

  std::vector<ArenaBlock> blocks_in_a_row(const CompiledModel& model) const {
    std::vector<ArenaBlock> blocks;
    for (auto [id, block] : arena_->blocks) {
      const size_t part = arena_->part_of(block);
      block.offset -= arena_->parts[part].start;
      for (size_t earlier = 0; earlier < part; ++earlier) block.offset += model.region_bytes[kArenaRegions[earlier]];
      blocks.push_back(std::move(block));
    }
    return blocks;
  }

  StepOutput placed(const Operand& output) {
    const Address address = address_of(output.buffer, output.offset);
    const Buffer& buffer = schedule_.buffers[output.buffer];
    std::optional<Quantization> quantization = buffer.quantization;
    if (!quantization && buffer.copy_partner) quantization = schedule_.buffers[*buffer.copy_partner].quantization;
    if (is_float(output.dtype)) quantization.reset();
    return {address.region(), address.offset(), output.dtype, output.shape, output.strides, quantization};
  }

  device::Table add_ports(const std::vector<ScheduledPort>& planned, std::vector<Port>& ports) {
    std::vector<device::TensorRecord> records;
    for (const auto& [port, operand] : planned) {
      Bytes axes;
      for (const int64_t size : port.type.shape) append_value(axes, narrow<uint32_t>(size));
      append(axes, port.type.dim_order);
      const Quantization quantization = port.quantization.value_or(Quantization{0, 0});
      records.push_back({address_of(operand.buffer, operand.offset), narrow<uint32_t>(port.type.bytes()),
                         static_cast<uint16_t>(port.type.dtype), static_cast<uint16_t>(port.type.shape.size()),
                         add(axes), static_cast<float>(quantization.scale), narrow(quantization.zero_point)});
      ports.push_back(port);
    }
    return add_table(records);
  }

  device::Table add_steps(const std::vector<Step>& steps, std::vector<StepSummary>& summaries) {
    std::vector<int64_t> starts = {0};
    for (const Step& step : steps) starts.push_back(starts.back() + step.image_bytes());
    Bytes code;
    for (uint32_t index = 0; index < steps.size(); ++index) {
      const Step& step = steps[index];
      const size_t size_before = image_.size();
      Bytes params = resolved_params(step, [&](const Reference& reference) {
        const Address fixed = address_of(reference.buffer, reference.offset, reference.rules.overread);
        return reference.cursor ? Address::in(device::kFirstCursor + *reference.cursor, reference.offset) : fixed;
      });
      summaries.emplace_back(step.summary).constant_bytes = static_cast<int64_t>(image_.size() - size_before);
      for (const Operand& output : step.outputs) summaries.back().outputs.push_back(placed(output));
      if (!step.outputs.empty()) summaries.back().output_dtype = step.outputs.front().dtype;
      if (step.is_jump()) {
        const int32_t distance = narrow(starts[step.destination] - starts[index]);
        std::memcpy(&params[offsetof(device::JumpParams, distance)], &distance, sizeof distance);
      }
      const uint32_t id = step.is_jump() ? device::kJumpStep : step.kernel->id();
      const auto slot = narrow<uint16_t>(std::ranges::lower_bound(kernel_ids_, id) - kernel_ids_.begin());
      append_value(code, device::StepHeader{id, step.next.value_or(narrow(step.image_bytes())), index, slot});
      append(code, params);
    }
    append_value(code, device::kEndStep);
    const uint32_t offset = add(code);
    for (size_t index = 0; index < steps.size(); ++index) summaries[index].image_offset = offset + starts[index];
    return {offset, static_cast<uint32_t>(steps.size())};
  }

  device::EntryRecord add_entry(const ScheduledEntry& entry, CompiledEntry& compiled) {
    compiled.method = entry.method;
    compiled.operators = entry.operators;
    compiled.cascades = cascades_of(entry);
    return {add(bytes_of(entry.method + '\0')), add_ports(entry.inputs, compiled.inputs),
            add_ports(entry.outputs, compiled.outputs), add_steps(entry.steps, compiled.steps)};
  }

  const Schedule& schedule_;
  const ArenaLayout* arena_ = nullptr;  // of the entry point being written
  Bytes image_;
  size_t readable_end_ = 0;
  int64_t state_bytes_ = 0;
  int unset_states_ = 0;
  std::map<uint32_t, int64_t> npu_ends_;  // by region
  std::vector<uint32_t> kernel_ids_;
  std::map<BufferId, int64_t> offsets_;  // of constants and state, each in its region
  std::unordered_map<uint64_t, uint32_t> offset_by_hash_;
};

}  // namespace

CompiledModel write_image(const Schedule& schedule, const std::vector<ArenaLayout>& arenas,
                          const std::vector<Kernel>& also_linked) {
  CompiledModel model = ImageWriter(schedule).write(arenas);
  model.kernels.insert(model.kernels.end(), also_linked.begin(), also_linked.end());
  model.kernels = sorted_by_id(std::move(model.kernels));
  return model;
}

}  // namespace ptekit
