#include "sim/npu/bridge.h"

#include <charconv>
#include <future>

#include "base/text.h"
#include "sim/npu/word_access.h"

namespace ptekit {
namespace {

constexpr const char* kStubSocket = "gdb.socket";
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

bool is_single_step(std::string_view packet) {
  return packet.starts_with('s') || packet.starts_with('S') || packet.starts_with("vCont;s") ||
         packet.starts_with("vCont;S");
}

}  // namespace

NpuBridge::NpuBridge(const Firmware& firmware, const CompiledModel& model, const Path& folder)
    : firmware_(firmware),
      npu_(firmware.settings.board.npu.value()),
      folder_(folder),
      stub_(folder / kStubSocket),
      qtest_(folder / kQtestSocket),
      system_(model, firmware.image_address, firmware.settings.board, *this) {
  if (firmware.settings.board.qemu_core.empty()) {
    unsupported("the board {} names no qemu.core to take the NPU's interrupt; add that key, or use --sim host",
                printable(firmware.settings.board.name));
  }
}

ProcessResult NpuBridge::run(std::vector<std::string> qemu_command, ProcessOptions options,
                             const std::function<void()>& session) {
  qemu_command.insert(qemu_command.end(),
                      {"-S", "-accel", "tcg", "-chardev", fmt::format("socket,id=stub,path={}", kStubSocket), "-gdb",
                       "chardev:stub", "-qtest", fmt::format("unix:{}", kQtestSocket), "-qtest-log", "none"});
  options.folder = folder_;
  std::future<void> served = std::async(std::launch::async, [&] { serve(session); });
  const auto stop_waiting = [&] {
    stub_.stop_listening();
    qtest_.connection().stop_listening();
  };
  ProcessResult result;
  try {
    result = run_process(qemu_command, options);
  } catch (...) {
    stop_waiting();
    throw;
  }
  stop_waiting();
  served.get();
  return result;
}

void NpuBridge::serve(const std::function<void()>& session) {
  std::exception_ptr failure;
  try {
    try {
      ask("qXfer:features:read:target.xml:0,1");  // until then, the stub does not let single registers be set
      require(fmt::format("Z4,{:x},{:x}", npu_.registers, NpuRegisterBlock::kBytes));
      session();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    if (!has_exited_) send_packet(stub_, "k");
  } catch (const ConnectionClosed&) {  // NOLINT(bugprone-empty-catch): how QEMU ended is the caller's to tell
  }
  if (failure) std::rethrow_exception(failure);
}

std::string NpuBridge::relay(const std::string& packet) {
  std::string answer = ask(packet);
  while (is_npu_access(answer)) {
    perform_access();
    if (is_single_step(packet)) return answer.substr(0, answer.find("awatch:"));
    answer = ask("c");
  }
  has_exited_ = answer.starts_with('W');
  return answer;
}

void NpuBridge::set_interrupt(bool raised) {
  qtest_.set_interrupt(firmware_.settings.board.qemu_core, npu_.interrupt, raised);
}

std::string NpuBridge::ask(const std::string& packet) {
  send_packet(stub_, packet);
  return receive_packet(stub_);
}

void NpuBridge::require(const std::string& packet) {
  if (const std::string answer = ask(packet); answer != "OK") {
    fail(ExitCode::ToolFailed, "QEMU's gdb stub answered '{}' to '{}'; use --sim host, or another version of QEMU",
         printable(answer), packet);
  }
}

void NpuBridge::set_register(unsigned number, uint32_t value) {
  require(fmt::format("P{:x}={:08x}", number, __builtin_bswap32(value)));
}

bool NpuBridge::is_npu_access(std::string_view stop) const {
  constexpr std::string_view kReason = "awatch:";
  const size_t at = stop.find(kReason);
  uint64_t address = 0;
  if (!stop.starts_with('T') || at == std::string_view::npos) return false;
  std::from_chars(stop.begin() + at + kReason.size(), stop.end(), address, 16);
  return address - npu_.registers < NpuRegisterBlock::kBytes;
}

void NpuBridge::perform_access() {
  const std::string all = ask("g");
  std::array<uint32_t, 16> registers{};
  for (size_t i = 0; i < registers.size(); ++i) registers[i] = word_in_hex(all, i);
  const uint32_t pc = registers[kPcRegister];
  const auto access = decode_word_access(word_in_hex(ask(fmt::format("m{:x},4", pc)), 0), registers);
  if (!access) {
    fail(ExitCode::Faulted, "the instruction at {:#010x} in {} reaches the NPU's registers, but not by a single word",
         pc, printable(firmware_.elf.describe_address(pc)));
  }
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
