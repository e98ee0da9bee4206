// Finds how long each temporary lives and what it may overwrite, and has them packed.
// A buffer is live from the first step that names it to the last, and to the end of any loop that it enters.
#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.h"
#include "image/packing.h"
#include "image/stages.h"

namespace ptekit {
namespace {

class Lifetimes {
 public:
  Lifetimes(const Schedule& schedule, const ScheduledEntry& entry, bool is_cached = false) : schedule_(schedule) {
    const int32_t count = narrow(std::ssize(entry.steps));
    for (const ScheduledPort& input : entry.inputs) use(input.operand.buffer, -1, 0);
    for (int32_t time = 0; time < count; ++time) {
      for (const Reference& reference : entry.steps[time].references)
        use(reference.buffer, time, reference.rules.overread);
      if (entry.steps[time].repeats_from(time)) keep_through_loop(entry.steps[time].destination, time);
    }
    for (const ScheduledPort& output : entry.outputs) use(output.operand.buffer, count, 0);
    for (int32_t time = 0; time < count; ++time) {
      allow_overlaps(entry.steps[time], time);
      for (const CascadeLead& lead : entry.steps[time].leads) allow_overlap(lead, time);
      count_traffic(entry.steps[time], is_cached);
    }
  }

  const std::vector<Block>& blocks() const { return blocks_; }
  const std::map<BufferId, size_t>& block_of() const { return block_of_; }

 private:
  void use(BufferId id, int32_t time, int64_t overread) {
    const Buffer& buffer = schedule_.buffers[id];
    if (buffer.kind != BufferKind::Temporary) return;
    const auto [entry, is_new] = block_of_.emplace(id, blocks_.size());
    if (is_new) blocks_.push_back({.bytes = buffer.bytes, .alignment = buffer.alignment, .first = time});
    Block& block = blocks_[entry->second];
    block.last = time;
    block.overread = std::max(block.overread, overread);
  }

  void keep_through_loop(int32_t start, int32_t end) {
    for (Block& block : blocks_) {
      if (block.first < start && block.last >= start) block.last = end;
    }
  }

  // Kernels read what they have put in scratch again for every few filters.
  void count_traffic(const Step& step, bool is_cached) {
    constexpr int64_t kMacsPerScratchByte = 2;
    for (const Reference& reference : step.references) {
      const auto block = block_of_.find(reference.buffer);
      if (block == block_of_.end()) continue;
      const Buffer& buffer = schedule_.buffers[reference.buffer];
      const int64_t in_band = std::min(buffer.bytes, element_count(step.summary.output_shape));
      const int64_t again = buffer.is_untyped && !is_cached ? step.summary.macs / kMacsPerScratchByte : 0;
      blocks_[block->second].traffic += static_cast<double>(step.runs * ((step.next ? in_band : buffer.bytes) + again));
    }
  }

  void allow_overlap(const CascadeLead& lead, int32_t end_of_cascade) {
    const auto output = block_of_.find(lead.output);
    const auto input = block_of_.find(lead.input);
    if (output == block_of_.end() || input == block_of_.end() || blocks_[input->second].last != end_of_cascade) return;
    blocks_[output->second].leads.push_back({input->second, lead.bytes});
  }

  void allow_overlaps(const Step& step, int32_t time) {
    const auto output = std::ranges::find_if(step.references, &Reference::writes);
    if (output == step.references.end() || !block_of_.contains(output->buffer)) return;
    Block& written = blocks_[block_of_.at(output->buffer)];
    if (written.first != time) return;

    // A buffer that the step reads in several ways may be overwritten only as all of them allow.
    std::map<size_t, Lead> leads;
    for (const Reference& input : step.references) {
      const auto block = block_of_.find(input.buffer);
      if (block == block_of_.end() || input.buffer == output->buffer || blocks_[block->second].last != time) continue;
      const int64_t shift = output->offset - input.offset;
      Lead lead{block->second, input.rules.lead ? *input.rules.lead + shift : written.bytes};
      if (input.rules.exact_lead) lead.exact_bytes = *input.rules.exact_lead + shift;
      const auto [needed, is_first] = leads.emplace(block->second, lead);
      if (!is_first) needed->second = {lead.block, std::max(needed->second.bytes, lead.bytes)};
    }
    for (const auto& [block, lead] : leads) written.leads.push_back(lead);
  }

