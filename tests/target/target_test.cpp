#include "target/target.h"

#include "support/errors.h"

namespace ptekit {
namespace {

using testing::fails_with;

TEST(Target, FeaturesFollowTheCoreAndItsSuffixes) {
  EXPECT_EQ(parse_target("host").features(), Features{});
  EXPECT_EQ(parse_target("cortex-m23").features(), (Features{.thumb1 = true}));
  EXPECT_EQ(parse_target("cortex-m3").features(), (Features{.thumb2 = true}));
  EXPECT_EQ(parse_target("cortex-m33+nodsp").features(), (Features{.thumb2 = true, .fpu = true}));
  EXPECT_EQ(parse_target("cortex-m55+nofp").features(), (Features{.thumb2 = true, .dsp = true, .mve = true}));
  EXPECT_EQ(parse_target("cortex-m85+nomve.fp").features(),
            (Features{.thumb2 = true, .dsp = true, .fpu = true, .mve = true}));
  EXPECT_EQ(parse_target("cortex-m52+nodsp").features(), (Features{.thumb2 = true, .fpu = true}));
}

TEST(Target, TheSoftAbiUsesNeitherFpuNorHelium) {
  EXPECT_EQ(parse_target("cortex-m55", "soft").features(), (Features{.thumb2 = true, .dsp = true}));
  EXPECT_EQ(parse_target("cortex-m55", "softfp").features(), parse_target("cortex-m55").features());
  EXPECT_EQ(parse_target("cortex-m4+nofp").float_abi, FloatAbi::Soft);
}

TEST(Target, OneNameForEachChoiceOfParts) {
  EXPECT_EQ(parse_target("cortex-m55+int8").name(), "cortex-m55");
  EXPECT_EQ(parse_target("cortex-m0+nofp+nodsp").name(), "cortex-m0");
  EXPECT_EQ(parse_target("cortex-m55+nofp+nomve.fp").name(), "cortex-m55+nofp");
  EXPECT_EQ(parse_target("cortex-m55+nofp+nomve").name(), "cortex-m55+nomve+nofp");
  for (const Core& core : all_cores()) {
    for (const char* suffix : {"", "+nofp", "+nomve", "+nomve.fp", "+nomve+nofp"}) {
      const Target target = parse_target(std::string(core.name) + suffix);
      EXPECT_EQ(instruction_groups(parse_target(target.name())), instruction_groups(target)) << target.name();
    }
  }
}

TEST(Target, RefusesWhatDoesNotExist) {
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "cortex-m0plus", [] { parse_target("cortex-m5"); }));
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "cortex-m0plus", [] { parse_target("cortex-m0+"); }));
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "+nomve", [] { parse_target("cortex-m55+nohelium"); }));
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "has none", [] { parse_target("cortex-m3", "hard"); }));
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "cortex-m3", [] { parse_target("cortex-m4+nodsp"); }));
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "ethos-u55-128", [] { parse_target("ethos-u55-512"); }));
  EXPECT_TRUE(fails_with(ExitCode::Unsupported, "not supported", [] { parse_target("vgf"); }));
}

TEST(Target, AnNpuBringsItsUsualCoreOrJoinsAnother) {
  EXPECT_EQ(parse_target("ethos-u65-512").core.name, "cortex-m55");
  EXPECT_EQ(parse_target("ethos-u85-128").core.name, "cortex-m85");
  EXPECT_EQ(parse_target("cortex-m55+ethos-u55-32").name(), "ethos-u55-32");
  for (const char* name : {"ethos-u55-64+nomve", "cortex-m33+nodsp+ethos-u55-64"}) {
    EXPECT_EQ(parse_target(name).name(), name);
    EXPECT_EQ(parse_target(name).npu, "ethos-u55-64");
  }
}

}  // namespace
}  // namespace ptekit
