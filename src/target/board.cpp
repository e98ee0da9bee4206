#include "target/board.h"

#include <toml++/toml.h>

#include <algorithm>

#include "base/error.h"
#include "base/install.h"
#include "base/text.h"

namespace ptekit {
namespace {

constexpr uint64_t kBoardVersion = 1;
constexpr uint64_t kAddressSpace = uint64_t{1} << 32;

// One table of the file, whose errors name the key and the line.
class BoardTable {
 public:
  BoardTable(const toml::node& node, std::string prefix, const std::vector<std::string_view>& keys)
      : table_(node.as_table()), prefix_(std::move(prefix)) {
    if (table_ == nullptr) bad_input("line {}: {} must be a table", node.source().begin.line, prefix_);
    if (!prefix_.empty()) prefix_ += '.';
    for (const auto& [key, value] : *table_) {
      if (std::ranges::find(keys, key.str()) == keys.end())
        refuse(key.str(), "unknown key; the keys are " + join(keys));
    }
  }

  [[noreturn]] void refuse(std::string_view key, std::string_view cause) const {
    const toml::node* place = has(key) ? table_->get(key) : table_;
    bad_input("line {}: {}{}: {}", place->source().begin.line, prefix_, printable(key), cause);
  }

  bool has(std::string_view key) const { return table_->contains(key); }

  const toml::node& at(std::string_view key) const {
    if (!has(key)) refuse(key, "missing");
    return *table_->get(key);
  }

  std::string text(std::string_view key) const {
    if (!at(key).is_string()) refuse(key, "must be text in quotes");
    return at(key).as_string()->get();
  }

  // Takes one string too.
  std::vector<std::string> texts(std::string_view key) const {
    if (at(key).is_string()) return {text(key)};
    const toml::array* items = at(key).as_array();
    if (items == nullptr || !items->is_homogeneous<std::string>()) refuse(key, "must be a list of one or more strings");
    std::vector<std::string> values;
    for (const toml::node& item : *items) values.push_back(item.as_string()->get());
    return values;
  }

  uint32_t number(std::string_view key) const {
    std::optional<uint64_t> value;
    if (const auto* integer = at(key).as_integer()) value = integer->get();
    if (at(key).is_string()) value = parse_size(text(key));
    if (!value || *value >= kAddressSpace) refuse(key, "must be a number below 2^32, such as 0x80000 or \"512K\"");
    return *value;
  }

  bool flag(std::string_view key, bool otherwise) const {
    if (!has(key)) return otherwise;
    if (!at(key).is_boolean()) refuse(key, "must be true or false");
    return at(key).as_boolean()->get();
  }

 private:
  const toml::table* table_;
  std::string prefix_;
};

bool is_plain_word(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char letter) {
    return std::isalnum(static_cast<uint8_t>(letter)) != 0 || punctuation.find(letter) != std::string_view::npos;
  });
}

void read_memories(const BoardTable& file, Board& board) {
  const toml::array* tables = file.at("memory").as_array();
  if (tables == nullptr) file.refuse("memory", "write each memory under a [[memory]] heading");
  for (const toml::node& node : *tables) {
    const BoardTable table(node, "memory", {"name", "address", "size", "writable", "qemu_address"});
    const BoardMemory memory{table.text("name"), table.number("address"), table.number("size"),
                             table.flag("writable", true),
                             table.has("qemu_address") ? std::optional(table.number("qemu_address")) : std::nullopt};
    if (!is_plain_word(memory.name, "_")) table.refuse("name", "may hold only letters, digits and underscores");
    if (memory.address % 16 != 0) table.refuse("address", "must be a multiple of 16");
    if (memory.size == 0 || memory.end() > kAddressSpace) table.refuse("size", "must be above 0 and end below 4 GiB");
    for (const BoardMemory& other : board.memories) {
      if (other.name == memory.name) table.refuse("name", "another memory has this name");
      if (other.address < memory.end() && memory.address < other.end())
        table.refuse("address", "overlaps " + other.name);
    }
    board.memories.push_back(memory);
  }
}

enum class Use { Read, Written };

std::vector<std::string> memories_named(const BoardTable& table, std::string_view key, const Board& board, Use use) {
  std::vector<std::string> names = table.texts(key);
  for (const std::string& name : names) {
    const auto memory = std::ranges::find(board.memories, name, &BoardMemory::name);
    if (memory == board.memories.end()) table.refuse(key, fmt::format("no memory is named '{}'", printable(name)));
    if (use == Use::Written && !memory->writable) table.refuse(key, name + " is not writable");
  }
  return names;
}

std::string memory_named(const BoardTable& table, std::string_view key, const Board& board, Use use) {
  std::string name = table.text(key);
  memories_named(table, key, board, use);
  return name;
}