  const Schedule& schedule_;
  std::vector<Block> blocks_;
  std::map<BufferId, size_t> block_of_;
};

}  // namespace

std::vector<int64_t> bytes_in_use(const std::vector<ArenaBlock>& blocks, size_t steps) {
  std::vector<const ArenaBlock*> waiting;
  waiting.reserve(blocks.size());
  for (const ArenaBlock& block : blocks) waiting.push_back(&block);
  std::ranges::sort(waiting, std::greater<>(), &ArenaBlock::first_step);
  std::vector<const ArenaBlock*> live;  // by offset
  std::vector<int64_t> in_use(steps);
  for (int32_t step = 0; step < std::ssize(in_use); ++step) {
    std::erase_if(live, [&](const ArenaBlock* block) { return block->last_step < step; });
    for (; !waiting.empty() && waiting.back()->first_step == step; waiting.pop_back()) {
      live.insert(std::ranges::upper_bound(live, waiting.back()->offset, {}, &ArenaBlock::offset), waiting.back());
    }
    int64_t end = 0;
    for (const ArenaBlock* block : live) {
      const int64_t start = std::max(end, block->offset);
      end = std::max(end, block->offset + block->bytes);
      in_use[step] += std::max<int64_t>(0, end - start);
    }
  }
  return in_use;
}

size_t ArenaLayout::part_of(const ArenaBlock& block) const {
  return std::ranges::upper_bound(parts, block.offset, {}, &Part::start) - parts.begin() - 1;
}

ArenaLayout plan_arena(const Schedule& schedule, const ScheduledEntry& entry, const std::vector<ArenaMemory>& memories,
                       bool is_cached) {
  ArenaLayout arena;
  std::vector<Segment> segments;
  for (int64_t start = 0; const ArenaMemory& memory : memories) {
    segments.push_back({memory.bytes & -PTEKIT_ALIGNMENT, memory.wait_per_byte});
    arena.parts.push_back({std::exchange(start, start + segments.back().bytes)});
  }
  if (arena.parts.empty()) arena.parts.emplace_back();

  const Lifetimes lifetimes(schedule, entry, is_cached);
  const Packing packing = pack_blocks(lifetimes.blocks(), segments);
  if (packing.bytes - arena.parts.back().start > device::Address::kMaxOffset) {
    unsupported("{} needs an arena of {} bytes; the limit is 256 MiB", printable(entry.method),
                with_commas(packing.bytes));
  }
  const int32_t last_step = std::max(narrow(std::ssize(entry.steps)) - 1, 0);
  for (const auto& [id, index] : lifetimes.block_of()) {
    const Block& block = lifetimes.blocks()[index];
    const ArenaBlock& placed =
        arena.blocks[id] = {schedule.buffers[id].name, packing.offsets[index], block.bytes,
                            std::clamp(block.first, 0, last_step), std::clamp(block.last, 0, last_step)};
    ArenaLayout::Part& part = arena.parts[arena.part_of(placed)];
    part.bytes = std::max(part.bytes, round_up(placed.offset - part.start + block.bytes + block.overread, 4));
    part.traffic += block.traffic;
  }
  return arena;
}

ArenaNeeds find_arena_needs(const Schedule& schedule, const ScheduledEntry& entry) {
  const Lifetimes lifetimes(schedule, entry);
  const std::vector<Block>& blocks = lifetimes.blocks();
  const size_t steps = entry.steps.size();
  ArenaNeeds needs{.before_step = std::vector<int64_t>(steps + 2), .during_step = std::vector<int64_t>(steps)};
  for (const auto& [id, index] : lifetimes.block_of()) {
    const Block& block = blocks[index];
    needs.lives[id] = {block.first, block.last};
    needs.before_step[block.first + 1] += block.bytes;
    needs.before_step[block.last + 1] -= block.bytes;
    int64_t shared = 0;
    for (const Lead& lead : block.leads) {
      const int64_t distance = std::min(lead.bytes, lead.exact_bytes.value_or(lead.bytes));
      shared = std::max(shared, std::min(block.bytes - distance, blocks[lead.block].bytes));
    }
    if (block.first >= 0 && block.first < std::ssize(entry.steps))
      needs.during_step[block.first] += block.bytes - shared;
  }
  std::partial_sum(needs.before_step.begin(), needs.before_step.end(), needs.before_step.begin());
  for (size_t step = 0; step < steps; ++step) needs.during_step[step] += needs.before_step[step];
  return needs;
}

}  // namespace ptekit
