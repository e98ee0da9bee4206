// The problem is NP-hard, so several heuristics run and the best result wins. Largest-first suits graphs with many live
// tensors. A search backwards in time suits chains of layers, where each output slides down over its input.
// Busiest-first suits memories of unequal speed.
#include "image/packing.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>

#include "base/bytes.h"

namespace ptekit {
namespace {

constexpr size_t kMaxBlocksForGreed = 4096;  // it compares every pair
constexpr size_t kSearchBudget = 200'000;    // partial packings in all
constexpr size_t kLiveBlocksInBudget = 6;    // more cost more: each is a gap to try, and an item to copy
constexpr size_t kMaxBeamWidth = 256;
constexpr size_t kMaxLiveBlocksForSearch = 32;

// Where one segment ends and the next begins.
using Edges = std::vector<int64_t>;

struct Placed {
  size_t block;
  int64_t offset;
  auto operator<=>(const Placed&) const = default;
};

Lead lead_over(const Block& later, size_t earlier) {
  const auto lead = std::ranges::find(later.leads, earlier, &Lead::block);
  return lead == later.leads.end() ? Lead{earlier, later.bytes} : *lead;
}

// The lowest offset of each gap among `neighbours` that block `index` fits, ascending.
std::vector<int64_t> free_offsets(const std::vector<Block>& blocks, const Edges& edges, size_t index,
                                  const std::vector<Placed>& neighbours) {
  const Block& block = blocks[index];
  std::vector<std::pair<int64_t, int64_t>> barred;  // offsets strictly between the two
  for (const int64_t edge : edges) barred.emplace_back(edge - block.bytes - block.overread, edge);
  for (const auto& [other, offset] : neighbours) {
    if (block.bytes == 0 || blocks[other].bytes == 0) continue;
    const Lead down = lead_over(block, other);
    const Lead up = lead_over(blocks[other], index);
    const int64_t first = offset - std::min(block.bytes, down.bytes);
    const int64_t last = offset + std::min(blocks[other].bytes, up.bytes);
    const int64_t exact =
        down.exact_bytes ? offset - *down.exact_bytes : offset + up.exact_bytes.value_or(last - offset);
    const bool splits = first < exact && exact < last;
    barred.emplace_back(first, splits ? exact : last);
    if (splits) barred.emplace_back(exact, last);
  }
  std::ranges::sort(barred);
  std::vector<int64_t> offsets;
  int64_t lowest = 0;
  for (const auto& [after, before] : barred) {
    if (lowest <= after && lowest < before) offsets.push_back(lowest);
    lowest = std::max(lowest, round_up(before, block.alignment));
  }
  offsets.push_back(lowest);
  return offsets;
}

int64_t end_of(const Block& block, int64_t offset) { return offset + block.bytes + block.overread; }

template <class Key>
std::vector<size_t> in_falling_order(const std::vector<Block>& blocks, Key key) {
  std::vector<size_t> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(), [&](size_t index) { return key(blocks[index]); });
  return order;
}

template <class Key>
Packing pack_greedily(const std::vector<Block>& blocks, const Edges& edges, Key key) {
  Packing packing{std::vector<int64_t>(blocks.size())};
  std::vector<size_t> done;
  for (const size_t index : in_falling_order(blocks, key)) {
    std::vector<Placed> neighbours;
    for (const size_t other : done) {
      if (blocks[other].first <= blocks[index].last && blocks[index].first <= blocks[other].last) {
        neighbours.push_back({other, packing.offsets[other]});
      }
    }
    packing.offsets[index] = free_offsets(blocks, edges, index, neighbours).front();
    packing.bytes = std::max(packing.bytes, end_of(blocks[index], packing.offsets[index]));
    done.push_back(index);
  }
  return packing;
}

// A beam search that places blocks from the last to die to the first.
Packing pack_backwards(const std::vector<Block>& blocks, const Edges& edges) {
  struct Choice {
    int64_t offset;
    size_t previous;
  };
  struct Partial {
    int64_t peak = 0;
    int64_t height = 0;  // of the live blocks together; low ones leave more room
    std::vector<Placed> live;
    size_t choice = 0;
  };
  const std::vector<size_t> order =
      in_falling_order(blocks, [](const Block& block) { return std::pair(block.last, block.bytes); });
  const size_t widest = std::min(kSearchBudget / (blocks.size() + 1), kMaxBeamWidth);
  std::vector<Choice> choices;
  std::vector<Partial> beam(1);
  for (size_t turn = 0; turn < order.size(); ++turn) {
    const size_t index = order[turn];
    const int32_t next_time = turn + 1 < order.size() ? blocks[order[turn + 1]].last : INT32_MIN;
    const bool crowded = beam.front().live.size() > kMaxLiveBlocksForSearch;
    if (crowded) beam.resize(1);
    std::vector<Partial> next;
    for (const Partial& partial : beam) {
      for (const int64_t offset : free_offsets(blocks, edges, index, partial.live)) {
        Partial grown{std::max(partial.peak, end_of(blocks[index], offset)), 0, partial.live, choices.size()};
        choices.push_back({offset, partial.choice});
        grown.live.push_back({index, offset});
        std::erase_if(grown.live, [&](const Placed& placed) { return blocks[placed.block].first > next_time; });
        for (const Placed& placed : grown.live) grown.height += placed.offset;
        next.push_back(std::move(grown));
        if (crowded) break;
      }
    }
    // Packings with the same live blocks have the same future, so only the best of them goes on.
    std::ranges::sort(next, {},
                      [](const Partial& partial) { return std::tie(partial.live, partial.peak, partial.choice); });
    next.erase(std::ranges::unique(next, {}, &Partial::live).begin(), next.end());
    std::ranges::stable_sort(next, {}, [](const Partial& partial) { return std::pair(partial.peak, partial.height); });
    const size_t live = std::max(next.front().live.size(), kLiveBlocksInBudget);
    next.resize(std::clamp<size_t>(widest * kLiveBlocksInBudget * kLiveBlocksInBudget / (live * live), 1, next.size()));
    beam = std::move(next);
  }

  Packing packing{std::vector<int64_t>(blocks.size()), beam.front().peak};
  size_t choice = beam.front().choice;
  for (auto index = order.rbegin(); index != order.rend(); ++index) {
    packing.offsets[*index] = choices[choice].offset;
    choice = choices[choice].previous;
  }
  return packing;
}

}  // namespace

Packing pack_blocks(const std::vector<Block>& blocks, const std::vector<Segment>& segments) {
  Edges edges;
  int64_t capacity = 0;
  for (const Segment& segment : segments) edges.push_back(capacity += segment.bytes);
  if (!edges.empty()) edges.pop_back();

  std::vector<Packing> packings = {pack_backwards(blocks, edges)};
  if (blocks.size() > kMaxBlocksForGreed) return packings.front();
  packings.push_back(
      pack_greedily(blocks, edges, [](const Block& block) { return std::pair(block.bytes, block.last); }));
  if (!edges.empty()) {
    packings.push_back(pack_greedily(
        blocks, edges, [](const Block& block) { return block.traffic / static_cast<double>(block.bytes + 1); }));
  }
  return std::ranges::min(packings, {}, [&](const Packing& packing) {
    double cost = 0;
    for (size_t i = 0; i < blocks.size() && !edges.empty(); ++i) {
      cost += blocks[i].traffic * segments[std::ranges::upper_bound(edges, packing.offsets[i]) - edges.begin()].cost;
    }
    return std::tuple(std::max(packing.bytes, capacity), cost, packing.bytes);
  });
}

}  // namespace ptekit
