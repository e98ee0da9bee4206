// Runs a user's own firmware on QEMU, with the model of the NPU attached.
#pragma once

#include <functional>

#include "sim/npu/linked_jobs.h"
#include "sim/run.h"
#include "target/board.h"

namespace ptekit {

struct SimulatedFirmware {
  ByteSpan file;
  ElfFile elf;
  std::optional<LinkedJobs> npu;
};

struct Simulation {
  std::optional<int> exit_code;  // that the firmware gave through semihosting
  std::string failure;           // why it gave none
  std::optional<NpuWork> npu;
};

// Gets what the firmware writes through semihosting and to the board's first UART, as it comes, on another thread.
using ConsoleSink = std::function<void(std::string_view)>;

// QEMU has the board, and that has an NPU if the firmware needs one.
Simulation simulate_firmware(const SimulatedFirmware& firmware, const Board& board, Seconds timeout,
                             const ConsoleSink& console);

}  // namespace ptekit