void read_placement(const BoardTable& file, Board& board) {
  const BoardTable table(file.at("placement"), "placement", {"vectors", "code", "model", "data", "arena"});
  board.code_memory = memory_named(table, "code", board, Use::Read);
  board.vector_memory = table.has("vectors") ? memory_named(table, "vectors", board, Use::Read) : board.code_memory;
  board.data_memory = memory_named(table, "data", board, Use::Written);
  board.model_memories = memories_named(table, "model", board, Use::Read);
  board.arena_memories = memories_named(table, "arena", board, Use::Written);
}

BoardNpu read_npu(const toml::node& node, const Board& board) {
  constexpr uint32_t kMostInterrupts = 480;
  const BoardTable table(node, "npu",
                         {"families", "registers", "interrupt", "secure", "sram", "sram_limit", "external"});
  BoardNpu npu{table.texts("families"), table.number("registers"), table.number("interrupt"),
               table.flag("secure", true), memory_named(table, "sram", board, Use::Written)};
  for (const std::string& family : npu.families) {
    if (std::ranges::count(all_npus(), family, family_of) == 0) {
      table.refuse("families", "each must be ethos-u55, ethos-u65 or ethos-u85");
    }
  }
  if (npu.registers % 4 != 0) table.refuse("registers", "must be a multiple of 4");
  if (npu.interrupt >= kMostInterrupts) table.refuse("interrupt", "must be below 480");
  const uint64_t sram_size = board.memory(npu.sram).size;
  npu.sram_limit = table.has("sram_limit") ? table.number("sram_limit") : sram_size;
  if (npu.sram_limit > sram_size) table.refuse("sram_limit", "is more than the size of " + npu.sram);
  if (table.has("external")) npu.external = memories_named(table, "external", board, Use::Read);
  if (std::ranges::count(npu.external, npu.sram) > 0) table.refuse("external", "names the memory of the other port");
  return npu;
}

BoardConsole read_console(const toml::node& node) {
  const BoardTable table(node, "console", {"data", "status", "ready_mask", "ready_value", "last_byte", "setup"});
  BoardConsole console{table.number("data"), table.number("status"), table.number("ready_mask"),
                       table.number("ready_value"), table.has("last_byte") ? table.number("last_byte") : 0};
  if ((console.ready_value & ~console.ready_mask) != 0) table.refuse("ready_value", "has bits outside ready_mask");
  if (!table.has("setup")) return console;
  const toml::array* writes = table.at("setup").as_array();
  if (writes == nullptr) table.refuse("setup", "must be a list of { address = ..., value = ... }");
  for (const toml::node& item : *writes) {
    const BoardTable write(item, "console.setup", {"address", "value"});
    if (write.number("address") == 0) write.refuse("address", "must be above 0");
    console.setup.emplace_back(write.number("address"), write.number("value"));
  }
  return console;
}

BoardFvp read_fvp(const toml::node& node, const Board& board) {
  const BoardTable table(node, "fvp", {"programs", "subsystem", "parameters"});
  BoardFvp fvp{table.texts("programs"), table.has("subsystem") ? table.text("subsystem") : ""};
  if (table.has("parameters")) fvp.parameters = table.texts("parameters");
  // A board file chooses among Arm's programs, and cannot have any other one run.
  for (const std::string& program : fvp.programs) {
    if (!program.starts_with("FVP_") || !is_plain_word(program, "-_.")) {
      table.refuse("programs", "each must be a name that starts with FVP_, without a folder");
    }
  }
  if (board.npu && fvp.programs.size() != board.npu->families.size()) {
    table.refuse("programs", "needs one program for each of npu.families");
  }
  if (!is_plain_word(fvp.subsystem + '.', "_.")) table.refuse("subsystem", "must be such as \"board.subsystem.\"");
  for (const std::string& parameter : fvp.parameters) {
    if (!is_plain_word(parameter, "-_.=")) table.refuse("parameters", "each must be \"component.parameter=value\"");
  }
  return fvp;
}

