#include "sim/qemu.h"

#include "base/process.h"
#include "base/text.h"
#include "firmware/toolchain.h"
#include "sim/results.h"

namespace ptekit {
namespace {

constexpr int kTimeShift = 7;  // an instruction takes 2^7 ns

Bytes encode_job(const std::vector<ModelCall>& calls) {
  Bytes job;
  append_value(job, static_cast<uint32_t>(calls.size()));
  for (const ModelCall& call : calls) {
    append_value(job, call.entry);
    for (const Array& input : call.inputs) append(job, input.data);
  }
  return job;
}

}  // namespace

std::vector<std::string> plain_qemu_command(const Board& board, const Path& elf) {
  if (board.qemu_machine.empty()) {
    unsupported("the board {} names no QEMU machine, so it can be built for but not run", printable(board.name));
  }
  std::vector<std::string> command = {require_program({"qemu-system-arm"}, "qemu-system-arm"),
                                      "-M",
                                      board.qemu_machine,
                                      "-nodefaults",
                                      "-display",
                                      "none",
                                      "-semihosting",
                                      "-kernel",
                                      elf};
  for (const std::string& property : board.qemu_properties) command.insert(command.end(), {"-global", property});
  return command;
}

std::vector<CallResult> run_on_qemu(const Firmware& firmware, const CompiledModel& model,
                                    const std::vector<ModelCall>& calls, Seconds timeout) {
  // QEMU works on private copies, under names that need no quoting.
  const BuildSettings& settings = firmware.settings;
  std::vector<std::string> command = plain_qemu_command(settings.board, "runner.elf");
  const TemporaryFolder folder;
  write_file(folder.path() / "runner.elf", firmware.bytes);
  write_file(folder.path() / runner::kJobFile, encode_job(calls));
  write_file(folder.path() / runner::kResultFile, {});
  command.insert(command.end(), {"-semihosting-config", fmt::format("target=native,arg={}", runner::kJobCommand)});
  std::optional<double> ticks_per_instruction;
  if (settings.board.counter) {
    command.insert(command.end(), {"-icount", fmt::format("shift={},align=off,sleep=off", kTimeShift)});
    ticks_per_instruction = settings.board.counter->hertz * 1e-9 * (1 << kTimeShift);
  }
  if (settings.image_address) {
    check_image_fits(model.image.size(), settings);
    write_file(folder.path() / "image.bin", model.image);
    command.insert(command.end(),
                   {"-device", fmt::format("loader,file=image.bin,addr={:#x},force-raw=on", *settings.image_address)});
  }

  const ProcessResult process = run_process(command, {.folder = folder.path(), .timeout = timeout});
  if (process.timed_out) fail_on_timeout(timeout);
  const std::optional<std::vector<CallResult>> results =
      read_results(read_file(folder.path() / runner::kResultFile).bytes, firmware, model, calls, ticks_per_instruction);
  if (!results || !process.succeeded()) {
    fail(ExitCode::Faulted, "the firmware gave no verdict, and QEMU ended with code {}\n{}", process.exit_code,
         trim(process.output + process.errors));
  }
  return *results;
}

}  // namespace ptekit
