// Estimated and measured time, as every report shows it.
#pragma once

#include "driver/json.h"
#include "driver/run/timing_basis.h"
#include "report/text/table.h"
#include "sim/run.h"

namespace ptekit {

// Without the unit, to three or more digits. Empty for nothing.
std::string milliseconds_text(std::optional<double> milliseconds);

// "42.7 ms at 120 MHz, 5,128,251 cycles", or just the cycles.
std::string time_text(uint64_t cycles, std::optional<double> clock);

// The rows "time" and "instructions".
void add_time(Table& table, const Cost& cost, const TimingBasis& basis);

// The keys "milliseconds", "cycles", "cycles_by_cause" and "instructions".
void add_time(Json& json, const std::optional<Cost>& cost, const TimingBasis& basis);

// The rows of what a chip counted, beside any estimate.
void add_measured(Table& table, const CallResult& result);

// Null for nothing.
Json measured_json(const std::optional<Measured>& measured);

Json timing_json(const TimingBasis& basis);

}  // namespace ptekit
