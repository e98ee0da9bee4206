#include "report/parts/time.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace ptekit {

std::string milliseconds_text(std::optional<double> milliseconds) {
  if (!milliseconds) return "";
  return fmt::format("{:.{}f}", *milliseconds, *milliseconds < 1 ? 3 : *milliseconds < 10 ? 2 : 1);
}

std::string time_text(uint64_t cycles, std::optional<double> clock) {
  if (!clock) return counted(cycles, "cycle");
  return fmt::format("{} ms at {:g} MHz, {}", milliseconds_text(milliseconds_of(cycles, clock)), *clock / 1e6,
                     counted(cycles, "cycle"));
}

void add_time(Table& table, const Cost& cost, const TimingBasis& basis) {
  table.add({"time", time_text(cost.cycles(), basis.clock) + (basis.clock ? "" : "; --clock gives milliseconds")});
  table.add({"", fmt::format("an estimate for a {} with {} wait states, {}", basis.core,
                             basis.has_wait_states ? "the board's" : "no", basis.trust)});
  table.add({"instructions", with_commas(cost.instructions)});
}

void add_time(Json& json, const std::optional<Cost>& cost, const TimingBasis& basis) {
  Json causes;
  for (size_t i = 0; cost && i < kCauseNames.size(); ++i) {
    std::string key = lower_case(kCauseNames[i]);
    std::ranges::replace(key, ' ', '_');
    causes[key] = cost->by_cause[i];
  }
  json["milliseconds"] = or_null(milliseconds_of(cycles_in(cost), basis.clock));
  json["cycles"] = or_null(cycles_in(cost));
  json["cycles_by_cause"] = causes;
  json["instructions"] = or_null(instructions_in(cost));
}

void add_measured(Table& table, const CallResult& result) {
  if (!result.measured) return table.add({"measured", "nothing: no cycle counter runs on this core"});
  const auto& [cycles, npu] = *result.measured;
  const uint64_t estimate = cycles_in(result.cost).value_or(0);
  const std::string share = percent(static_cast<double>(cycles), static_cast<double>(estimate));
  table.add({"measured", counted(cycles, "cycle") + (estimate > 0 ? fmt::format(", {} of the estimate", share) : "")});
  if (!npu) return;
  table.add({"NPU measured", fmt::format("{}, {} active; beats: {} read and {} written in SRAM, {} read outside",
                                         counted(npu->cycles, "cycle"), with_commas(npu->events[runner::kActiveCycles]),
                                         with_commas(npu->events[runner::kSramReadBeats]),
                                         with_commas(npu->events[runner::kSramWriteBeats]),
                                         with_commas(npu->events[runner::kExternalReadBeats]))});
}

Json measured_json(const std::optional<Measured>& measured) {
  if (!measured) return nullptr;
  Json json = {{"cycles", measured->cycles}, {"npu", nullptr}};
  if (const std::optional<NpuCounts>& npu = measured->npu) {
    json["npu"] = {{"cycles", npu->cycles},
                   {"active_cycles", npu->events[runner::kActiveCycles]},
                   {"sram_read_beats", npu->events[runner::kSramReadBeats]},
                   {"sram_write_beats", npu->events[runner::kSramWriteBeats]},
                   {"external_read_beats", npu->events[runner::kExternalReadBeats]}};
  }
  return json;
}

Json timing_json(const TimingBasis& basis) {
  return {{"estimated", true},
          {"core", basis.core},
          {"clock_hz", basis.clock ? Json(static_cast<uint64_t>(std::llround(*basis.clock))) : Json()},
          {"wait_states", basis.has_wait_states},
          {"trust", basis.trust}};
}

}  // namespace ptekit
