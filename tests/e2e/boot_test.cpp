// The way from reset, or from a loader, to the runner's verdict.
#include <fmt/core.h>

#include "e2e/drive.h"

namespace ptekit::testing {
namespace {

std::vector<uint32_t> words_of_file(const Json& path) {
  return elements_of<uint32_t>(read_file(path.get<std::string>()).bytes);
}

Json built_for(const std::string& board, const Words& options = {}) {
  return report_of(Words{"build", small_bundle(), "--board", board} + options + in_shared_root());
}

// It leaves all that it can, and starts the runner from its thread or from a handler.
constexpr const char* kUntidyLoader = R"(
  .syntax unified
  .thumb
  .word 0x30080000, start + 1
  .fill 9, 4, 0
  .word leave + 1
start:
  cpsid i
  ldr r0, =0x3007f000
  msr msplim, r0
  msr psplim, r0
  ldr r0, =0x3007f800
  msr psp, r0
  ldr r0, =0xe000e000
  movs r1, #100
  str r1, [r0, #0x14]   @ SysTick
  movs r1, #7
  str r1, [r0, #0x10]
  ldr r1, =0x18
  str r1, [r0, #0xd14]  @ trap unaligned access and division by zero
#ifdef FROM_HANDLER
  movs r1, #0x80
  strb r1, [r0, #0xd23] @ SysTick does not interrupt the handler
  cpsie i
  svc 0
#endif
leave:
  cpsid if
  ldr r0, =0xe000e000
  ldr r1, =0xffffffff
  str r1, [r0, #0x104]  @ interrupts that are enabled and pending
  str r1, [r0, #0x204]
  ldr r1, =0x14000000
  str r1, [r0, #0xd04]  @ PendSV and SysTick
  movs r1, #0x20
  msr basepri, r1
  movs r1, #2
  msr control, r1
  ldr r0, =START
  bx r0
)";

TEST(Boot, TheRunnerStartsFromWhateverALoaderLeaves) {
  const TemporaryFolder folder;
  write_file(folder.path() / "loader.S", bytes_of(kUntidyLoader));
  write_file(folder.path() / "board.toml", bytes_of(R"(core = "cortex-m55"
memory.flash = { address = 0x10010000, size = "256K" }
memory.ram = { address = 0x30000000, size = "256K" })"));
  for (const char* target : {"cortex-m0plus", "cortex-m55"}) {
    const Json built = built_for(folder.path() / "board.toml", {"--target", target});
    for (const char* place : {"-DFROM_THREAD", "-DFROM_HANDLER"}) {
      const ProcessOptions options{.folder = folder.path(), .timeout = std::chrono::seconds(60)};
      ASSERT_TRUE(run_process({"arm-none-eabi-gcc", "-mcpu=cortex-m33", "-nostdlib", "-Wl,-Ttext=0x10000000,-e,0",
                               place, fmt::format("-DSTART={}", words_of_file(built["bin"])[1]), "loader.S"},
                              options)
                      .succeeded());
      const ProcessResult run =
          run_process({"qemu-system-arm", "-M", "mps3-an547", "-nodefaults", "-display", "none", "-semihosting",
                       "-kernel", "a.out", "-device", "loader,file=" + built["hex"].get<std::string>()},
                      options);
      EXPECT_TRUE(run.succeeded()) << target << place << run.output << run.errors;
      EXPECT_THAT(run.output, HasSubstr("index[2] Test_result: PASS"));
    }
  }
}

TEST(Boot, TheRunnerAsksToExitOnce) {
  const Path elf = built_for("netduinoplus2")["elf"].get<std::string>();
  const ProcessResult run =
      run_process({"gdb-multiarch", "-nx", "-batch", elf, "-ex",
                   "target remote | exec qemu-system-arm -M netduinoplus2 -nodefaults -display none -S -gdb stdio "
                   "-semihosting-config "
                   "target=native,chardev=none -chardev null,id=none -kernel " +
                       elf.filename().string(),
                   "-ex", "break *ptekit_request_trap if $r0 == 0x20", "-ex", "break *ptekit_sleep", "-ex", "continue",
                   "-ex", "set $pc += 4", "-ex", "continue", "-ex", "kill"},
                  {.folder = elf.parent_path(), .timeout = std::chrono::seconds(120)});
  EXPECT_THAT(run.output + run.errors, ::testing::ContainsRegex("Breakpoint 2, .*ptekit_sleep"));
}

TEST(Boot, TheRp2040sUf2HoldsTheBinWithASealedSecondStage) {
  const Json built = built_for("rp2040");
  const std::string bin = read_text(built["bin"].get<std::string>());
  const std::vector<uint32_t> words = words_of_file(built["bin"]);

  // The ROM's CRC is that of zlib with the bits of each byte and of the result reversed, and the result inverted.
  uint32_t reflected = UINT32_MAX;
  for (size_t bit = 0; bit < 252 * 8; ++bit) {
    reflected = reflected >> 1 ^ (((reflected ^ bin[bit / 8] >> (7 - bit % 8)) & 1) != 0 ? 0xedb88320 : 0);
  }
  for (int bit = 0; bit < 32; ++bit) EXPECT_EQ(words[63] >> bit & 1, reflected >> (31 - bit) & 1);
  EXPECT_EQ(words[64] >> 24, 0x20) << "the vector table follows";

  const std::vector<uint32_t> uf2 = words_of_file(built["uf2"]);
  const uint32_t count = (bin.size() + 255) / 256;
  ASSERT_EQ(uf2.size(), 128 * count);
  std::string flash;
  for (uint32_t k = 0; k < count; ++k) {
    const std::span<const uint32_t> block(&uf2[128 * k], 128);
    EXPECT_THAT(
        std::vector(block.begin(), block.begin() + 8),
        ::testing::ElementsAre(0x0a324655, 0x9e5d5157, 0x2000, 0x10000000 + 256 * k, 256, k, count, 0xe48bff56));
    EXPECT_EQ(block.back(), 0x0ab16f30);
    flash += text_of(bytes_of(uf2).subspan(512 * k + 32, 256));
  }
  EXPECT_TRUE(flash.starts_with(bin));
}

TEST(Boot, TheRp2350sImageDefFollowsItsVectorTable) {
  const Json built = built_for("rp2350");
  const std::vector<uint32_t> words = words_of_file(built["bin"]);
  EXPECT_EQ(words[0] >> 24, 0x20);
  EXPECT_THAT(std::vector(words.begin() + 16, words.begin() + 21),
              ::testing::ElementsAre(0xffffded3, 0x10210142, 0x000001ff, 0, 0xab123579));
  EXPECT_EQ(words_of_file(built["uf2"])[7], 0xe48bff59);
}

TEST(Boot, TheImxRtsHeadersLeadToTheRunner) {
  for (const char* toolchain : {"gcc", "clang"}) {
    const Json built = built_for("imxrt1062", {"--target", "cortex-m4", "--toolchain", toolchain});
    const std::vector<uint32_t> words = words_of_file(built["bin"]);
    const auto at = [&](uint32_t address) { return words.at((address - 0x60000000) / 4); };
    EXPECT_EQ(at(0x60000000), 0x42464346);
    EXPECT_EQ(at(0x60000050), 8 << 20);
    EXPECT_EQ(at(0x60001000), 0x412000d1);
    EXPECT_EQ(at(0x60001004), at(0x60002004)) << "the entry";
    EXPECT_EQ(at(0x60001014), 0x60001000) << "its own address";
    EXPECT_EQ(at(at(0x60001010)), 0x60000000) << "the boot data";
    EXPECT_TRUE(built["uf2"].is_null());
  }
}

}  // namespace
}  // namespace ptekit::testing
