#include "sim/run.h"

#include "base/text.h"

namespace ptekit {

std::string describe_step(const CompiledEntry& entry, int32_t step) {
  if (step < 0 || static_cast<size_t>(step) >= entry.steps.size()) return "no step";
  return fmt::format("step {} ({}, kernel {})", step, printable(entry.steps[step].op), entry.steps[step].kernel);
}

void fail_in_step(const CompiledEntry& entry, int32_t step, ptekit_status status) {
  fail(ExitCode::Faulted, "the model stopped in {}: {}; check the values of its inputs", describe_step(entry, step),
       ptekit_status_text(status));
}

void fail_on_guard(runner::Guard guard) {
  const char* what = guard == runner::kStackGuard   ? "its stack"
                     : guard == runner::kArenaGuard ? "the arena"
                                                    : "the state";
  fail(ExitCode::Faulted, "the model wrote outside {}; this is a fault in ptekit, so please report it", what);
}

void fail_on_timeout(Seconds timeout) {
  fail(ExitCode::Faulted, "the run timed out after {:g} s; if the model is only slow, raise --timeout",
       timeout.count());
}

}  // namespace ptekit
