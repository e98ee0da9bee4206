#include "sim/probe/semihosting.h"

namespace ptekit {

uint32_t SemihostingServer::answer(uint32_t operation, uint32_t block) {
  constexpr uint32_t kAnyFile = 3;  // the runner reads only the job, and writes only the results
  constexpr uint32_t kMostWritten = 1U << 30;
  const std::vector<uint32_t> words = elements_of<uint32_t>(remote_.read(block, 12));
  if (operation == runner::kCommandLine) {
    if (has_started_) {
      fail(ExitCode::Faulted,
           "the chip was reset during the run; check its power, and have the board's set-up stop "
           "any watchdog");
    }
    has_started_ = true;
    remote_.write(words[0], bytes_of(std::string_view(runner::kJobCommand, sizeof runner::kJobCommand)));
  } else if (operation == runner::kOpen) {
    return kAnyFile;
  } else if (operation == runner::kRead && words[2] <= job_.size() - job_taken_) {
    remote_.write(words[1], ByteSpan(job_).subspan(job_taken_, words[2]));
    job_taken_ += words[2];
  } else if (operation == runner::kWrite && words[2] <= kMostWritten) {
    append(results_, remote_.read(words[1], words[2]));
  } else if (operation == runner::kExitWithCode) {
    has_exited_ = true;
  } else {
    fail(ExitCode::Faulted, "the firmware made the request {:#x} out of turn; check that its RAM is as --board says",
         operation);
  }
  return 0;
}

}  // namespace ptekit
