// Attaches the NPU model to a stock QEMU, which has only a hole at the NPU's address.
//
// A watchpoint in QEMU's gdb stub stops the core before each access to the NPU's registers. The bridge performs that
// load or store itself, and lets the core go on after it. Memory and the interrupt line are reached through qtest.
//
// The stub takes one client, so a debugger talks through the bridge: relay() gives the answers that it would get from a
// QEMU with an NPU. A plain run is a debugger that says "continue" once.
#pragma once

#include <set>

#include "firmware/firmware.h"
#include "sim/gdb/stub.h"
#include "sim/npu/qtest.h"
#include "sim/npu/system.h"

namespace ptekit {

class NpuBridge final : public GdbStub, private NpuBus {
 public:
  // Makes its sockets in `folder`, which only this user may enter. The ELF and the board must outlive the bridge.
  NpuBridge(const ElfFile& elf, const Board& board, LinkedJobs linked, const Path& folder);
  NpuBridge(const Firmware& firmware, const CompiledModel& model, const Path& folder)
      : NpuBridge(firmware.elf, firmware.settings.board, linked_jobs_of(model, firmware.image_address), folder) {}

  // The NPU starts as one that has just been powered. This ends that reset, as the time that a chip takes to boot does.
  void finish_power_on() { system_.registers().finish_reset(); }

  const std::vector<NpuWork>& work() const { return system_.work(); }

  // The instructions that were stopped at the watchpoint.
  const std::set<uint32_t>& traps() const { return traps_; }

 private:
  Bytes read_memory(uint64_t address, size_t size) override { return qtest_.read(address, size); }
  void write_memory(uint64_t address, ByteSpan bytes) override { qtest_.write(address, bytes); }
  void set_interrupt(bool raised) override;

  std::vector<std::string> further_arguments() const override;
  void set_own_watchpoints() override;
  bool serve_own_watchpoint(std::string_view stop) override;
  void stop_listening() override;

  void set_register(unsigned number, uint32_t value);
  void perform_access();

  const ElfFile& elf_;
  const Board& board_;
  const BoardNpu& npu_;
  Qtest qtest_;
  NpuSystem system_;
  std::set<uint32_t> traps_;
};

}  // namespace ptekit
