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

double median_milliseconds(std::vector<std::string> arguments) {
  constexpr size_t kRuns = 5;
  arguments.insert(arguments.begin(), ptekit_program());
  std::vector<double> times;
  while (times.size() < kRuns) {
    const auto start = std::chrono::steady_clock::now();
    const ProcessResult result = run_process(arguments);
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    if (!result.succeeded()) fail(ExitCode::ToolFailed, "{}", result.errors);
  }
  std::ranges::sort(times);
  return times[kRuns / 2];
}

// Comes first, since the system tells only the peak memory of all children so far.
void time_large_file(const Path& file) {
  constexpr int32_t kConstants = 2048;
  constexpr int32_t kConstantBytes = 1 << 20;
  const Bytes start = testing::start_of_large_pte(kConstants, kConstantBytes);
  write_file(file, start);
  std::filesystem::resize_file(file, start.size() + uint64_t{kConstants} * kConstantBytes);
  const double time = median_milliseconds({"inspect", file});
  rusage children = {};
  getrusage(RUSAGE_CHILDREN, &children);
  fmt::print("inspect, 2 GiB in {} constants: {:.1f} ms, {:.1f} MB resident\n", with_commas(kConstants), time,
             static_cast<double>(children.ru_maxrss) * 1024 / 1e6);
}

void time_models(const std::vector<Path>& folders) {
  std::vector<std::pair<double, std::string>> times;
  for (const Path& folder : folders) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      const Path& path = entry.path();
      const Path extension = path.extension();
      if (extension != ".pte" && extension != ".bpte" && extension != ".ptd") continue;
      times.emplace_back(median_milliseconds({"inspect", path}), path);
    }
  }
  if (times.empty()) bad_input("name a folder that holds models");
  std::ranges::sort(times);
  fmt::print("inspect, {} models: median {:.1f} ms, slowest {:.1f} ms ({})\n", times.size(),
             times[times.size() / 2].first, times.back().first, printable(times.back().second));
}

void time_long_programs(const Path& file) {
  fmt::print("\n{:>10} {:>12} {:>14} {:>12} {:>12}\n", "operators", "inspect", "per operator", "dump", "size");
  for (const int64_t count : {10'000, 30'000, 100'000}) {
    write_file(file, testing::encode_program(testing::long_program(count)));
    const double time = median_milliseconds({"inspect", file});
    fmt::print("{:>10} {:>9.1f} ms {:>11.2f} us {:>9.1f} ms {:>9.1f} ms\n", with_commas(count), time,
               1000 * time / static_cast<double>(count), median_milliseconds({"inspect", "dump", file}),
               median_milliseconds({"size", file}));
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