void read_simulation(const BoardTable& file, Board& board) {
  if (file.has("qemu")) {
    // QEMU reads further options after a comma, and a board file has no business with them.
    const BoardTable table(file.at("qemu"), "qemu", {"machine", "properties", "core", "stand_in"});
    if (table.has("stand_in")) {
      board.qemu_stand_in = table.text("stand_in");
      if (table.has("machine") || std::ranges::count(shipped_board_names(), board.qemu_stand_in) == 0) {
        table.refuse("stand_in", "must name a board that comes with ptekit, in place of a machine");
      }
    } else {
      board.qemu_machine = table.text("machine");
      if (!is_plain_word(board.qemu_machine, "-_.")) table.refuse("machine", "must be the name of a QEMU machine");
    }
    if (table.has("core")) board.qemu_core = table.text("core");
    if (!is_plain_word(board.qemu_core + '/', "/-_.[]")) table.refuse("core", "must be a path such as /machine/armv7m");
    if (table.has("properties")) board.qemu_properties = table.texts("properties");
    for (const std::string& property : board.qemu_properties) {
      if (!is_plain_word(property, "-_.=")) table.refuse("properties", "each must be \"device.property=value\"");
    }
  }
  if (file.has("counter")) {
    const BoardTable table(file.at("counter"), "counter", {"control", "value", "hertz"});
    board.counter = {table.number("control"), table.number("value"), table.number("hertz")};
    if (board.counter->hertz == 0) table.refuse("hertz", "must be above 0");
  }
}

Board parse_board(std::string_view text) {
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    bad_input("line {}: {}", error.source().begin.line, error.description());
  }
  // Before the keys are checked, since a later version may have others.
  if (const auto version = root["version"].value<uint64_t>(); version && *version != kBoardVersion) {
    bad_input("the board file is of version {}, and this ptekit reads version {}", *version, kBoardVersion);
  }
  const BoardTable file(
      root, "", {"version", "summary", "core", "memory", "placement", "npu", "qemu", "fvp", "counter", "console"});
  if (file.number("version") != kBoardVersion) file.refuse("version", "must be 1");
  Board board{.summary = file.has("summary") ? file.text("summary") : "", .digest = hash_bytes(bytes_of(text))};
  const std::string core = file.text("core");
  try {
    board.target = parse_target(core);
  } catch (const Error& error) {
    file.refuse("core", error.what());
  }
  if (board.target.is_host() || !board.target.npu.empty()) file.refuse("core", "must be a Cortex-M");
  read_memories(file, board);
  read_placement(file, board);
  if (file.has("console")) board.console = read_console(file.at("console"));
  if (file.has("npu")) board.npu = read_npu(file.at("npu"), board);
  if (file.has("fvp")) board.fvp = read_fvp(file.at("fvp"), board);
  read_simulation(file, board);
  return board;
}

}  // namespace

const BoardMemory& Board::memory(std::string_view memory_name) const {
  return memories.at(std::ranges::find(memories, memory_name, &BoardMemory::name) - memories.begin());
}

std::string default_board_of(const Target& target) {
  const std::string_view core = target.npu.empty() ? target.core.name : usual_core_of(target.npu);
  return core == "cortex-m85" ? "corstone-320" : std::string(kDefaultBoard);
}

std::vector<std::string> shipped_board_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(data_folder() / "boards")) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

Board load_board(const std::string& name) {
  const bool is_path = name.ends_with(".toml") || name.find('/') != std::string::npos;
  const Path file = is_path ? Path(name) : data_folder() / "boards" / (name + ".toml");
  if (!is_path && !std::filesystem::exists(file)) {
    bad_input("unknown board '{}'; name a .toml file or one of {}", printable(name), join(shipped_board_names()));
  }
  const std::string text = read_text(file);
  Board board = concerning(printable(file.string()), [&] { return parse_board(text); });
  board.name = is_path ? std::filesystem::absolute(file).lexically_normal().string() : name;
  return board;
}

Board as_qemu_has_it(Board board) {
  if (board.qemu_stand_in.empty()) return board;
  const Board stand_in = load_board(board.qemu_stand_in);
  board.is_relinked = true;
  for (BoardMemory& memory : board.memories) memory.address = memory.qemu_address.value_or(memory.address);
  board.qemu_machine = stand_in.qemu_machine;
  board.qemu_properties = stand_in.qemu_properties;
  board.qemu_core = stand_in.qemu_core;
  board.counter = stand_in.counter;
  board.console = stand_in.console;
  if (board.npu && stand_in.npu) {
    board.npu->registers = stand_in.npu->registers;
    board.npu->interrupt = stand_in.npu->interrupt;
  }
  return board;
}

void check_board_runs(const Board& board, const Target& target) {
  if (!target.npu.empty() && (!board.npu || std::ranges::count(board.npu->families, family_of(target.npu)) == 0)) {
    bad_input("the board {} has {}, but the target is {}; choose another --board, such as {}", printable(board.name),
              board.npu ? "an " + join(board.npu->families, " or ") : "no NPU", target.npu, default_board_of(target));
  }
  if (target.is_host()) return;
  if (const unsigned lacking = instruction_groups(target) & ~instruction_groups(board.target); lacking != 0) {
    bad_input("the board {} has a {}, without the {} instructions of {}; choose another board or target",
              printable(board.name), board.target.name(), describe_groups(lacking), target.name());
  }
}

}  // namespace ptekit
