// Programs whose Ethos-U delegates only copy. They test all that lies around the NPU, and none of its arithmetic.
#pragma once

#include "format/vela_blob.h"
#include "support/program_builder.h"
#include "support/sample_programs.h"

namespace ptekit::testing {

struct NpuCopy {
  uint32_t from_region = 1;
  uint32_t from = 0;
  uint32_t to_region = 1;
  uint32_t to = 0;
  uint32_t bytes = 32;
};

struct CopyingDelegate {
  uint32_t config_word = kEthosU55x128;
  std::string flags = "--system-config=Some_System --memory-mode=Shared_Sram";
  Bytes weights = Bytes(32, 0x77);
  uint32_t scratch_bytes = 64;
  std::vector<VelaTensor> inputs = {{{1, 1, 1, 1, 1, 32}, 1, 0, 1}};
  std::vector<VelaTensor> outputs = {{{1, 1, 1, 1, 1, 32}, 1, 32, 1}};
  std::vector<NpuCopy> copies = {{.to = 32}};
};

class NpuProgramBuilder : public ProgramBuilder {
 public:
  std::vector<TensorRef> call_npu(const CopyingDelegate& delegate, const std::vector<TensorRef>& inputs,
                                  const std::vector<TensorType>& results);

  // With the blobs, which program() does not own.
  Program finished() const;

 private:
  Program blobs_;
};

// The delegates in a row, from one int8 input of 32 elements to one such output.
Program npu_chain(const std::vector<CopyingDelegate>& delegates);

// For an NPU and a memory mode. Dedicated_Sram copies by way of the fast scratch.
CopyingDelegate delegate_for(uint32_t config_word, const std::string& memory_mode, uint32_t scratch_bytes = 64);

}  // namespace ptekit::testing
