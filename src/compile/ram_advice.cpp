#include "compile/ram_advice.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace ptekit {
namespace {

int64_t ram_of(const CompiledModel& model) {
  return std::reduce(model.region_bytes.begin(), model.region_bytes.end(), int64_t{0});
}

std::string describe_peak(const CompiledModel& model) {
  constexpr size_t kNamedTensors = 3;
  int64_t most = 0;
  std::string text;
  for (const CompiledEntry& entry : model.entries) {
    const std::vector<int64_t> in_use = bytes_in_use(entry.arena, entry.steps.size());
    const auto peak = std::ranges::max_element(in_use);
    if (peak == in_use.end() || *peak <= most) continue;
    most = *peak;
    const int64_t step = peak - in_use.begin();
    std::vector<ArenaBlock> live;
    std::ranges::copy_if(entry.arena, std::back_inserter(live),
                         [&](const ArenaBlock& block) { return block.first_step <= step && step <= block.last_step; });
    std::ranges::stable_sort(live, std::greater<>(), &ArenaBlock::bytes);
    std::vector<std::string> tensors;
    for (const ArenaBlock& block : std::span(live).first(std::min(live.size(), kNamedTensors))) {
      tensors.push_back(fmt::format("{} of {}", with_commas(block.bytes), printable(block.name)));
    }
    if (live.size() > kNamedTensors) tensors.push_back(fmt::format("and {} smaller", live.size() - kNamedTensors));
    text = fmt::format("step {} of {} ({}) has {} bytes in use: {}", step, printable(entry.method),
                       printable(entry.steps[step].op), with_commas(most), join(tensors));
  }
  return text;
}

// Each other way to compile that a flag gives.
std::vector<std::pair<std::string, CompileOptions>> alternatives_to(const CompileOptions& given,
                                                                    const CompiledModel& model) {
  CompileOptions options = given;
  options.dump_ir = nullptr;
  options.tuning = {.goal = Goal::Ram};
  std::vector<std::pair<std::string, CompileOptions>> all;
  if (!given.int8_io) all.emplace_back("--io int8", options).second.int8_io = true;
  if (!given.disabled_passes.empty())
    all.emplace_back("leaving out --disable-pass", options).second.disabled_passes = {};
  constexpr size_t kFewMethods = 4;
  for (const CompiledEntry& entry : model.entries) {
    const auto is_other = [&](const EntryRequest& request) { return request.method != entry.method; };
    if (model.entries.size() > kFewMethods || std::ranges::none_of(given.entries, is_other)) continue;
    std::erase_if(all.emplace_back("--method " + printable(entry.method), options).second.entries, is_other);
  }
  return all;
}

}  // namespace

std::string advise_on_ram(const Program& program, const CompileOptions& options, const CompiledModel& smallest) {
  std::vector<std::string> parts = {"no plan takes less"};
  if (std::string peak = describe_peak(smallest); !peak.empty()) parts.push_back(std::move(peak));
  if (const uint32_t state = smallest.region_bytes[PTEKIT_STATE]; state > 0) {
    parts.push_back(fmt::format("the state takes {} bytes", with_commas(state)));
  }
  const size_t facts = parts.size();
  for (const auto& [flag, other] : alternatives_to(options, smallest)) {
    try {
      const int64_t saving = ram_of(smallest) - ram_of(compile(program, other));
      if (saving > 0) parts.push_back(fmt::format("{} would save {} bytes", flag, with_commas(saving)));
    } catch (const Error& error) {
      if (error.code() != ExitCode::Unsupported) throw;  // else that flag is not for this model
    }
  }
  if (parts.size() == facts) parts.emplace_back("use a smaller model, or more RAM");
  return join(parts, "; ");
}

}  // namespace ptekit
