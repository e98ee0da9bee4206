#include "sim/probe/probe.h"

#include <algorithm>
#include <array>
#include <pugixml.hpp>

#include "base/text.h"
#include "sim/job.h"
#include "sim/probe/semihosting.h"
#include "sim/results.h"

namespace ptekit {
namespace {

constexpr unsigned kProgramCounter = 15;

// By the part number in CPUID.
constexpr std::array<std::pair<uint32_t, std::string_view>, 12> kCoreParts = {{{0xc20, "cortex-m0"},
                                                                               {0xc60, "cortex-m0plus"},
                                                                               {0xc23, "cortex-m3"},
                                                                               {0xc24, "cortex-m4"},
                                                                               {0xc27, "cortex-m7"},
                                                                               {0xd20, "cortex-m23"},
                                                                               {0xd21, "cortex-m33"},
                                                                               {0x132, "cortex-m33"},  // STAR-MC1
                                                                               {0xd31, "cortex-m35p"},
                                                                               {0xd24, "cortex-m52"},
                                                                               {0xd22, "cortex-m55"},
                                                                               {0xd23, "cortex-m85"}}};

// A register without a number has the one after the last. The status register is in the first feature.
std::optional<unsigned> find_status_register(GdbRemote& remote) {
  pugi::xml_document description;
  description.load_string(remote.read_document("features", "target.xml").c_str());
  if (const pugi::xml_node include = description.child("target").child("xi:include")) {
    description.load_string(remote.read_document("features", include.attribute("href").value()).c_str());
  }
  unsigned next = 0;
  for (const pugi::xpath_node& each : description.select_nodes("//reg")) {
    const unsigned number = each.node().attribute("regnum").as_uint(next);
    if (lower_case(each.node().attribute("name").value()) == "xpsr") return number;
    next = number + 1;
  }
  return std::nullopt;
}

uint32_t runner_symbol(const Firmware& firmware, std::string_view name) {
  const ElfSymbol* symbol = firmware.elf.find_symbol(name);
  if (symbol == nullptr) bad_input("{} lacks the symbol {}; use an unstripped file", firmware.path.string(), name);
  return symbol->address;
}

// Holds the breakpoint for the length of a run. However that ends, the core is left where it does no harm.
class RequestTrap {
 public:
  RequestTrap(GdbRemote& remote, const Firmware& firmware)
      : remote_(remote),
        address_(runner_symbol(firmware, "ptekit_request_trap")),
        sleep_(runner_symbol(firmware, "ptekit_sleep")) {
    // Older cores have hardware breakpoints only for flash, and flash has no others.
    if (remote_.ask("Z" + place()) == "OK") return;
    kind_ = 0;
    remote_.require("Z" + place(), "set a breakpoint");
  }

