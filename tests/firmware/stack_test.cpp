#include "firmware/stack.h"

#include "firmware/assemble.h"
#include "support/errors.h"

namespace ptekit {
namespace {

uint32_t bound_of(const std::string& body) { return stack_bound(testing::assemble("function root;" + body), {"root"}); }

TEST(StackBound, CountsEachWayToLowerTheStackPointer) {
  EXPECT_EQ(bound_of("push {r4-r6, lr}; sub sp, #24; add sp, #24; pop {r4-r6, pc}"), 40U);
  EXPECT_EQ(bound_of("push {r4-r11}; vpush {d8-d15}; vpush {s0-s1}"), 32U + 64 + 8);
  EXPECT_EQ(bound_of("str lr, [sp, #-8]!; strd r0, r1, [sp, #-16]!; vstrw.32 q0, [sp, #-32]!"), 56U);
  EXPECT_EQ(bound_of("sub.w sp, sp, #4096; subw sp, sp, #1000; add.w sp, sp, #4096"), 5096U);
  EXPECT_EQ(bound_of("ldr r4, 1f; add sp, r4; movs r3, #150; lsls r3, #3; add sp, r3; bx lr; .align 2; 1: .word -1200"),
            1200U);
  EXPECT_EQ(bound_of("movs r3, #129; lsls r3, #3; negs r3, r3; add sp, r3"), 1032U);
  EXPECT_EQ(bound_of("movw r12, #9000; sub sp, sp, r12"), 9000U);
}

TEST(StackBound, TakesTheDeepestChainOfCalls) {
  EXPECT_EQ(bound_of(R"(push {r4, lr}; bl shallow; bl tail; pop {r4, pc}
                        function shallow; sub sp, #16; add sp, #16; bx lr
                        function tail; beq.w deep; b shallow
                        function deep; sub sp, #64; add sp, #64; bx lr
                        function unused; sub sp, #400)"),
            72U);
}

TEST(StackBound, IgnoresTheLinkersFiller) { EXPECT_EQ(bound_of("push {r4, lr}; pop {r4, pc}; .inst.n 0xd4d4"), 8U); }

TEST(StackBound, FollowsTheCallThroughTheKernelTable) {
  EXPECT_EQ(bound_of(R"(b ptekit_step
                        function ptekit_step; push {r4, lr}; blx r3; pop {r4, pc}; .size ptekit_step, . - ptekit_step
                        function ptekit_kernel_a; sub sp, #16
                        function ptekit_kernel_b; sub sp, #80)"),
            88U);
}

TEST(StackBound, RefusesWhatItCannotBound) {
  const auto refuses = [](const std::string& body, std::string_view words) {
    return testing::fails_with(ExitCode::ToolFailed, words, [&] { bound_of(body); });
  };
  EXPECT_TRUE(refuses("push {lr}; bl root", "recursive"));
  EXPECT_TRUE(refuses("push {lr}; bl other; function other; bl root", "recursive"));
  EXPECT_TRUE(refuses("blx r0", "indirect call"));
  EXPECT_TRUE(refuses("sub sp, sp, r0", "not a constant"));
}

}  // namespace
}  // namespace ptekit
