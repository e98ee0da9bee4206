// A kernel that does what no kernel may, to show that a run notices.
#pragma once

#include "runtime/kernel.h"

namespace ptekit::device {

enum class Misdeed : uint32_t { Spin, WriteArena, ReadWord, ReadNowhere, WriteBelowStack, Hang, Fail };

struct MisdeedParams {
  Misdeed misdeed;
  int32_t amount;
};

inline ptekit_status misbehave(const MisdeedParams& params, Memory memory) {
  auto* arena = memory.at<volatile uint8_t>(Address::in(PTEKIT_ARENA, 0));
  if (params.misdeed == Misdeed::WriteArena) arena[params.amount] = 0;
#if defined(__thumb__)
  uint32_t count = params.amount;
  if (params.misdeed == Misdeed::Spin) asm volatile(".syntax unified\n1: subs %0, #1\n bne 1b" : "+l"(count)::"cc");
  if (params.misdeed == Misdeed::ReadWord) asm volatile("ldr %0, [%1]" : "=l"(count) : "l"(arena + params.amount));
  if (params.misdeed == Misdeed::ReadNowhere) asm volatile("ldr %0, [%1]" : "=l"(count) : "l"(0x0f000000));
  if (params.misdeed == Misdeed::WriteBelowStack) {
    asm volatile(".syntax unified\n mov %0, sp\n subs %0, #64\n str %0, [%0]" : "=l"(count)::"cc", "memory");
  }
  while (params.misdeed == Misdeed::Hang) asm volatile("");
#endif
  return params.misdeed == Misdeed::Fail ? PTEKIT_INDEX_OUT_OF_RANGE : PTEKIT_OK;
}

#if defined(__thumb__)
// Assembled as data would be, so that it gets past the assembler of any core.
inline ptekit_status use_helium(const MisdeedParams&, Memory) {
  asm volatile(".inst.w 0xef220844");  // vadd.i32 q0, q1, q2
  return PTEKIT_OK;
}
#endif

}  // namespace ptekit::device