  ~RequestTrap() {
    try {
      remote_.ask("z" + place());
      remote_.write_register(kProgramCounter, sleep_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the run's own end is the one to tell
    }
  }

  RequestTrap(const RequestTrap&) = delete;
  RequestTrap& operator=(const RequestTrap&) = delete;

  uint32_t address() const { return address_; }
  uint32_t address_after() const { return address_ + 4; }  // of the NOP and the BKPT

 private:
  std::string place() const { return fmt::format("{},{:x},2", kind_, address_); }

  GdbRemote& remote_;
  uint32_t address_;
  uint32_t sleep_;
  int kind_ = 1;
};

}  // namespace

Probe::Probe(const ServerAddress& address, Seconds patience) : remote_(address, patience) {}

Probe::~Probe() {
  try {
    if (is_attached_ && is_usable()) remote_.ask("D");
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): some servers just hang up
  }
}

void Probe::attach() {
  if (is_attached_) return;
  remote_.attach();
  is_attached_ = true;
  status_register_ = find_status_register(remote_).value_or(status_register_);
  if (remote_.ask("qqemu.sstepbits").starts_with("ENABLE")) {
    server_ = Server::Qemu;
  } else if (remote_.monitor("version").value_or("").starts_with("Renode")) {
    server_ = Server::Renode;
  }
}

void Probe::check_core(const Board& board) {
  constexpr uint32_t kCpuId = 0xe000ed00;
  const std::optional<Bytes> word = remote_.try_read(kCpuId, 4);
  const uint32_t identity = word ? read_at<uint32_t>(*word, 0, "CPUID") : 0;
  const auto* part = std::ranges::find(kCoreParts, identity >> 4 & 0xfff, [](const auto& each) { return each.first; });
  if (part == kCoreParts.end()) {
    fail(ExitCode::ToolFailed,
         "the GDB server at {} has no Cortex-M that ptekit knows (CPUID {}); check its log, and that the chip is not "
         "locked",
         remote_.name(), word ? fmt::format("is {:#010x}", identity) : "cannot be read");
  }
  if (part->second == board.target.core.name) return;
  bad_input("the core behind {} is a {}, but the board {} has a {}; nothing was written, so name the right --board",
            remote_.name(), part->second, printable(board.name), board.target.core.name);
}

// The protocol has no request for it. Renode's reset of a machine would run the user's macro, which loads other
// firmware.
void Probe::reset() {
  if (server_ == Server::Qemu) {
    remote_.monitor("system_reset");
  } else if (server_ == Server::Other && !remote_.monitor("reset halt")) {
    remote_.monitor("reset");
  }
}

// A core that came up with a blank flash is halted there, and one that sleeps does not wake for a new PC.
void Probe::restart_renode(const Firmware& firmware) {
  remote_.monitor("cpu Reset");
  remote_.monitor(fmt::format("cpu VectorTableOffset {:#x}", runner_symbol(firmware, "ptekit_vectors")));
  remote_.monitor("cpu IsHalted false");
}

void Probe::go_to_start(const Firmware& firmware) {
  constexpr uint32_t kThumbState = 1U << 24;
  constexpr uint32_t kExceptionNumber = 0x1ff;
  // A flash that needs a boot header cannot be read until the ROM has run. The ROM then starts the runner itself.
  const Board& board = firmware.settings.board;
  const uint32_t pc = remote_.read_register(kProgramCounter);
  const bool is_in_rom =
      std::ranges::none_of(board.memories, [&](const BoardMemory& memory) { return memory.holds(pc); });
  if (board.boot && is_in_rom && server_ == Server::Other) return;
  // A chip that was blank is not in Thumb state, and one that did not reset may be in a handler, which the runner
  // leaves.
  remote_.write_register(status_register_, kThumbState | (remote_.read_register(status_register_) & kExceptionNumber));
  remote_.write_register(kProgramCounter, firmware.elf.entry & ~1U);
}

Loader Probe::load(const Firmware& firmware, const CompiledModel& model) {
  const BuildSettings& settings = firmware.settings;
  LoadedBlocks blocks = loaded_blocks(firmware);
  if (settings.image_address) {
    check_image_fits(model, settings);
    blocks[*settings.image_address] = model.image;
  }
  attach();
  check_core(settings.board);
  Loader loader(remote_, settings.board, blocks);
  reset();
  if (loader.write_flash()) reset();
  loader.write_ram_for_start();
  if (server_ == Server::Renode) restart_renode(firmware);
  go_to_start(firmware);
  return loader;
}

std::vector<CallResult> Probe::run(const Firmware& firmware, const CompiledModel& model,
                                   const std::vector<ModelCall>& calls, const RunRequest& request) {
  Loader loader = load(firmware, model);
  const RequestTrap trap(remote_, firmware);
  SemihostingServer server(remote_, encode_job(model, calls, request));
  const auto results = [&] {
    return read_results(server.results(), firmware, model, calls, {}, request.intermediates);
  };

  const Seconds time_to_start = std::min(request.timeout, Seconds(30));
  // Only the time in which the core runs counts, and not that of the probe's transfers.
  for (Seconds left = request.timeout; !server.has_exited();) {
    const auto start = std::chrono::steady_clock::now();
    const bool has_stopped = remote_.resume(deadline_in(server.has_started() ? left : time_to_start));
    left -= std::chrono::steady_clock::now() - start;
    const uint32_t pc = remote_.read_register(kProgramCounter);
    if (!has_stopped || pc != trap.address()) results();  // for the intermediates so far
    if (!has_stopped) {
      if (server.has_started()) fail_on_timeout(request.timeout);
      fail(ExitCode::Faulted,
           "the runner has not started after {:g} s, and the core is at PC {:#010x} in {}; check "
           "--board and its set-up",
           time_to_start.count(), pc, printable(firmware.elf.describe_address(pc)));
    }
    if (pc != trap.address()) {
      fail(ExitCode::Faulted, "the core locked up or was halted at PC {:#010x} in {}; the ELF is {}", pc,
           printable(firmware.elf.describe_address(pc)), printable(firmware.path.string()));
    }
    if (!server.has_started()) loader.write_other_ram();
    remote_.write_register(0, server.answer(remote_.read_register(0), remote_.read_register(1)));
    remote_.write_register(kProgramCounter, trap.address_after());
  }
  std::optional<std::vector<CallResult>> found = results();
  if (!found) fail(ExitCode::Faulted, "the firmware gave no verdict; the ELF is {}", printable(firmware.path.string()));
  return std::move(*found);
}

}  // namespace ptekit
