#include "driver/simulate.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace ptekit {
namespace {

// The firmware's models decide the NPU, and --target may repeat it.
Target target_to_simulate(const SimulateOptions& options, const std::string& npu) {
  std::string name = options.target.empty() ? npu : options.target;
  if (!options.board.empty() && (name.empty() || std::ranges::count(all_npus(), name) > 0)) {
    name = load_board(options.board).target.name() + (name.empty() ? "" : "+" + name);
  }
  const Target target = parse_target(name.empty() ? kDefaultTarget : name);
  if (target.is_host()) bad_input("only firmware can be simulated; name a Cortex-M or an Ethos-U with --target");
  if (target.npu != npu) {
    bad_input("{}: has {}, but the target is {}", printable(options.elf),
              npu.empty() ? "no model that ptekit generated for an Ethos-U" : "a model for an " + npu, target.name());
  }
  return target;
}

// Linked firmware cannot be moved to another map, as the runner is.
Board board_to_simulate(const SimulateOptions& options, const Target& target) {
  Board board = load_board(options.board.empty() ? default_board_of(target) : options.board);
  check_board_runs(board, target);
  if (board.qemu_machine.empty() && board.qemu_stand_in.empty()) {
    bad_input("QEMU lacks the board {}; link the firmware for one that it has, such as {}", printable(board.name),
              kDefaultBoard);
  }
  board = as_qemu_has_it(std::move(board));
  check_npu_is_wired(board, target);
  return board;
}

}  // namespace

SimulationReport simulate_file(const SimulateOptions& options, const ConsoleSink& console) {
  const Seconds timeout(options.timeout.value_or(kDefaultTimeout.count()));
  if (!(timeout.count() > 0)) bad_input("--timeout takes a number of seconds above 0, not {}", timeout.count());
  const FileBytes file = read_file(options.elf);
  SimulatedFirmware firmware{file.bytes};
  concerning(printable(options.elf), [&] {
    firmware.elf = read_elf(file.bytes);
    firmware.npu = find_linked_jobs(firmware.elf);
  });
  const Target target = target_to_simulate(options, firmware.npu ? firmware.npu->npu_name() : "");
  const Board board = board_to_simulate(options, target);
  return {simulate_firmware(firmware, board, timeout, console), target,
          board.is_relinked ? board.qemu_stand_in : board.name};
}

}  // namespace ptekit
