#include "sim/npu/bridge.h"

#include <charconv>

#include "base/text.h"
#include "sim/npu/word_access.h"

namespace ptekit {
namespace {

constexpr const char* kQtestSocket = "qtest.socket";

// As the stub numbers registers. The last follows the first sixteen in its answer to "g".
constexpr unsigned kPcRegister = 15;
constexpr unsigned kStatusRegister = 25;

// The stub writes the bytes of a word in the order of memory.
uint32_t word_in_hex(std::string_view text, size_t index) {
  uint32_t word = 0;
  const std::string_view digits = text.substr(std::min(8 * index, text.size()), 8);
  if (digits.size() != 8 || std::from_chars(digits.begin(), digits.end(), word, 16).ptr != digits.end()) {
    fail(ExitCode::ToolFailed, "QEMU's gdb stub answered '{}' where a word was due", printable(text));
  }
  return __builtin_bswap32(word);
}

}  // namespace

NpuBridge::NpuBridge(const ElfFile& elf, const Board& board, LinkedJobs linked, const Path& folder)
    : GdbStub(folder),
      elf_(elf),
      board_(board),
      npu_(board.npu.value()),
      qtest_(folder / kQtestSocket),
      system_(std::move(linked), board, *this) {
  if (board.qemu_core.empty()) {
    unsupported("the board {} names no qemu.core to take the NPU's interrupt; add that key, or use --sim host",
                printable(board.name));
  }
}

std::vector<std::string> NpuBridge::further_arguments() const {
  return {"-accel", "tcg", "-qtest", fmt::format("unix:{}", kQtestSocket), "-qtest-log", "none"};
}

void NpuBridge::set_own_watchpoints() {
  const std::string watchpoint = fmt::format("4,{:x},{:x}", npu_.registers, NpuRegisterBlock::kBytes);
  ask("z" + watchpoint);
  require("Z" + watchpoint);
}

void NpuBridge::stop_listening() {
  GdbStub::stop_listening();
  qtest_.connection().stop_listening();
}

void NpuBridge::set_interrupt(bool raised) { qtest_.set_interrupt(board_.qemu_core, npu_.interrupt, raised); }

void NpuBridge::set_register(unsigned number, uint32_t value) {
  require(fmt::format("P{:x}={:08x}", number, __builtin_bswap32(value)));
}

bool NpuBridge::serve_own_watchpoint(std::string_view stop) {
  constexpr std::string_view kReason = "awatch:";
  const size_t at = stop.find(kReason);
  uint64_t address = 0;
  if (!stop.starts_with('T') || at == std::string_view::npos) return false;
  std::from_chars(stop.begin() + at + kReason.size(), stop.end(), address, 16);
  if (address - npu_.registers >= NpuRegisterBlock::kBytes) return false;
  perform_access();
  return true;
}

void NpuBridge::perform_access() {
  const std::string all = ask("g");
  std::array<uint32_t, 16> registers{};
  for (size_t i = 0; i < registers.size(); ++i) registers[i] = word_in_hex(all, i);
  const uint32_t pc = registers[kPcRegister];
  const auto access = decode_word_access(word_in_hex(ask(fmt::format("m{:x},4", pc)), 0), registers);
  if (!access) {
    fail(ExitCode::Faulted, "the instruction at {:#010x} in {} reaches the NPU's registers, but not by a single word",
         pc, printable(elf_.describe_address(pc)));
  }
  traps_.insert(pc);
  const uint32_t offset = access->address - npu_.registers;
  if (access->new_base) set_register(access->base_register, *access->new_base);
  if (access->is_load) {
    set_register(access->data_register, system_.registers().read(offset));
  } else {
    system_.registers().write(offset, registers[access->data_register]);
  }
  const uint32_t status = word_in_hex(all, registers.size());
  if (const uint32_t next = status_after_instruction(status); next != status) set_register(kStatusRegister, next);
  set_register(kPcRegister, pc + access->length);
}

}  // namespace ptekit
