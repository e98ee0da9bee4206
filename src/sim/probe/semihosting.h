// Answers the runner's semihosting requests, with the job and the results in memory in place of files.
#pragma once

#include "sim/probe/remote.h"

namespace ptekit {

class SemihostingServer {
 public:
  SemihostingServer(GdbRemote& remote, Bytes job) : remote_(remote), job_(std::move(job)) {}

  // Takes r0 and r1, and returns the new r0. Throws Faulted for a request that the runner would not make.
  uint32_t answer(uint32_t operation, uint32_t block);

  bool has_started() const { return has_started_; }
  bool has_exited() const { return has_exited_; }
  ByteSpan results() const { return results_; }

 private:
  GdbRemote& remote_;
  Bytes job_;
  size_t job_taken_ = 0;
  Bytes results_;
  bool has_started_ = false;
  bool has_exited_ = false;
};

}  // namespace ptekit
