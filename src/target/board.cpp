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
    const BoardTable table(node, "memory", {"name", "address", "size", "writable"});
    const BoardMemory memory{table.text("name"), table.number("address"), table.number("size"),
                             table.flag("writable", true)};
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

void read_placement(const BoardTable& file, Board& board) {
  const BoardTable table(file.at("placement"), "placement", {"code", "model", "data", "arena"});
  const auto checked = [&](std::string_view key, std::vector<std::string> names, bool written) {
    for (const std::string& name : names) {
      const auto memory = std::ranges::find(board.memories, name, &BoardMemory::name);
      if (memory == board.memories.end()) table.refuse(key, fmt::format("no memory is named '{}'", printable(name)));
      if (written && !memory->writable) table.refuse(key, name + " is not writable");
    }
    return names;
  };
  board.code_memory = checked("code", {table.text("code")}, false)[0];
  board.data_memory = checked("data", {table.text("data")}, true)[0];
  board.model_memories = checked("model", table.texts("model"), false);
  board.arena_memories = checked("arena", table.texts("arena"), true);
}

void read_simulation(const BoardTable& file, Board& board) {
  if (file.has("qemu")) {
    // QEMU reads further options after a comma, and a board file has no business with them.
    const BoardTable table(file.at("qemu"), "qemu", {"machine", "properties"});
    board.qemu_machine = table.text("machine");
    if (!is_plain_word(board.qemu_machine, "-_.")) table.refuse("machine", "must be the name of a QEMU machine");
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
  const BoardTable file(root, "", {"version", "summary", "core", "memory", "placement", "qemu", "counter"});
  if (file.number("version") != kBoardVersion) file.refuse("version", "must be 1");
  Board board{.summary = file.has("summary") ? file.text("summary") : "", .digest = hash_bytes(bytes_of(text))};
  const std::string core = file.text("core");
  try {
    board.target = parse_target(core);
  } catch (const Error& error) {
    file.refuse("core", error.what());
  }
  if (board.target.is_host()) file.refuse("core", "must be a Cortex-M");
  read_memories(file, board);
  read_placement(file, board);
  read_simulation(file, board);
  return board;
}

}  // namespace

const BoardMemory& Board::memory(std::string_view memory_name) const {
  return memories.at(std::ranges::find(memories, memory_name, &BoardMemory::name) - memories.begin());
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

void check_board_runs(const Board& board, const Target& target) {
  if (const unsigned lacking = instruction_groups(target) & ~instruction_groups(board.target); lacking != 0) {
    bad_input("the board {} has a {}, without the {} instructions of {}; choose another board or target",
              printable(board.name), board.target.name(), describe_groups(lacking), target.name());
  }
}

}  // namespace ptekit
