#include "sim/npu/system.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "ethosu/registers.h"
#include "npu/execute.h"

namespace ptekit {

NpuSystem::NpuSystem(LinkedJobs linked, const Board& board, NpuBus& bus)
    : linked_(std::move(linked)),
      board_(board),
      bus_(bus),
      registers_(linked_.config_word, linked_.id_word,
                 {[this](const QueuedJob& job) { concerning("on the NPU", [&] { run(job); }); },
                  [this](bool raised) { bus_.set_interrupt(raised); }}) {}

void NpuSystem::run(const QueuedJob& queued) {
  constexpr std::array<std::string_view, PTEKIT_JOB_REGION_COUNT> kNames = {"weights", "scratch", "fast scratch"};
  const Found queue = memory_behind("commands", queued.commands, queued.command_bytes, false);
  const device::DelegateParams& job = job_of(queue.address, queued);
  NpuWork work{.jobs = 1};
  work.traffic[queue.memory].read += queued.command_bytes;
  const Bytes commands = bus_.read_memory(queue.address, queued.command_bytes);

  std::array<Found, PTEKIT_JOB_REGION_COUNT> places;
  std::array<Bytes, PTEKIT_JOB_REGION_COUNT> contents;
  NpuRegions regions;
  timing::NpuMemorySystem memory{linked_.ports};
  for (size_t i = 0; i < contents.size(); ++i) {
    if (job.region_bytes[i] == 0) continue;
    const bool is_written = i != PTEKIT_JOB_WEIGHTS;
    places[i] = memory_behind(kNames[i], queued.regions[i], job.region_bytes[i], is_written);
    memory.port_of_region[i] = queued.regions[i].port == PTEKIT_NPU_EXTERNAL_PORT ? 1 : 0;
    contents[i] = bus_.read_memory(places[i].address, job.region_bytes[i]);
    regions[i] = is_written ? NpuRegion::read_write(contents[i]) : NpuRegion::read_only(contents[i]);
  }

  const NpuStatistics statistics = execute_npu_commands(job.config_word, commands, regions);
  for (size_t i = 0; i < contents.size(); ++i) {
    const NpuTraffic& traffic = statistics.regions[i];
    if (places[i].memory.empty()) continue;
    work.traffic[places[i].memory].read += traffic.bytes_read;
    work.traffic[places[i].memory].written += traffic.bytes_written;
    if (traffic.written_end <= traffic.written_begin) continue;
    bus_.write_memory(places[i].address + traffic.written_begin,
                      ByteSpan(contents[i]).first(traffic.written_end).subspan(traffic.written_begin));
  }
  work.operations = statistics.operations;
  work.dma_transfers = statistics.dma_transfers;
  work.macs = statistics.macs;
  timing::NpuJobTime time = timing::estimate_npu_job(statistics.activities, npu::config_of(job.config_word), memory);
  const double slowness = board_.clock && board_.npu->clock ? *board_.clock / *board_.npu->clock : 1;
  work.cycles = time.cycles;
  work.core_cycles = std::llround(static_cast<double>(time.cycles) * slowness);
  work.timeline = std::move(time.operations);
  work_.push_back(std::move(work));
}

const device::DelegateParams& NpuSystem::job_of(uint64_t commands, const QueuedJob& queued) const {
  const auto found = std::ranges::find_if(linked_.jobs, [&](const LinkedJobs::Job& candidate) {
    const auto& [image_address, job] = candidate;
    const uint64_t weights = queued.commands.address - job.commands.offset() + job.regions[PTEKIT_JOB_WEIGHTS].offset();
    return commands == image_address + job.commands.offset() && queued.command_bytes == job.command_bytes &&
           (queued.regions[PTEKIT_JOB_WEIGHTS].address == weights || job.region_bytes[PTEKIT_JOB_WEIGHTS] == 0);
  });
  if (found == linked_.jobs.end()) {
    fail(ExitCode::Faulted,
         "the {} bytes of commands at {:#010x} are no job of an image that ptekit made, at its linked address",
         queued.command_bytes, commands);
  }
  return found->params;
}

NpuSystem::Found NpuSystem::memory_behind(std::string_view what, const ptekit_npu_place& place, uint64_t size,
                                          bool is_written) const {
  const BoardNpu& npu = board_.npu.value();
  const bool is_external = place.port == PTEKIT_NPU_EXTERNAL_PORT;
  const std::string subject = fmt::format("the {} bytes of {} at {:#010x}", with_commas(size), what, place.address);
  if (place.address % PTEKIT_ALIGNMENT != 0) fail(ExitCode::Faulted, "{} are not aligned to 16 bytes", subject);
  const std::vector<std::string> reached = is_external ? npu.external : std::vector{npu.sram};
  for (const std::string& name : reached) {
    const BoardMemory& memory = board_.memory(name);
    const uint64_t offset = place.address - memory.start_for_npu();
    if (offset >= memory.size || size > memory.size - offset) continue;
    const bool is_u55 = device::ethosu::product_of(linked_.config_word) == device::ethosu::Product::U55;
    if (is_written && (!memory.writable || (is_u55 && is_external))) {
      fail(ExitCode::Faulted, "{} lie in {}, which this NPU can only read", subject, name);
    }
    return {name, memory.address + offset};
  }
  fail(ExitCode::Faulted, "{} go through the {} port, which reaches {}", subject, is_external ? "external" : "SRAM",
       reached.empty() ? "nothing" : "only " + join(reached, " and "));
}

}  // namespace ptekit
