// The NPU model in its place on a board: behind its registers, with two ports that each reach only some memories.
//
// An NPU is never told where a region ends. The model takes that from the image, so that it can check every access.
#pragma once

#include "sim/npu/linked_jobs.h"
#include "sim/npu/register_block.h"
#include "sim/run.h"
#include "target/board.h"

namespace ptekit {

// The rest of the simulated machine, by the board's addresses.
class NpuBus {
 public:
  virtual ~NpuBus() = default;
  virtual Bytes read_memory(uint64_t address, size_t size) = 0;
  virtual void write_memory(uint64_t address, ByteSpan bytes) = 0;
  virtual void set_interrupt(bool raised) = 0;
};

class NpuSystem {
 public:
  // The board has an NPU. It and the bus must outlive this.
  NpuSystem(LinkedJobs linked, const Board& board, NpuBus& bus);
  NpuSystem(const CompiledModel& model, uint64_t image_address, const Board& board, NpuBus& bus)
      : NpuSystem(linked_jobs_of(model, image_address), board, bus) {}
  NpuSystem(const NpuSystem&) = delete;
  NpuSystem& operator=(const NpuSystem&) = delete;

  // The write that starts a job throws if the job fails.
  NpuRegisterBlock& registers() { return registers_; }

  // Each job so far.
  const std::vector<NpuWork>& work() const { return work_; }

 private:
  struct Found {
    std::string memory;
    uint64_t address = 0;  // as the core sees it
  };

  void run(const QueuedJob& queued);
  const device::DelegateParams& job_of(uint64_t commands, const QueuedJob& queued) const;
  Found memory_behind(std::string_view what, const ptekit_npu_place& place, uint64_t size, bool is_written) const;

  LinkedJobs linked_;
  const Board& board_;
  NpuBus& bus_;
  NpuRegisterBlock registers_;
  std::vector<NpuWork> work_;
};

}  // namespace ptekit
