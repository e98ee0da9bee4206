// The driver against registers that the test moves by hand. Offsets and bits are written out, as Arm documents them.
#include <gmock/gmock.h>

#include <map>
#include <utility>

#include "compile/compile.h"
#include "ethosu/processor.h"
#include "ptekit_npu.h"
#include "support/npu_programs.h"

namespace ptekit::testing {
namespace {

using ::testing::ElementsAre;

class NpuDriver : public ::testing::Test, public device::ethosu::RegisterAccess {
 public:
  static constexpr uint32_t kStatus = 0x04;
  static constexpr uint32_t kFinished = 0x22;

  uint32_t read(uint32_t offset) override {
    if (is_waking()) return offset == kStatus ? 8 : 0;
    return is_absent ? UINT32_MAX : registers[offset];
  }

  void write(uint32_t offset, uint32_t value) override {
    if (is_waking()) return;
    registers[offset] = value;
    if (offset == 0x0c) {
      ++resets;
      registers[kStatus] = stays_in_reset ? 8 : 0;
      registers[0x24] = value | forced_protection;
    }
    if (offset == 0x08 && (value & 2) != 0) registers[kStatus] &= ~2U;
    if (offset == 0x08 && (value & 1) != 0) {
      registers[kStatus] = 1;
      events.emplace_back("start");
    }
  }

  void SetUp() override {
    config.registers = reinterpret_cast<uintptr_t>(static_cast<RegisterAccess*>(this));
    config.sram_start = 0x31000000;
    config.sram_size = 2 << 20;
    config.context = this;
    ASSERT_EQ(become(0x1807, 0x10060000), PTEKIT_OK);
  }

  ptekit_status become(uint32_t config_word, uint32_t id_word) {
    registers = {{0x28, job.config_word = config_word}, {0x00, job.id_word = id_word}};
    return ptekit_npu_init(&npu, &config);
  }

  bool is_waking() { return std::exchange(waking_accesses, std::max(waking_accesses - 1, 0)) > 0; }

  void stop_with(uint32_t status) {
    registers[kStatus] = status;
    ptekit_npu_interrupt(&npu);
  }

  static NpuDriver& of(void* context) { return *static_cast<NpuDriver*>(context); }
  static ptekit_memory at(uintptr_t address, size_t size) { return {reinterpret_cast<void*>(address), size}; }

