// Attaches the NPU model to a stock QEMU, which has only a hole at the NPU's address.
//
// A watchpoint in QEMU's gdb stub stops the core before each access to the NPU's registers. The bridge performs that
// load or store itself, and lets the core go on after it. Memory and the interrupt line are reached through qtest.
//
// The stub takes one client, so a debugger talks through the bridge: relay() gives the answers that it would get from a
// QEMU with an NPU. A plain run is a debugger that says "continue" once.
#pragma once

#include <functional>

#include "base/process.h"
#include "firmware/firmware.h"
#include "sim/npu/connection.h"
#include "sim/npu/system.h"

namespace ptekit {

class NpuBridge final : private NpuBus {
 public:
  // Makes its sockets in `folder`, which only this user may enter. The firmware must outlive the bridge.
  NpuBridge(const Firmware& firmware, const CompiledModel& model, const Path& folder);

  // Runs QEMU, halted, and `session` on another thread. QEMU is ended if the session returns first or throws.
  ProcessResult run(std::vector<std::string> qemu_command, ProcessOptions options,
                    const std::function<void()>& session);

  // For a session: sends the text of a packet of GDB's remote protocol, and returns that of the answer.
  std::string relay(const std::string& packet);

  const std::vector<NpuWork>& work() const { return system_.work(); }

 private:
  Bytes read_memory(uint64_t address, size_t size) override { return qtest_.read(address, size); }
  void write_memory(uint64_t address, ByteSpan bytes) override { qtest_.write(address, bytes); }
  void set_interrupt(bool raised) override;

  void serve(const std::function<void()>& session);
  std::string ask(const std::string& packet);
  void require(const std::string& packet);
  void set_register(unsigned number, uint32_t value);
  bool is_npu_access(std::string_view stop) const;
  void perform_access();

  const Firmware& firmware_;
  const BoardNpu& npu_;
  Path folder_;
  Connection stub_;
  Qtest qtest_;
  NpuSystem system_;
  bool has_exited_ = false;
};

}  // namespace ptekit
