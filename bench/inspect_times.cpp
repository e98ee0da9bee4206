// Times `ptekit inspect` as a whole process: on a 2 GiB file, on the models under the given folders, and on programs of
// growing length. Each time is the median of several runs, with the file in the page cache.
//
//   inspect_times FOLDER...
#include <sys/resource.h>

#include <algorithm>

#include "base/error.h"
#include "base/install.h"
#include "base/process.h"
#include "base/text.h"
#include "support/odd_files.h"
#include "support/pte_writer.h"
#include "support/sample_programs.h"

namespace ptekit {
namespace {

// In milliseconds. On a busy machine, only the processor time says anything about the program.
struct Timing {
  double elapsed = 0;
  double processor = 0;

  std::string text() const { return fmt::format("{:.1f} ms ({:.1f} of CPU)", elapsed, processor); }
};

rusage usage_of_children() {
  rusage usage = {};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage;
}

Timing clocks_now() {
  const auto milliseconds = [](timeval time) { return 1e3 * time.tv_sec + 1e-3 * time.tv_usec; };
  const rusage usage = usage_of_children();
  return {std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count(),
          milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime)};
}

Timing time_ptekit(std::vector<std::string> arguments) {
  constexpr size_t kRuns = 5;
  arguments.insert(arguments.begin(), ptekit_program());
  std::vector<Timing> times;
  while (times.size() < kRuns) {
    const Timing start = clocks_now();
    const ProcessResult result = run_process(arguments);
    const Timing end = clocks_now();
    if (!result.succeeded()) fail(ExitCode::ToolFailed, "{}", result.errors);
    times.push_back({end.elapsed - start.elapsed, end.processor - start.processor});
  }
  std::ranges::sort(times, {}, &Timing::elapsed);
  return times[kRuns / 2];
}

// Comes first, since the system tells only the peak memory of all children so far.
void time_large_file(const Path& file) {
  constexpr int32_t kConstants = 2048;
  constexpr int32_t kConstantBytes = 1 << 20;
  const Bytes start = testing::start_of_large_pte(kConstants, kConstantBytes);
  write_file(file, start);
  std::filesystem::resize_file(file, start.size() + uint64_t{kConstants} * kConstantBytes);
  const Timing time = time_ptekit({"inspect", file});
  fmt::print("inspect, 2 GiB in {} constants: {}, {:.1f} MB resident\n", with_commas(kConstants), time.text(),
             static_cast<double>(usage_of_children().ru_maxrss) * 1024 / 1e6);
}

void time_models(const std::vector<Path>& folders) {
  Timing slowest;
  size_t count = 0;
  for (const Path& folder : folders) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      const Path extension = entry.path().extension();
      if (extension != ".pte" && extension != ".bpte" && extension != ".ptd") continue;
      const Timing time = time_ptekit({"inspect", entry.path()});
      slowest = {std::max(slowest.elapsed, time.elapsed), std::max(slowest.processor, time.processor)};
      ++count;
    }
  }
  if (count == 0) bad_input("name a folder that holds models");
  fmt::print("inspect, the slowest of {} models: {}\n", count, slowest.text());
}

void time_long_programs(const Path& file) {
  for (const int64_t count : {10'000, 30'000, 100'000}) {
    write_file(file, testing::encode_program(testing::long_program(count)));
    const Timing time = time_ptekit({"inspect", file});
    fmt::print("inspect, {} operators: {}, {:.2f} us of CPU each\n", with_commas(count), time.text(),
               1000 * time.processor / static_cast<double>(count));
  }
}

}  // namespace
}  // namespace ptekit

int main(int argc, char** argv) try {
  const ptekit::TemporaryFolder folder;
  ptekit::time_large_file(folder.path() / "large.pte");
  ptekit::time_models({argv + 1, argv + argc});
  ptekit::time_long_programs(folder.path() / "long.pte");
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