  std::map<uint32_t, uint32_t> registers;
  std::vector<std::string> events;
  int resets = 0;
  uint32_t clock = UINT32_MAX - 3;
  bool stays_in_reset = false;
  bool is_absent = false;
  int waking_accesses = 0;
  uint32_t forced_protection = 0;
  ptekit_npu_config config{};
  ptekit_npu npu{};
  ptekit_npu_job job{.commands = at(0x70000100, 64), .regions = {at(0x70000200, 16), at(0x31000000, 96), at(0, 0)}};
};

TEST_F(NpuDriver, SetsUpAU55) {
  ASSERT_EQ(ptekit_npu_start(&npu, &job), PTEKIT_OK);
  EXPECT_EQ(registers[0x0c], 1);  // secure and privileged
  EXPECT_THAT((std::array{registers[0x10], registers[0x20], registers[0x1c]}), ElementsAre(0x70000100, 64, 2));
  EXPECT_THAT((std::array{registers[0x80], registers[0x88], registers[0x3c] & 15}),
              ElementsAre(0x70000200, 0x31000000, 3));
  EXPECT_THAT((std::array{registers[0x40], registers[0x4c]}), ElementsAre(0x0f1f0000, 0x0f1f0000));
  EXPECT_EQ(ptekit_npu_poll(&npu), PTEKIT_NPU_BUSY);
  EXPECT_EQ(ptekit_npu_start(&npu, &job), PTEKIT_NPU_BUSY);
  stop_with(kFinished);
  EXPECT_EQ(registers[kStatus] & 2, 0);
  EXPECT_EQ(ptekit_npu_poll(&npu), PTEKIT_OK);
  EXPECT_EQ(registers[0x08], 0xc);  // it may power off
}

TEST_F(NpuDriver, SetsUpAU85WithRemappedAddresses) {
  config.remap = [](void*, const void*, ptekit_npu_place* place) { place->address += uint64_t{place->port} << 36; };
  config.axi_limits[PTEKIT_NPU_SRAM_PORT] = 0x303;
  ASSERT_EQ(become(0x20000118, 0x20007000), PTEKIT_OK);
  job.regions[PTEKIT_JOB_SCRATCH] = at(0x71000000, 96);
  job.regions[PTEKIT_JOB_FAST_SCRATCH] = at(0x31000000, 32);
  ASSERT_EQ(ptekit_npu_start(&npu, &job), PTEKIT_OK);
  EXPECT_THAT((std::array{registers[0x14], registers[0x8c], registers[0x94]}), ElementsAre(16, 16, 0));
  EXPECT_EQ(registers[0x3c], 0b01'10'11);
  EXPECT_THAT((std::array{registers[0x40], registers[0x44], registers[0x48], registers[0x4c]}),
              ElementsAre(0, 0, 4, 4));
  EXPECT_THAT((std::array{registers[0x50], registers[0x54]}), ElementsAre(0x303, 0x21f3f));
}

TEST_F(NpuDriver, RefusesJobsThatTheNpuCannotRun) {
  const auto started = [&](const auto& change) {
    ptekit_npu_job other = job;
    change(other);
    return ptekit_npu_start(&npu, &other);
  };
  EXPECT_EQ(started([](auto& other) { other.config_word = 0x3008; }), PTEKIT_OTHER_NPU);
  EXPECT_EQ(started([](auto& other) { other.config_word |= 1 << 28; }), PTEKIT_OTHER_NPU);
  EXPECT_EQ(started([](auto& other) { other.id_word = 0x10160000; }), PTEKIT_OTHER_NPU);
  EXPECT_EQ(started([](auto& other) { other.commands = at(0x70000104, 64); }), PTEKIT_MISALIGNED);
  EXPECT_EQ(started([](auto& other) { other.regions[1] = at(0x31000010, 96); }), PTEKIT_MISALIGNED);
  EXPECT_EQ(started([](auto& other) { other.regions[1] = at(0x71000000, 96); }), PTEKIT_NPU_UNREACHABLE);
  EXPECT_EQ(started([](auto& other) { other.regions[0] = at(0xfffffff0, 32); }), PTEKIT_NPU_UNREACHABLE);
  EXPECT_THAT(events, ElementsAre());
}

TEST_F(NpuDriver, NoticesAnAbsentOrStuckNpu) {
  EXPECT_EQ(become(0, 0), PTEKIT_NO_NPU);
  forced_protection = 2;
  EXPECT_EQ(become(0x1807, 0x10060000), PTEKIT_NPU_NOT_RESET);
  config.flags = PTEKIT_NPU_NON_SECURE;
  EXPECT_EQ(become(0x1807, 0x10060000), PTEKIT_OK);
  stays_in_reset = true;
  EXPECT_EQ(ptekit_npu_start(&npu, &job), PTEKIT_NPU_NOT_RESET);
  waking_accesses = INT32_MAX;
  EXPECT_EQ(become(0x1807, 0x10060000), PTEKIT_NPU_NOT_RESET);
  waking_accesses = 0;
  is_absent = true;
  EXPECT_EQ(become(0x1807, 0x10060000), PTEKIT_NO_NPU);
}

TEST_F(NpuDriver, WaitsForAnNpuThatHasJustBeenPowered) {
  for (const int accesses : {1, 2, 3, 50}) {
    waking_accesses = accesses;
    ASSERT_EQ(become(0x1807, 0x10060000), PTEKIT_OK);
    waking_accesses = accesses;
    registers[0x24] = 0;
    ASSERT_EQ(ptekit_npu_start(&npu, &job), PTEKIT_OK);
    EXPECT_EQ(registers[kStatus], 1);
  }
}

TEST_F(NpuDriver, ReportsEachErrorAndRecovers) {
  for (const uint32_t status : {kFinished | 4, kFinished | 0x10, kFinished | 0x80, kFinished | 0x100, 0x02U, 0x07U}) {
    ASSERT_EQ(ptekit_npu_start(&npu, &job), PTEKIT_OK);
    const int resets_before = resets;
    registers[0x18] = 40;
    stop_with(status);
    EXPECT_EQ(ptekit_npu_poll(&npu), PTEKIT_NPU_FAULT);
    EXPECT_EQ(npu.status_register, status & ~2U);
    EXPECT_EQ(npu.command_offset, 40);
    EXPECT_EQ(resets, resets_before + 1);
  }
}

TEST_F(NpuDriver, IgnoresAnInterruptThatEndsNoJob) {
  ASSERT_EQ(ptekit_npu_start(&npu, &job), PTEKIT_OK);
  stop_with(0x01);
  stop_with(0x43);
  EXPECT_EQ(ptekit_npu_poll(&npu), PTEKIT_NPU_BUSY);
}

TEST_F(NpuDriver, WorksWithoutItsInterrupt) {
  config.flags = PTEKIT_NPU_NO_INTERRUPT;
  config.wait = [](void* context) { of(context).registers[kStatus] = kFinished; };
  EXPECT_EQ(ptekit_npu_run(&npu, &job), PTEKIT_OK);
}

TEST_F(NpuDriver, TimesOutOnAClockThatWraps) {
  config.timeout = 10;
  config.now = [](void* context) { return of(context).clock++; };
  EXPECT_EQ(ptekit_npu_run(&npu, &job), PTEKIT_NPU_TIMEOUT);
  EXPECT_EQ(clock, 8);
  EXPECT_EQ(registers[kStatus], 0);
  EXPECT_EQ(ptekit_npu_start(&npu, &job), PTEKIT_OK);
}

TEST_F(NpuDriver, CallsItsHooksInOrder) {
  config.lock = [](void* context) { of(context).events.emplace_back("lock"); };
  config.unlock = [](void* context) { of(context).events.emplace_back("unlock"); };
  config.wake = [](void* context) { of(context).events.emplace_back("wake"); };
  config.wait = [](void* context) { of(context).stop_with(kFinished); };
  config.flush = [](void* context, const void*, size_t size) { of(context).events.push_back(std::to_string(size)); };
  EXPECT_EQ(ptekit_npu_run(&npu, &job), PTEKIT_OK);
  EXPECT_THAT(events, ElementsAre("lock", "64", "16", "96", "start", "wake", "96", "unlock"));
}

TEST_F(NpuDriver, BeginAndEndSeeTheNpuPoweredHoweverAJobEnds) {
  config.begin = [](void* context) {
    EXPECT_EQ(of(context).registers[0x08], 0);
    EXPECT_EQ(of(context).registers[0x20], 64);
    of(context).events.push_back("begin " + std::to_string(std::exchange(of(context).resets, 0)));
  };
  config.end = [](void* context) {
    EXPECT_EQ(of(context).registers[0x08] & 0xc, 0);
    of(context).events.push_back("end " + std::to_string(of(context).resets));
  };
  for (const uint32_t status : {kFinished, kFinished | 4, 0x01U}) {
    events.clear();
    resets = 0;
    ASSERT_EQ(ptekit_npu_start(&npu, &job), PTEKIT_OK);
    stop_with(status);
    ptekit_npu_poll(&npu);
    ptekit_npu_cancel(&npu);
    EXPECT_THAT(events, ElementsAre("begin 1", "start", "end 0")) << status;
  }
}

TEST_F(NpuDriver, StaysPoweredAndIsResetOnlyWhenItMustBe) {
  config.flags = PTEKIT_NPU_STAY_POWERED;
  ASSERT_EQ(become(0x1807, 0x10060000), PTEKIT_OK);
  const auto resets_of_job = [&](uint32_t status) {
    resets = 0;
    EXPECT_EQ(registers[0x08] & 0xc, 0);
    EXPECT_EQ(ptekit_npu_start(&npu, &job), PTEKIT_OK);
    stop_with(status);
    EXPECT_EQ(ptekit_npu_poll(&npu), status == kFinished ? PTEKIT_OK : PTEKIT_NPU_FAULT);
    return resets;
  };
  EXPECT_EQ(resets_of_job(kFinished), 0);
  EXPECT_EQ(resets_of_job(kFinished | 4), 1);
  EXPECT_EQ(resets_of_job(kFinished), 0);
  registers[0x24] = 0;  // it has lost its supply
  EXPECT_EQ(resets_of_job(kFinished), 1);
}

TEST_F(NpuDriver, AnInterruptWhileIdleLetsItPowerOffAgain) {
  stop_with(0x42);
  EXPECT_EQ(registers[0x08], 0xe);
}

TEST_F(NpuDriver, TwoModelsTakeTurnsWithoutBlocking) {
  config.flags = PTEKIT_NPU_NON_BLOCKING | PTEKIT_NPU_COHERENT;
  config.remap = [](void*, const void*, ptekit_npu_place* place) { *place = {0x31000000, PTEKIT_NPU_SRAM_PORT}; };
  const CompiledModel compiled = compile(npu_chain({{}}), {});
  const ptekit_kernel kernel = {compiled.kernels.at(0).id(), compiled.kernels[0].native};
  Bytes scratch(64);
  ptekit_config setup = {compiled.image.data(), &kernel, 1, {{}, {}, {scratch.data(), scratch.size()}}};
  std::array<ptekit_model, 2> models{};
  ASSERT_EQ(ptekit_init(&models[0], &setup), PTEKIT_OK);
  EXPECT_EQ(ptekit_run(&models[0], 0), PTEKIT_NO_NPU);

  setup.npu = &npu;
  for (ptekit_model& model : models) {
    ASSERT_EQ(ptekit_init(&model, &setup), PTEKIT_OK);
    ASSERT_EQ(ptekit_start(&model, 0), PTEKIT_OK);
    EXPECT_EQ(ptekit_step(&model), PTEKIT_NPU_BUSY);
  }
  EXPECT_EQ(ptekit_run(&models[0], 0), PTEKIT_NPU_BUSY);  // not a second run over the first
  stop_with(kFinished);
  EXPECT_EQ(ptekit_step(&models[1]), PTEKIT_NPU_BUSY);
  EXPECT_EQ(ptekit_step(&models[0]), PTEKIT_OK);
  EXPECT_EQ(ptekit_next_step(&models[0]), -1);
  EXPECT_EQ(events.size(), 1);
  EXPECT_EQ(ptekit_step(&models[1]), PTEKIT_NPU_BUSY);
  EXPECT_EQ(events.size(), 2);
}

// A cache of four ways and two sets.
struct RecordingCore {
  uint32_t read(uint32_t address) const { return address == 0xe000ed14 ? control : 1 << 13 | 3 << 3 | 1; }
  void write(uint32_t address, uint32_t value) { written[address].push_back(value); }
  void barrier() {}

  uint32_t control = 1 << 16;
  std::map<uint32_t, std::vector<uint32_t>> written;
};

TEST(NpuDataCache, IsFlushedByLineOrAsAWholeAndOnlyWhenOn) {
  RecordingCore core;
  device::ethosu::flush_data_cache(core, 0x1010, 49);
  EXPECT_THAT(core.written[0xe000ef70], ElementsAre(0x1000, 0x1020, 0x1040));
  device::ethosu::flush_data_cache(core, 0x1000, 1 << 20);
  EXPECT_THAT(core.written[0xe000ef74],
              ElementsAre(0, 0x20, 0x40000000, 0x40000020, 0x80000000, 0x80000020, 0xc0000000, 0xc0000020));
  RecordingCore off{.control = 0};
  device::ethosu::flush_data_cache(off, 0x1000, 64);
  EXPECT_TRUE(off.written.empty());
}

}  // namespace
}  // namespace ptekit::testing
