#include "sim/job.h"

namespace ptekit {

void write_job_files(const Path& folder, const Firmware& firmware, const CompiledModel& model,
                     const std::vector<ModelCall>& calls) {
  Bytes job;
  append_value(job, static_cast<uint32_t>(calls.size()));
  for (const ModelCall& call : calls) {
    append_value(job, call.entry);
    for (const Array& input : call.inputs) append(job, input.data);
  }
  write_file(folder / runner::kJobFile, job);
  write_file(folder / runner::kResultFile, {});
  write_file(folder / kRunnerCopy, firmware.bytes);
  if (firmware.settings.image_address) {
    check_image_fits(model, firmware.settings);
    write_file(folder / kImageCopy, model.image);
  }
}

}  // namespace ptekit
