// The NPU's jobs that a firmware holds. They tell the model of the NPU which one to be, and where each region ends.
#pragma once

#include "backend/ethosu/delegate.h"
#include "format/elf.h"

namespace ptekit {

struct LinkedJobs {
  struct Job {
    uint64_t image_address = 0;
    device::DelegateParams params{};
  };

  uint32_t config_word = 0;  // the CONFIG and ID registers of an NPU that runs them all
  uint32_t id_word = 0;
  NpuPorts ports;
  std::vector<Job> jobs;

  std::string npu_name() const;
};

// The model has an NPU.
LinkedJobs linked_jobs_of(const CompiledModel& model, uint64_t image_address);

// Of every image in a user's firmware, which may be stripped. Throws BadInput if they are for several NPUs, or from
// another version of ptekit.
std::optional<LinkedJobs> find_linked_jobs(const ElfFile& elf);

}  // namespace ptekit
