#include <unistd.h>

#include <cstdio>

#include "base/text.h"
#include "report/evaluate/views.h"

namespace ptekit {

std::function<void(size_t, size_t)> evaluation_progress() {
  using Clock = std::chrono::steady_clock;
  const bool redraws = isatty(STDERR_FILENO) != 0;
  return [redraws, start = Clock::time_point(), shown = Clock::time_point()](size_t done, size_t total) mutable {
    const Clock::time_point now = Clock::now();
    if (done == 0) start = now;
    if (done == total && redraws) fmt::print(stderr, "\r\x1b[K");
    if (done == total || (done > 0 && now - shown < Seconds(redraws ? 0.1 : 5))) return;
    shown = now;
    std::string line = fmt::format("evaluate: {} of {} samples", with_commas(done), with_commas(total));
    if (done > 0) {
      const Seconds left = (now - start) * static_cast<double>(total - done) / static_cast<double>(done);
      line += fmt::format(", about {:.0f} s left", left.count());
    }
    fmt::print(stderr, "{}", redraws ? "\r\x1b[K" + line : line + "\n");
  };
}

}  // namespace ptekit
