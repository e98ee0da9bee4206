#include "sim/npu/linked_jobs.h"

#include <algorithm>

#include "base/error.h"
#include "ethosu/payload.h"
#include "firmware/settings.h"
#include "format/npu_payload.h"

namespace ptekit {
namespace {

std::string name_of_npu(uint32_t config_word) { return NpuPayload{.config_word = config_word}.npu_name(); }

bool follows_its_header(ByteSpan image, const device::DelegateParams& job) {
  const device::ethosu::PayloadHeader header =
      device::ethosu::payload_header(job.config_word, job.id_word, job.command_bytes);
  const uint32_t commands = job.commands.offset();
  return commands >= sizeof header && commands <= image.size() &&
         std::memcmp(&image[commands - sizeof header], &header, sizeof header) == 0 &&
         NpuPayload{.config_word = job.config_word}.product() <= NpuProduct::U85;
}

// Only a kernel knows where its steps lead, so they cannot be walked. A job's step is known by its kernel's id and by
// the header before its commands.
std::vector<device::DelegateParams> search_for_jobs(ByteSpan image) {
  struct JobStep {
    device::StepHeader header;
    device::DelegateParams params;
  };
  const uint32_t id = npu_job_kernel().id();
  std::vector<device::DelegateParams> jobs;
  for (size_t at = 0; at + sizeof(JobStep) <= image.size(); at += alignof(JobStep)) {
    const auto step = read_at<JobStep>(image, at, "a step");
    if (step.header.kernel_id == id && follows_its_header(image, step.params)) jobs.push_back(step.params);
  }
  return jobs;
}

void add_jobs_of_section(const ElfSection& section, std::vector<LinkedJobs::Job>& jobs) {
  const ByteSpan data = section.data;
  for (size_t at = -section.address % PTEKIT_ALIGNMENT; at + sizeof(device::ImageHeader) <= data.size();
       at += PTEKIT_ALIGNMENT) {
    const auto header = read_at<device::ImageHeader>(data, at, "an image");
    if (header.magic != device::kImageMagic || header.size > data.size() - at) continue;
    for (const device::DelegateParams& job : search_for_jobs(data.subspan(at, header.size))) {
      if (header.version != std::stoul(runtime_version(), nullptr, 16)) {
        bad_input("its model at {:#010x} is from another version of ptekit; generate it again", section.address + at);
      }
      jobs.push_back({section.address + at, job});
    }
  }
}

}  // namespace

std::string LinkedJobs::npu_name() const { return name_of_npu(config_word); }

LinkedJobs linked_jobs_of(const CompiledModel& model, uint64_t image_address) {
  const NpuSetup& setup = model.npu.value();
  LinkedJobs linked{setup.config_word, setup.id_word, setup.ports};
  for (const device::DelegateParams& job : npu_jobs_of(model)) linked.jobs.push_back({image_address, job});
  return linked;
}

std::optional<LinkedJobs> find_linked_jobs(const ElfFile& elf) {
  LinkedJobs linked;
  for (const ElfSection& section : elf.sections) {
    if (section.load_address) add_jobs_of_section(section, linked.jobs);
  }
  if (linked.jobs.empty()) return std::nullopt;
  linked.config_word = linked.jobs[0].params.config_word;
  for (const auto& [image_address, job] : linked.jobs) {
    if (name_of_npu(job.config_word) != linked.npu_name()) {
      bad_input("it has models for an {} and an {}, and only one NPU is simulated", linked.npu_name(),
                name_of_npu(job.config_word));
    }
    linked.id_word = std::max(linked.id_word, job.id_word);
  }
  linked.ports = arms_system_config(usual_system_config(linked.npu_name())).value();
  return linked;
}

}  // namespace ptekit
