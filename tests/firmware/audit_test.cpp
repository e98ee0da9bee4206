#include "firmware/audit.h"

#include "base/text.h"
#include "firmware/assemble.h"
#include "firmware/thumb.h"
#include "support/errors.h"

namespace ptekit {
namespace {

// Each row has the targets that run its instructions, out of all that the rows name.
const std::vector<std::pair<std::string, std::string>> kInstructionsByCore = {
    {"m0 m23 m3 m4+nofp m4 m7 m33 m55+nomve m55+nofp m55", "muls r0, r1; rev r0, r1; bl .; mrs r0, psp; dsb; nop"},
    {"m23 m3 m4+nofp m4 m7 m33 m55+nomve m55+nofp m55",
     "cbz r0, .+4; movw r0, #1; udiv r0, r1, r2; b.w .; ldrex r0, [r1]"},
    {"m23 m33 m55+nomve m55+nofp m55", "lda r0, [r1]; tt r0, r1; mrs r0, psplim"},
    {"m3 m4+nofp m4 m7 m33 m55+nomve m55+nofp m55",
     "mla r0, r1, r2, r3; smlal r0, r1, r2, r3; ssat r0, #8, r1; clz r0, r1; ldrd r0, r1, [r2]; sxtb.w r0, r1, ror #8; "
     "beq.w .; tbb [r0, r1]; orrs.w r0, r1, r2; mrs r0, basepri"},
    {"m4+nofp m4 m7 m33 m55+nomve m55+nofp m55",
     "smlad r0, r1, r2, r3; sxtb16 r0, r1; sxtab r0, r1, r2; pkhbt r0, r1, r2; qadd r0, r1, r2; ssat16 r0, #8, r1; "
     "smmulr r0, r1, r2; smlabb r0, r1, r2, r3; sel r0, r1, r2; sadd8 r0, r1, r2; umaal r0, r1, r2, r3"},
    {"m4 m7 m33 m55+nomve m55+nofp m55", "vldr s0, [r0]; vpush {d8}; vmov r0, s0; vmov.f32 s0, s1; vmov r0, r1, d0"},
    {"m4 m7 m33 m55+nomve m55", "vadd.f32 s0, s1, s2; vfma.f32 s0, s1, s2; vcvt.s32.f32 s0, s0; vsqrt.f32 s0, s0"},
    {"m7 m33 m55+nomve m55", "vmaxnm.f32 s0, s1, s2; vcvta.s32.f32 s0, s0; vrintz.f32 s0, s0; vselgt.f32 s0, s1, s2"},
    {"m7 m55+nomve m55", "vadd.f64 d0, d1, d2; vcvt.f64.f32 d0, s0; vcvt.f32.f64 s0, d0"},
    {"m55+nomve m55+nofp m55", "dls lr, r0; le lr, .; csel r0, r1, r2, eq"},
    {"m55+nofp m55",
     "vldrb.8 q0, [r0]; vmlava.s8 r0, q0, q1; vadd.i32 q0, q1, q2; vdup.32 q0, r0; vctp.8 r0; dlstp.8 lr, r0; "
     "letp lr, .; vqrdmulh.s32 q0, q1, q2; vpsel q0, q1, q2; vshl.s32 q0, r0; asrl r0, r1, #3; vmsr p0, r0; vpnot"},
    {"m55",
     "vadd.f32 q0, q1, q2; vfma.f32 q0, q1, r0; vmul.f32 q0, q1, r0; vcvta.s32.f32 q0, q1; vmaxnm.f32 q0, q1, q2; "
     "vcmp.f32 gt, q0, q1; vneg.f32 q0, q1; vmaxnmv.f32 r0, q0"},
};

TEST(Audit, KnowsWhichCoresHaveAnInstruction) {
  for (const auto& [cores, text] : kInstructionsByCore) {
    const std::vector<std::string> lines = split(text, ';');
    const std::vector<ThumbInstruction> instructions = thumb_instructions(testing::assemble(text));
    ASSERT_GE(instructions.size(), lines.size());
    for (size_t i = 0; i < lines.size(); ++i) {
      std::vector<std::string> accepting;
      for (const std::string& core : split(kInstructionsByCore[0].first, ' ')) {
        const unsigned available = instruction_groups(parse_target("cortex-" + core));
        if ((groups_needed(instructions[i]) & ~available) == 0) accepting.push_back(core);
      }
      EXPECT_EQ(join(accepting, " "), cores) << lines[i];
    }
  }
}

TEST(Audit, TellsDataFromCode) {
  const ElfFile elf = testing::assemble("function f; bx lr; .word 0x0f02fb21; function g; bx lr");
  EXPECT_GE(audit_instructions(elf, parse_target("cortex-m0")), 2U);
}

TEST(Audit, NamesTheFunction) {
  const ElfFile elf = testing::assemble("function dot; smlad r0, r1, r2, r3; bx lr; .size dot, . - dot");
  EXPECT_TRUE(testing::fails_with(ExitCode::ToolFailed, "DSP instruction fb21 3002 in dot",
                                  [&] { audit_instructions(elf, parse_target("cortex-m3")); }));
}

}  // namespace
}  // namespace ptekit
