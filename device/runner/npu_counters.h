// The Ethos-U's own performance counters. A reset clears them, so they are set up anew for each job.
#pragma once

#include "protocol.h"

namespace ptekit::runner {

// A Bus has read(address) and write(address, value).
template <class Bus>
class NpuCounters {
 public:
  NpuCounters(Bus& bus, uint32_t npu) : bus_(bus), base_(npu + (bus.read(npu + kConfig) >> 28 == kU85 ? 0x1000 : 0)) {}

  void start() {
    constexpr uint32_t kEnableAndClear = 7;
    constexpr uint32_t kIdleEvent = 32;
    constexpr uint32_t kActiveEvent = 35;
    constexpr uint32_t kCycleCounter = 1U << 31;
    bus_.write(base_ + kControl, kEnableAndClear);
    bus_.write(base_ + kEventTypes + 4 * kActiveCycles, kActiveEvent);
    bus_.write(base_ + kEventTypes + 4 * kSramReadBeats, 130);
    bus_.write(base_ + kEventTypes + 4 * kSramWriteBeats, 135);
    bus_.write(base_ + kEventTypes + 4 * kExternalReadBeats, 386);
    bus_.write(base_ + kCycleStopAndStart, kIdleEvent << 16 | kActiveEvent);
    bus_.write(base_ + kEnableSet, kCycleCounter | ((1U << kNpuEventCount) - 1));
  }

  // Before the NPU is allowed to lose power.
  void read(NpuJobCounts& counts) {
    counts.cycles = uint64_t{bus_.read(base_ + kCycles + 4) & 0xffff} << 32 | bus_.read(base_ + kCycles);
    for (uint32_t event = 0; event < kNpuEventCount; ++event) {
      counts.events[event] = bus_.read(base_ + kEventCounts + 4 * event);
    }
  }

 private:
  static constexpr uint32_t kU85 = 2;
  enum Offset : uint32_t {
    kConfig = 0x28,
    kControl = 0x180,
    kEnableSet = 0x184,
    kCycles = 0x1a0,
    kCycleStopAndStart = 0x1a8,
    kEventCounts = 0x300,
    kEventTypes = 0x380,
  };

  Bus& bus_;
  uint32_t base_;
};

}  // namespace ptekit::runner
