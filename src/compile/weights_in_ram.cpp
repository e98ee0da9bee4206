#include "compile/weights_in_ram.h"

#include <algorithm>
#include <map>

namespace ptekit {

void move_weights_to_ram(Schedule& schedule, int64_t free_bytes) {
  constexpr int64_t kPadding = 32;  // for what a kernel reads past a table, and its alignment
  std::multimap<double, Buffer*, std::greater<>> by_saving;
  for (const ScheduledEntry& entry : schedule.entries) {
    for (const Step& step : entry.steps) {
      if (step.flash_waits == 0 || step.next) continue;  // the bands of a cascade share their tables only in the image
      Buffer* weights = nullptr;
      for (const Reference& reference : step.references) {
        Buffer& buffer = schedule.buffers[reference.buffer];
        if (buffer.kind == BufferKind::Constant && (weights == nullptr || buffer.bytes > weights->bytes))
          weights = &buffer;
      }
      if (weights != nullptr && weights->is_untyped)
        by_saving.emplace(step.flash_waits / static_cast<double>(weights->bytes), weights);
    }
  }
  for (const auto& [saving, weights] : by_saving) {
    if (weights->kind != BufferKind::Constant || weights->bytes + kPadding > free_bytes) continue;
    weights->kind = BufferKind::State;
    free_bytes -= weights->bytes + kPadding;
  }
}

}  // namespace ptekit
