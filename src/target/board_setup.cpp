#include "target/board_setup.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ptekit {
namespace {

// As device/runner/boot_headers.cpp has them.
constexpr std::array<BootHeader, 3> kBootHeaders = {{{"rp2040", 256}, {"rp2350", 20, true}, {"imxrt10xx", 8 << 10}}};

constexpr size_t kMostRegisterSteps = 1000;

// `key` is the one that holds the value.
RegisterStep read_access(const BoardTable& table, std::string_view key) {
  using Action = RegisterStep::Action;
  const uint32_t bits = table.number_or("bits", 32);
  const bool is_width = bits == 8 || bits == 16 || bits == 32;
  if (!is_width) table.refuse("bits", "must be 8, 16 or 32");
  const uint32_t all = is_width ? UINT32_MAX >> (32 - bits) : UINT32_MAX;
  const std::optional<uint32_t> address = table.address("address");
  const RegisterStep step{.action = key == "until"      ? Action::Wait
                                    : key == "when"     ? Action::If
                                    : table.has("mask") ? Action::Change
                                                        : Action::Write,
                          .bytes = static_cast<uint8_t>(is_width ? bits / 8 : 4),
                          .address = address.value_or(0),
                          .mask = table.number_or("mask", all),
                          .value = table.number(key).value_or(0)};
  if (address == 0U) table.refuse("address", "must be above 0");
  if (step.address % step.bytes != 0) {
    table.refuse("address", fmt::format("must be a multiple of {}; a narrower register needs bits", step.bytes));
  }
  if (step.mask == 0 || step.mask > all) table.refuse("mask", fmt::format("must be from 1 to {:#x}", all));
  if ((step.value & ~step.mask) != 0) table.refuse(key, fmt::format("has bits outside {:#x}", step.mask));
  return step;
}

std::vector<RegisterStep> read_steps(const BoardTable& owner, std::string_view list) {
  std::vector<RegisterStep> steps;
  if (!owner.has(list)) return steps;
  const toml::array* items = owner.find(list)->as_array();
  if (items == nullptr || items->size() > kMostRegisterSteps) {
    owner.refuse(list,
                 fmt::format("must be a list of {{ address = ..., value = ... }}, of at most {}", kMostRegisterSteps));
    return steps;
  }
  for (const toml::node& item : *items) {
    const auto has = [&](std::string_view key) { return item.is_table() && item.as_table()->contains(key); };
    if (has("delay")) {
      steps.push_back({.action = RegisterStep::Action::Delay,
                       .value = owner.table(item, list, {"delay"}).number("delay").value_or(0)});
    } else if (has("when") || has("then")) {
      const BoardTable table = owner.table(item, list, {"address", "mask", "when", "then", "bits"});
      steps.push_back(read_access(table, "when"));
      table.require("then");
      const std::vector<RegisterStep> guarded = read_steps(table, "then");
      if (guarded.size() > kMostRegisterSteps) table.refuse("then", "has too many steps");
      steps.back().skipped = static_cast<uint16_t>(guarded.size());
      steps.insert(steps.end(), guarded.begin(), guarded.end());
    } else {
      const std::string_view key = has("until") ? "until" : "value";
      steps.push_back(read_access(owner.table(item, list, {"address", "mask", key, "bits"}), key));
    }
  }
  return steps;
}

BoardConsole read_console(const BoardTable& file) {
  const BoardTable table =
      file.table("console", {"data", "pointer", "status", "ready_mask", "ready_value", "last_byte", "setup", "send"});
  if (table.has("pointer") && table.has("data")) table.refuse("pointer", "takes the place of data; leave out one");
  BoardConsole console{.data = table.address(table.has("pointer") ? "pointer" : "data").value_or(0),
                       .takes_pointer = table.has("pointer"),
                       .last_byte = table.number_or("last_byte", 0),
                       .setup = read_steps(table, "setup"),
                       .send = read_steps(table, "send")};
  if (table.has("send") && !table.has("status") && !table.has("ready_mask")) return console;
  console.status = table.address("status").value_or(0);
  console.ready_mask = table.number("ready_mask").value_or(UINT32_MAX);
  console.ready_value = table.number("ready_value").value_or(0);
  if ((console.ready_value & ~console.ready_mask) != 0) table.refuse("ready_value", "has bits outside ready_mask");
  return console;
}

void read_boot(const BoardTable& file, Board& board) {
  const BoardTable table = file.table("boot", {"header", "uf2_family"});
  if (table.has("uf2_family")) board.uf2_family = table.number("uf2_family");
  if (!table.has("header")) return;
  const std::string name = lower_case(table.text_or("header", std::string(kBootHeaders[0].name)));
  const auto* header = std::ranges::find(kBootHeaders, name, &BootHeader::name);
  if (header == kBootHeaders.end()) return table.refuse("header", "must be rp2040, rp2350 or imxrt10xx");
  board.boot = *header;
  const auto memory = std::ranges::find(board.memories, board.vector_memory, &BoardMemory::name);
  if (memory != board.memories.end() && memory->address % (4 << 10) != 0) {
    table.refuse("header", fmt::format("goes at the start of the flash, and {} starts at {:#010x}",
                                       printable(memory->name), memory->address));
  }
}

}  // namespace

void read_board_setup(const BoardTable& file, Board& board) {
  if (file.has("boot")) read_boot(file, board);
  if (file.has("console")) board.console = read_console(file);
  if (!file.has("setup")) return;
  const BoardTable table = file.table("setup", {"steps", "source", "cycle_counter"});
  board.setup = read_steps(table, "steps");
  if (table.has("cycle_counter")) board.cycle_counter = table.address("cycle_counter").value_or(0);
  if (board.cycle_counter % 4 != 0) table.refuse("cycle_counter", "must be a multiple of 4");
  board.setup_source = table.text_or("source", "");
  constexpr std::array<std::string_view, 5> kExtensions = {".c", ".cpp", ".cc", ".S", ".s"};
  if (table.has("source") && std::ranges::count(kExtensions, board.setup_source.extension().native()) == 0) {
    table.refuse("source", "must name a file that ends with one of " + join(kExtensions));
  }
}

}  // namespace ptekit
