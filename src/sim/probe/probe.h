// Runs firmware on whatever is behind a GDB server.
//
// It asks the server only for memory, registers, one breakpoint and a reset, and answers the runner's semihosting
// itself.
#pragma once

#include "sim/probe/loader.h"
#include "sim/request.h"

namespace ptekit {

class Probe {
 public:
  // Connects, but leaves the chip alone.
  explicit Probe(const ServerAddress& address, Seconds patience = Seconds(20));
  ~Probe();
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;

  // Writes the firmware, and leaves the core at its start. The RAM that needs the board's set-up is left to the result.
  Loader load(const Firmware& firmware, const CompiledModel& model);

  // Throws as run_on_qemu() does, or ToolFailed if the server fails.
  std::vector<CallResult> run(const Firmware& firmware, const CompiledModel& model, const std::vector<ModelCall>& calls,
                              const RunRequest& request);

  bool is_usable() const { return remote_.is_usable(); }

 private:
  enum class Server { Qemu, Renode, Other };

  void attach();
  void check_core(const Board& board);
  void reset();
  void restart_renode(const Firmware& firmware);
  void go_to_start(const Firmware& firmware);

  GdbRemote remote_;
  bool is_attached_ = false;
  Server server_ = Server::Other;
  unsigned status_register_ = 25;  // as GDB numbers xPSR, unless the server says otherwise
};

}  // namespace ptekit
