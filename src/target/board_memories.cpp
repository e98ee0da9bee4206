#include "target/board_memories.h"

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "target/address_space.h"

namespace ptekit {
namespace {

using MemoryNames = std::vector<std::string>;

bool mentions(const std::string& name, std::initializer_list<std::string_view> words) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(words, [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

bool is_core_coupled(const std::string& name) { return mentions(name, {"tcm", "ccm"}); }

bool is_in_sram_region(uint64_t address) { return address >> 29 == 1; }

// The order matters: "itcm_flash" is flash, "dtcmram" is no MRAM, and MRAM is not written as RAM is.
std::optional<bool> is_writable_by_name(const BoardMemory& memory) {
  if (mentions(memory.name, {"flash", "rom"})) return false;
  if (is_core_coupled(memory.name)) return true;
  std::string name = "_" + lower_case(memory.name);
  if (mentions(name, {"_mram", "_rram", "_reram", "_emram", "extmram", "extrram"})) return false;
  for (const std::string_view word : {"program", "param"}) {
    if (const size_t at = name.find(word); at != std::string::npos) name.replace(at, word.size(), "_");
  }
  // "userram" is RAM, and "bootrram" is not.
  if (mentions(name, {"ram", "ddr"}) && !mentions(name, {"mram", "rram"})) return true;
  if (mentions(memory.name, {"program"})) return false;
  return mentions(memory.name, {"ram"}) && is_in_sram_region(memory.address) ? std::optional(true) : std::nullopt;
}

uint32_t most_interrupts(const Target& target) {
  if (target.core.architecture == Architecture::V6M) return 32;
  return target.is_host() || target.core.architecture >= Architecture::V8MMainline ? 480 : 240;
}

enum class Use { Read, Written };

const BoardTable::Keys kMemoryKeys = {"address",     "size", "writable", "normal",     "npu_address", "qemu_address",
                                      "wait_states", "line", "cache",    "code_cache", "ways",        "prefetch"};

MemoryTiming read_timing(const BoardTable& table) {
  const MemoryTiming usual;
  const MemoryTiming timing{.wait_states = table.number_or("wait_states", 0),
                            .line = table.number_or("line", usual.line),
                            .cache = table.cache_size("cache").value_or(0),
                            .code_cache = table.cache_size("code_cache"),
                            .ways = table.number_or("ways", usual.ways),
                            .prefetches = table.flag("prefetch").value_or(false)};
  if (timing.wait_states > 100'000) table.refuse("wait_states", "must be at most 100000");
  if (!std::has_single_bit(timing.line) || timing.line < 4 || timing.line > 4096) {
    table.refuse("line", "must be a number of bytes from 4 to 4096 that is a power of two");
  }
  if (timing.ways == 0 || timing.ways > 64) table.refuse("ways", "must be from 1 to 64");
  for (const auto& [key, bytes] : {std::pair("cache", timing.cache), {"code_cache", timing.code_cache.value_or(0)}}) {
    if (bytes > 0 && bytes < timing.line) table.refuse(key, "is smaller than a line; give it in bytes, such as 8K");
  }
  return timing;
}

class MemoryMapReader {
 public:
  MemoryMapReader(const BoardTable& file, Board& board) : file_(file), board_(board) {
    if (file.has("placement")) placement_ = file.table("placement", {"vectors", "code", "model", "data", "arena"});
  }

  void read() {
    read_memories();
    if (board_.memories.empty()) return;
    read_placement();
    if (file_.has("npu")) read_npu();
  }

 private:
  bool places(std::string_view part) const { return placement_ && placement_->has(part); }

  void read_memories() {
    const toml::node* node = file_.require("memory");
    if (node == nullptr) return;
    if (const toml::array* list = node->as_array(); list != nullptr && !list->empty()) {
      BoardTable::Keys keys = kMemoryKeys;
      keys.insert(keys.begin(), "name");
      for (const toml::node& item : *list) {
        const BoardTable table = file_.table(item, "memory", keys);
        add_memory(table, table.text("name"));
      }
    } else if (const toml::table* named = node->as_table(); named != nullptr && !named->empty()) {
      std::map<toml::source_position, std::string> names;  // a table forgets the order of the file
      for (const auto& [name, item] : *named) names[name.source().begin] = name.str();
      for (const auto& [position, name] : names) {
        add_memory(file_.table(*named->get(name), "memory." + name, kMemoryKeys), name);
      }
    } else {
      file_.refuse("memory", "list each under [memory], as flash = { address = 0x08000000, size = \"512K\" }");
    }
  }

  // A memory with a mistake in it stays, of size 0, so that no further mistake is made of its name.
  void add_memory(const BoardTable& table, const std::optional<std::string>& name) {
    const std::optional<uint32_t> address = table.address("address");
    const std::optional<uint32_t> size = table.number("size");
    BoardMemory memory{name.value_or(""), address.value_or(0), address && size ? *size : 0};
    memory.writable = is_writable(table, memory);
    memory.is_stated_normal = table.flag("normal").value_or(false);
    memory.is_device = is_device_address(memory.address) && !memory.is_stated_normal;
    memory.qemu_address = alias_of(memory, table, "qemu_address");
    memory.npu_address = alias_of(memory, table, "npu_address");
    memory.timing = read_timing(table);
    if (name && !is_plain_word(*name, "_")) table.refuse("name", "may hold only letters, digits and underscores");
    if (memory.address % 16 != 0) table.refuse("address", "must be a multiple of 16");
    if (size == 0U) table.refuse("size", "must be above 0");
    if (memory.end() > uint64_t{1} << 32) table.refuse("size", fmt::format("ends at {:#x}, past 4 GiB", memory.end()));
    for (const BoardMemory& other : board_.memories) {
      if (name == other.name) table.refuse("name", "another memory has this name");
      if (std::max(memory.address, other.address) < std::min(memory.end(), other.end())) {
        table.refuse("address", fmt::format("overlaps {}, which is at {:#010x} to {:#010x}", printable(other.name),
                                            other.address, other.end() - 1));
      }
    }
    board_.memories.push_back(memory);
  }

  static std::optional<uint32_t> alias_of(const BoardMemory& memory, const BoardTable& table, std::string_view key) {
    const std::optional<uint32_t> alias = table.has(key) ? table.address(key) : std::nullopt;
    if (alias && *alias % 16 != 0) table.refuse(key, "must be a multiple of 16");
    if (alias && *alias + memory.size > uint64_t{1} << 32) table.refuse(key, "the memory would end past 4 GiB");
    return alias;
  }

  // Whether a key of the file, which holds a name or a list of them, has this one.
  bool lists(std::string_view table, std::string_view key, const std::string& name) const {
    const toml::node_view<const toml::node> node = toml::node_view(file_.find(table))[key];
    const auto is_it = [&](const auto& item) { return item.value_or(std::string()) == name; };
    return node.is_array() ? std::ranges::any_of(*node.as_array(), is_it) : is_it(node);
  }

  // A file that places every part tells by that which memories are RAM.
  std::optional<bool> is_writable_by_use(const BoardMemory& memory) const {
    if (!places("code") || !places("model") || !places("data") || !places("arena")) return std::nullopt;
    if (lists("placement", "data", memory.name) || lists("npu", "sram", memory.name)) return true;
    if (!lists("placement", "arena", memory.name)) return false;
    const bool may_be_flash = lists("placement", "code", memory.name) && !is_in_sram_region(memory.address);
    return may_be_flash ? std::nullopt : std::optional(true);
  }

  bool is_writable(const BoardTable& table, const BoardMemory& memory) const {
    std::optional<bool> writable = table.flag("writable");
    if (!writable) writable = is_writable_by_name(memory);
    if (!writable) writable = is_writable_by_use(memory);
    if (!writable && !memory.name.empty() && !table.has("writable") && table.has("size")) {
      table.refuse("writable", "missing, and the name does not tell; write true for RAM, or false for flash");
    }
    return writable.value_or(true);
  }

  MemoryNames names_of(bool writable) const {
    MemoryNames names;
    for (const BoardMemory& memory : board_.memories) {
      if (memory.writable == writable) names.push_back(memory.name);
    }
    return names;
  }

  void check_name(const BoardTable& table, std::string_view key, const std::string& name, Use use) const {
    const auto memory = std::ranges::find(board_.memories, name, &BoardMemory::name);
    if (memory == board_.memories.end()) {
      table.refuse(key, fmt::format("no memory is named '{}'", printable(name)));
    } else if (use == Use::Written && !memory->writable) {
      table.refuse(key, printable(name) + " is not writable; if it is RAM, give it writable = true");
    }
  }

  std::string memory_named(const BoardTable& table, std::string_view key, Use use) const {
    const std::optional<std::string> name = table.text(key);
    if (name) check_name(table, key, *name, use);
    return name.value_or("");
  }

  MemoryNames memories_named(const BoardTable& table, std::string_view key, Use use) const {
    MemoryNames names = table.texts(key);
    for (const std::string& name : names) check_name(table, key, name, use);
    return names;
  }

  // The memory that the file names, else the first that can hold the part.
  std::string place_in_one(std::string_view part, Use use, const MemoryNames& usual) const {
    const MemoryNames names = places(part) ? MemoryNames{memory_named(*placement_, part, use)} : usual;
    for (const std::string& name : names) {
      const auto memory = std::ranges::find(board_.memories, name, &BoardMemory::name);
      if (memory == board_.memories.end() || !memory->is_device) return name;
    }
    const std::string cause = device_memory_text(board_.memory(names.front()));
    places(part) ? placement_->refuse(part, cause) : file_.refuse("memory", cause);
    return names.front();
  }

  void read_placement() {
    MemoryNames ram = names_of(true);
    const MemoryNames flash = names_of(false).empty() ? ram : names_of(false);
    if (ram.empty()) {
      if (!places("data")) file_.refuse("memory", "none is writable; add the board's RAM");
      ram = flash;
    }
    board_.code_memory = place_in_one("code", Use::Read, flash);
    board_.vector_memory = places("vectors") ? place_in_one("vectors", Use::Read, flash) : board_.code_memory;
    board_.data_memory = place_in_one("data", Use::Written, ram);
    board_.model_memories = places("model") ? memories_named(*placement_, "model", Use::Read) : flash;
    board_.arena_memories = places("arena") ? memories_named(*placement_, "arena", Use::Written) : ram;
  }

  void name_npu(const BoardTable& table, std::string_view key, BoardNpu& npu) const {
    const std::optional<std::string> name = table.text(key);
    if (!name) return;
    npu.name = lower_case(*name);
    if (std::ranges::count(all_npus(), npu.name) == 0) table.refuse(key, "must be one of " + join(all_npus()));
    npu.families = {std::string(family_of(npu.name))};
  }

  // An NPU seldom reaches the memories that are coupled to the core.
  void infer_ports(BoardNpu& npu, bool infers_external) const {
    for (const BoardMemory& memory : board_.memories) {
      if (is_core_coupled(memory.name) && !memory.npu_address) continue;
      const bool is_external = !memory.writable || mentions(memory.name, {"ddr", "dram", "psram"});
      if (!is_external && !memory.is_device && npu.sram.empty()) npu.sram = memory.name;
      if (is_external && infers_external && memory.name != npu.sram) npu.external.push_back(memory.name);
    }
  }

  void read_npu_table(const BoardTable& table, BoardNpu& npu) const {
    if (table.has("families")) {
      if (table.has("name")) table.refuse("name", "says what families does; leave out one of the two");
      npu.families = table.texts("families");
      const auto is_family = [](const std::string& name) {
        return std::ranges::count(all_npus(), name, family_of) > 0;
      };
      if (!std::ranges::all_of(npu.families, is_family)) {
        table.refuse("families", "each must be ethos-u55, ethos-u65 or ethos-u85");
      }
    } else {
      name_npu(table, "name", npu);
    }
    npu.is_wired = table.has("registers") || table.has("interrupt");
    if (npu.is_wired) {
      npu.registers = table.address("registers").value_or(0);
      npu.interrupt = table.number("interrupt").value_or(0);
    }
    if (npu.registers % 4 != 0) table.refuse("registers", "must be a multiple of 4");
    if (npu.interrupt >= most_interrupts(board_.target)) {
      table.refuse("interrupt", fmt::format("must be below {} on this core", most_interrupts(board_.target)));
    }
    for (BoardMemory& memory : board_.memories) {
      if (npu.registers != 0 && memory.holds(npu.registers))
        table.refuse("registers", "lie in " + printable(memory.name));
      // Like the registers, this matters only to firmware for the board itself.
      memory.is_hidden_from_npu = npu.is_wired && is_core_coupled(memory.name) && !memory.npu_address;
    }
    npu.clock = table.frequency("clock");
    npu.timeout_cycles = table.number_or("timeout_cycles", npu.timeout_cycles);
    if (npu.timeout_cycles == 0 || npu.timeout_cycles > 4'000'000'000) {
      table.refuse("timeout_cycles", "must be from 1 to 4000000000");
    }
    npu.secure = table.flag("secure").value_or(true);
    if (table.has("sram")) npu.sram = memory_named(table, "sram", Use::Written);
    if (table.has("external")) npu.external = memories_named(table, "external", Use::Read);
    infer_ports(npu, !table.has("external") && !table.has("families"));
    if (std::ranges::count(npu.external, npu.sram) > 0) table.refuse("external", "names the memory of the other port");
    npu.sram_limit = table.number_or("sram_limit", size_of(npu.sram));
    if (size_of(npu.sram) > 0 && npu.sram_limit > size_of(npu.sram)) {
      table.refuse("sram_limit", "is more than the size of " + printable(npu.sram));
    }
  }

  void read_npu() {
    BoardNpu& npu = board_.npu.emplace();
    if (file_.find("npu")->is_string()) {
      name_npu(file_, "npu", npu);
      infer_ports(npu, true);
      npu.sram_limit = size_of(npu.sram);
    } else {
      read_npu_table(file_.table("npu", {"name", "families", "registers", "interrupt", "secure", "sram", "sram_limit",
                                         "external", "clock", "timeout_cycles"}),
                     npu);
    }
    if (npu.sram.empty()) file_.refuse("npu", "name the memory on its SRAM port, with the key sram under [npu]");
  }

  uint64_t size_of(const std::string& name) const {
    const auto memory = std::ranges::find(board_.memories, name, &BoardMemory::name);
    return memory != board_.memories.end() ? memory->size : 0;
  }

  const BoardTable& file_;
  Board& board_;
  std::optional<BoardTable> placement_;
};

}  // namespace

void read_memory_map(const BoardTable& file, Board& board) { MemoryMapReader(file, board).read(); }

}  // namespace ptekit
