#include "sim/job.h"

#include "sim/intermediates.h"

namespace ptekit {
namespace {

void append_watches(Bytes& job, const CompiledEntry& entry) {
  for (int32_t step = 0; step < std::ssize(entry.steps); ++step) {
    for (const StepOutput& output : entry.steps[step].outputs) {
      const OutputExtent extent = extent_of(output);
      append_value(job, runner::Watch{step, output.region, extent.offset, extent.bytes});
    }
  }
}

}  // namespace

Bytes encode_job(const CompiledModel& model, const std::vector<ModelCall>& calls, const RunRequest& request) {
  const bool is_watched = request.intermediates != nullptr || request.lists_steps;
  Bytes job;
  append_value(job, static_cast<uint32_t>(calls.size()));
  for (const ModelCall& call : calls) {
    append_value(job,
                 call.entry | (is_watched ? runner::kHasWatches : 0) | (request.is_measured ? runner::kIsMeasured : 0));
    for (const Array& input : call.inputs) append(job, input.data);
    if (request.intermediates != nullptr) append_watches(job, model.entries.at(call.entry));
    if (is_watched) append_value(job, runner::Watch{.step = runner::kEndOfWatches});
  }
  return job;
}

void write_job_files(const Path& folder, const Firmware& firmware, const CompiledModel& model,
                     const std::vector<ModelCall>& calls, const RunRequest& request) {
  write_file(folder / runner::kJobFile, encode_job(model, calls, request));
  write_file(folder / runner::kResultFile, {});
  write_file(folder / kRunnerCopy, firmware.bytes);
  if (firmware.settings.image_address) {
    check_image_fits(model, firmware.settings);
    write_file(folder / kImageCopy, model.image);
  }
}

}  // namespace ptekit
