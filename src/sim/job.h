// The files through which any simulator gets the runner, and the runner its calls.
#pragma once

#include "firmware/firmware.h"
#include "sim/request.h"

namespace ptekit {

// Private copies, under names that need no quoting.
inline constexpr const char* kRunnerCopy = "runner.elf";
inline constexpr const char* kImageCopy = "image.bin";  // only of an image that is placed at an address

Bytes encode_job(const CompiledModel& model, const std::vector<ModelCall>& calls, const RunRequest& request);

void write_job_files(const Path& folder, const Firmware& firmware, const CompiledModel& model,
                     const std::vector<ModelCall>& calls, const RunRequest& request);

}  // namespace ptekit
