#include "sim/simulation.h"

#include <future>

#include "base/text.h"
#include "sim/npu/bridge.h"
#include "sim/qemu.h"

namespace ptekit {
namespace {

constexpr const char* kSimulatedFile = "firmware.elf";
constexpr const char* kConsoleSocket = "console.socket";

// Passes on what QEMU writes to a socket, for as long as this lives.
class ConsoleRelay {
 public:
  ConsoleRelay(const Path& socket, const ConsoleSink& sink)
      : connection_(socket), relaying_(std::async(std::launch::async, [this, &sink] { relay(sink); })) {}
  ~ConsoleRelay() { connection_.stop_listening(); }
  ConsoleRelay(const ConsoleRelay&) = delete;
  ConsoleRelay& operator=(const ConsoleRelay&) = delete;

 private:
  void relay(const ConsoleSink& sink) {
    try {
      for (;;) sink(connection_.receive(1));
    } catch (const ConnectionClosed&) {  // NOLINT(bugprone-empty-catch): QEMU has ended
    }
  }

  Connection connection_;
  std::future<void> relaying_;  // waits for the thread when it is destroyed
};

// The stub tells the firmware's own exit from QEMU's, and where a core that is out of time has got to.
void follow_to_its_end(GdbStub& stub, const ElfFile& elf, Seconds timeout, Simulation& simulation) {
  const auto limit = std::chrono::ceil<std::chrono::milliseconds>(std::min(timeout, Seconds(1e9)));
  try {
    const std::string stop = stub.relay("c", {.deadline = std::chrono::steady_clock::now() + limit});
    if (is_exit(stop)) {
      simulation.exit_code = std::stoi(stop.substr(1), nullptr, 16);
      return;
    }
    const uint32_t pc = __builtin_bswap32(std::stoul(stub.relay("pf"), nullptr, 16));
    simulation.failure = fmt::format("the firmware had not exited after {} s, and was in {}; --timeout sets the limit",
                                     timeout.count(), printable(elf.describe_address(pc)));
  } catch (const Error& error) {
    if (error.code() == ExitCode::ToolFailed) throw;
    simulation.failure = error.what();
  }
}

// QEMU warns of devices that nothing is plugged into, and tells when it is ended.
std::string without_qemus_notes(const std::string& errors) {
  std::vector<std::string> lines = split(errors, '\n');
  std::erase_if(lines, [](const std::string& line) { return line.starts_with("qemu-system-arm: "); });
  return join(lines, "\n");
}

}  // namespace

Simulation simulate_firmware(const SimulatedFirmware& firmware, const Board& board, Seconds timeout,
                             const ConsoleSink& console) {
  std::vector<std::string> command = plain_qemu_command(board, kSimulatedFile);
  command.insert(command.end(), {"-chardev", fmt::format("socket,id=console,path={},mux=on", kConsoleSocket), "-serial",
                                 "chardev:console", "-semihosting-config", "target=native,chardev=console"});
  const TemporaryFolder folder;
  write_file(folder.path() / kSimulatedFile, firmware.file);
  std::optional<NpuBridge> bridge;
  std::optional<GdbStub> plain;
  if (firmware.npu) bridge.emplace(firmware.elf, board, *firmware.npu, folder.path()).finish_power_on();
  GdbStub& stub = bridge ? *bridge : plain.emplace(folder.path());

  Simulation simulation;
  ProcessResult process;
  {
    const ConsoleRelay relay(folder.path() / kConsoleSocket, console);
    process = stub.run(command, {}, [&] { follow_to_its_end(stub, firmware.elf, timeout, simulation); });
  }
  // QEMU takes the C library's standard output and error for its own.
  console(process.output);
  if (simulation.exit_code || !simulation.failure.empty()) {
    console(without_qemus_notes(process.errors));
  } else {
    simulation.failure = fmt::format("the firmware did not exit, and QEMU ended with code {}; is it linked for {}?\n{}",
                                     process.exit_code, printable(board.name), trim(process.errors));
  }
  if (bridge) simulation.npu = total_of(bridge->work());
  return simulation;
}

}  // namespace ptekit
