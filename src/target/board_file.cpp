// Turns the text of a board file into a Board.
#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "target/address_space.h"
#include "target/board_memories.h"
#include "target/board_setup.h"

namespace ptekit {
namespace {

constexpr int64_t kBoardVersion = 1;

// An optional part of a core: its key, its levels from the lowest, and the suffix that lowers a core to each.
struct CorePart {
  std::string_view key;
  std::vector<std::string_view> levels;
  std::vector<std::string_view> suffixes;
  size_t (*level_of)(const Target&);
};

const std::vector<CorePart>& core_parts() {
  static const std::vector<CorePart> parts = {
      {"dsp", {"false", "true"}, {"+nodsp"}, [](const Target& target) { return static_cast<size_t>(target.dsp); }},
      {"fpu",
       {"none", "single", "double"},
       {"+nofp", "+nofp.dp"},
       [](const Target& target) { return static_cast<size_t>(target.fpu); }},
      {"helium", {"none", "integer", "float"}, {"+nomve", "+nomve.fp"}, [](const Target& target) {
         return static_cast<size_t>(target.helium);
       }}};
  return parts;
}

// `true` stands for all that the core has of the part.
void apply_part(const BoardTable& file, const CorePart& part, Target& target) {
  const toml::node& node = *file.find(part.key);
  const size_t present = part.level_of(target);
  size_t wanted = std::ranges::find(part.levels, lower_case(node.value_or(std::string()))) - part.levels.begin();
  if (node.is_boolean()) wanted = node.as_boolean()->get() ? std::max<size_t>(present, 1) : 0;
  if (wanted == part.levels.size()) bad_input("must be one of {}", join(part.levels));
  if (wanted > present) {
    bad_input("a {} has {}", target.name(), present == 0 ? "none" : fmt::format("only {}", part.levels[present]));
  }
  if (wanted < present) target = parse_target(target.name() + std::string(part.suffixes[wanted]));
}

// Notes what `action` throws as a mistake in `key`. Returns whether there was none.
template <class Action>
bool blaming(const BoardTable& table, std::string_view key, Action action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    table.refuse(key, error.what());
    return false;
  }
}

void read_core(const BoardTable& file, Board& board) {
  const std::optional<std::string> core = file.text("core");
  const auto parse = [&] {
    board.target = parse_target(lower_case(*core));
    if (board.target.is_host()) bad_input("must be a Cortex-M");
    if (!board.target.npu.empty()) bad_input("must be a Cortex-M; name the NPU with the key npu");
  };
  if (!core || !blaming(file, "core", parse)) return;
  for (const CorePart& part : core_parts()) {
    if (file.has(part.key)) blaming(file, part.key, [&] { apply_part(file, part, board.target); });
  }
  board.float_abi = file.text_or("float_abi", "");
  blaming(file, "float_abi", [&] { parse_target(board.target.name(), board.float_abi); });
}

BoardFvp read_fvp(const BoardTable& file, const Board& board) {
  const BoardTable table = file.table("fvp", {"programs", "subsystem", "parameters"});
  BoardFvp fvp{table.texts("programs"), table.text_or("subsystem", "")};
  if (table.has("parameters")) fvp.parameters = table.texts("parameters");
  // A board file chooses among Arm's programs, and cannot have any other one run.
  for (const std::string& program : fvp.programs) {
    if (!program.starts_with("FVP_") || !is_plain_word(program, "-_.")) {
      table.refuse("programs", "each must be a name that starts with FVP_, without a folder");
    }
  }
  if (board.npu && !fvp.programs.empty() && fvp.programs.size() != board.npu->families.size()) {
    table.refuse("programs", "needs one program for each of npu.families");
  }
  if (!is_plain_word(fvp.subsystem + '.', "_.")) table.refuse("subsystem", "must be such as \"board.subsystem.\"");
  for (const std::string& parameter : fvp.parameters) {
    if (!is_plain_word(parameter, "-_.=")) table.refuse("parameters", "each must be \"component.parameter=value\"");
  }
  return fvp;
}

// QEMU reads further options after a comma, and a board file has no business with them.
void read_qemu(const BoardTable& file, Board& board) {
  const BoardTable table = file.table("qemu", {"machine", "properties", "core", "stand_in"});
  if (table.has("stand_in")) {
    board.qemu_stand_in = table.text_or("stand_in", std::string(kDefaultBoard));
    if (table.has("machine") || std::ranges::count(shipped_board_names(), board.qemu_stand_in) == 0) {
      table.refuse("stand_in", "must name a board that comes with ptekit, in place of a machine");
    }
  } else if (const std::optional<std::string> machine = table.text("machine")) {
    board.qemu_machine = *machine;
    if (!is_plain_word(*machine, "-_.")) table.refuse("machine", "must be the name of a QEMU machine");
  }
  board.qemu_core = table.text_or("core", "");
  if (!is_plain_word(board.qemu_core + '/', "/-_.[]")) table.refuse("core", "must be a path such as /machine/armv7m");
  if (table.has("properties")) board.qemu_properties = table.texts("properties");
  for (const std::string& property : board.qemu_properties) {
    if (!is_plain_word(property, "-_.=")) table.refuse("properties", "each must be \"device.property=value\"");
  }
}

void read_caches(const BoardTable& file, Board& board) {
  const BoardTable table = file.table("cache", {"data", "code"});
  board.data_cache = table.cache_size("data").value_or(0);
  board.code_cache = table.cache_size("code").value_or(0);
  const Core& core = board.target.core;
  if (core.name != "cortex-m7" && core.architecture != Architecture::V81MMainline && !core.name.empty()) {
    file.refuse("cache", fmt::format("a {} has none of its own; give the key cache to the memory", core.name));
  }
  for (const BoardMemory& memory : board.memories) {
    if (memory.timing.cache == 0 && !memory.timing.code_cache) continue;
    file.refuse("cache", fmt::format("serves every memory, so leave out that of {}", printable(memory.name)));
  }
}

}  // namespace

Board parse_board(std::string_view text) {
  const toml::table root = parse_board_toml(text);
  // Before the keys are checked, since a later version may have others.
  if (const auto version = root["version"].value<int64_t>(); version && *version != kBoardVersion) {
    bad_input("line {}: version: the board file is of version {}, and this ptekit reads version {}",
              root.get("version")->source().begin.line, *version, kBoardVersion);
  }
  BoardMistakes mistakes;
  // Released files may have a counter, which nothing needs.
  const BoardTable file(root, "",
                        {"version", "summary", "note", "core", "fpu", "dsp", "helium", "float_abi", "memory",
                         "placement", "npu", "qemu", "fvp", "counter", "console", "clock", "cache", "boot", "setup"},
                        mistakes);
  if (file.number_or("version", kBoardVersion) != kBoardVersion) file.refuse("version", "must be 1");
  Board board{
      .summary = file.text_or("summary", ""), .note = file.text_or("note", ""), .digest = hash_bytes(bytes_of(text))};
  read_core(file, board);
  read_memory_map(file, board);
  read_board_setup(file, board);
  if (file.has("fvp")) board.fvp = read_fvp(file, board);
  if (file.has("cache")) read_caches(file, board);
  board.clock = file.frequency("clock");
  if (file.has("qemu")) read_qemu(file, board);

  Problems problems;
  for (const auto& [line, message] : mistakes) {
    problems.add(Error(ExitCode::BadInput, fmt::format("line {}: {}", line, message)));
  }
  problems.throw_if_any();
  split_memories_at_edges(board);
  return board;
}

}  // namespace ptekit
