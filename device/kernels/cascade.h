// The loop of a cascade, which runs several layers a band of rows at a time.
//
// Time is counted in ticks. On each, the gates are tried in order. One that is due either moves the rows that a line
// buffer keeps to its start, or sets the cursors and leads to the steps of a band, whose last leads back here.
#pragma once

#include "kernels/bytes.h"

namespace ptekit::device {

struct Gate {
  static constexpr uint32_t kTickBits = 15;

  struct Cursor {
    Address start;
    int32_t step;  // in bytes, for each turn
  };

  uint16_t first;  // it is due on this tick, and after each period within its span
  uint16_t span;
  uint16_t period;
  uint16_t inverse;  // 2^kTickBits / period, rounded up; not every core divides
  int32_t action;    // the distance to a band's steps, or minus the bytes to move from the second cursor to the first
  Cursor cursors[kCursors];
};

struct CascadeProgress {
  uint32_t tick;
  int32_t next_gate;  // in bytes
};

// The gates follow. Without any, the step only clears the progress.
struct CascadeParams {
  Address progress;
  uint32_t ticks;
  uint32_t gates;
};

PTEKIT_INLINE void move_down(uint8_t* to, const uint8_t* from, uint32_t bytes) {
  using Word __attribute__((may_alias)) = uint32_t;
  const uint8_t* const end = from + bytes;
  if ((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from)) % 4 == 0) {
    for (const uint8_t* const last = end - bytes % 16; from != last; to += 16, from += 16) {
      const auto* source = reinterpret_cast<const Word*>(from);
      auto* target = reinterpret_cast<Word*>(to);
      const Word words[] = {source[0], source[1], source[2], source[3]};
      target[0] = words[0];
      target[1] = words[1];
      target[2] = words[2];
      target[3] = words[3];
      keep_opaque(to);
    }
  }
  for (; from != end; keep_opaque(to)) *to++ = *from++;
}

inline ptekit_status cascade(const CascadeParams& params, Memory memory) {
  CascadeProgress& progress = *memory.at<CascadeProgress>(params.progress);
  if (params.gates == 0) {
    progress.tick = 0;
    progress.next_gate = 0;
    return PTEKIT_OK;
  }
  const auto* const gates = reinterpret_cast<const Gate*>(&params + 1);
  const Gate* const end = gates + params.gates;
  const Gate* gate = bytes_after(gates, progress.next_gate);
  for (uint32_t tick = progress.tick; tick != params.ticks; ++tick, gate = gates) {
    for (; gate != end; ++gate) {
      const uint32_t since = tick - gate->first;
      if (since > gate->span) continue;
      const uint32_t turn = since * gate->inverse >> Gate::kTickBits;
      if (turn * gate->period != since) continue;
      if (gate->action < 0) {
        move_down(memory.at<uint8_t>(gate->cursors[0].start), memory.at<uint8_t>(gate->cursors[1].start),
                  -gate->action);
        continue;
      }
      for (uint32_t i = 0; i < kCursors; ++i) {
        const int32_t moved = static_cast<int32_t>(turn) * gate->cursors[i].step;
        memory.set_cursor(i, memory.at<uint8_t>(gate->cursors[i].start) + moved);
      }
      progress.tick = tick;
      progress.next_gate =
          static_cast<int32_t>(reinterpret_cast<uintptr_t>(gate + 1) - reinterpret_cast<uintptr_t>(gates));
      return go_forward(gate->action);
    }
  }
  return PTEKIT_OK;
}

}  // namespace ptekit::device
