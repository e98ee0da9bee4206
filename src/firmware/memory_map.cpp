#include "firmware/memory_map.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/text.h"
#include "ptekit_npu.h"
#include "runner/protocol.h"
#include "target/address_space.h"

namespace ptekit {
namespace {

// The code and the stack are known only after linking. A memory that holds them is passed over for the next choice
// unless it has this much to spare.
constexpr uint64_t kRoomForCode = 256 << 10;
constexpr uint64_t kRoomForData = 16 << 10;

constexpr std::string_view kSmallerModel = "use a smaller model or a board with more memory";

using MemoryNames = std::vector<std::string>;

enum class Reader { Core, CoreAndNpu };

// Why the memory cannot hold a part of a model; empty if it can.
std::string obstacle_in(const BoardMemory& memory, Reader reader) {
  if (memory.is_device) return device_memory_text(memory);
  if (reader == Reader::Core || !memory.is_hidden_from_npu) return "";
  return fmt::format(
      "{} is coupled to the core, and an NPU sees it at another address or not at all; give that as its npu_address",
      memory.name);
}

class MemoryChooser {
 public:
  explicit MemoryChooser(const BuildSettings& settings) : settings_(settings) {}

  // The first candidate with room to spare, else the one with the most room, if that can be enough.
  PlacedPart place(std::string_view what, uint64_t bytes, const MemoryNames& listed, Reader reader,
                   std::string_view way_out = kSmallerModel, bool is_to_blame = false) {
    MemoryNames candidates;
    std::vector<std::string> remarks;
    for (const std::string& name : listed) {
      std::string obstacle = bytes > 0 ? obstacle_in(settings_.board.memory(name), reader) : "";
      obstacle.empty() ? candidates.push_back(name) : remarks.push_back(std::move(obstacle));
    }
    if (candidates.empty()) {
      unsupported("{} has no place on {}: {}", what, printable(settings_.board.name), join(remarks, "; "));
    }
    const auto room = [&](const std::string& name) {
      const uint64_t capacity = capacity_of(settings_.board.memory(name), settings_);
      return capacity - std::min(capacity, taken_[name]);
    };
    auto chosen = std::ranges::find_if(candidates, [&](const std::string& name) {
      return room(name) >= bytes + (name == settings_.board.code_memory ? kRoomForCode : 0) +
                               (name == settings_.board.data_memory ? kRoomForData : 0);
    });
    if (chosen == candidates.end()) chosen = std::ranges::max_element(candidates, {}, room);
    if (const std::optional<uint32_t> edge = settings_.board.memory(*chosen).split_at) {
      remarks.push_back(fmt::format("nothing can lie across {:#010x}, where unaligned access fails", *edge));
    }
    remarks.emplace(remarks.begin(), way_out);
    if (room(*chosen) < bytes || is_to_blame) {
      const uint64_t shortfall = bytes - std::min(bytes, room(*chosen));
      misfits_.push_back({*chosen, shortfall,
                          fmt::format("{} needs {} bytes, {} more than are free in {} on {}", what, with_commas(bytes),
                                      with_commas(shortfall), *chosen, printable(settings_.board.name)),
                          join(remarks, "; ")});
    }
    taken_[*chosen] += bytes;
    return {*chosen, bytes};
  }

  const std::vector<Misfit>& misfits() const { return misfits_; }

 private:
  const BuildSettings& settings_;
  std::vector<Misfit> misfits_;
  std::map<std::string, uint64_t> taken_;
};

MemoryNames external_memories(const Board& board, const NpuSetup& npu, bool written) {
  MemoryNames names = board.npu.value().external;
  if (written) std::erase_if(names, [&](const std::string& name) { return !board.memory(name).writable; });
  if (names.empty()) {
    unsupported(
        "{} needs {}external memory, and the NPU of {} has none; export the model with --memory-mode Sram_Only{}",
        name_of(npu.mode), written ? "writable " : "", printable(board.name),
        written ? ", or give writable = true to one that is RAM" : "");
  }
  return names;
}

bool weights_are_in_sram(const NpuSetup& npu, const BuildSettings& settings) {
  return npu.mode.layout == MemoryLayout::SramOnly && !settings.external_weights;
}

MemoryNames weight_memories(const NpuSetup& npu, const BuildSettings& settings) {
  const Board& board = settings.board;
  return weights_are_in_sram(npu, settings) ? MemoryNames{board.npu->sram} : external_memories(board, npu, false);
}

// None on a board whose code lies in RAM, since whatever loads that loads the image too.
MemoryNames flash_for_image(const Board& board) {
  if (board.memory(board.code_memory).writable) return {};
  MemoryNames names = board.model_memories;
  std::erase_if(names, [&](const std::string& name) { return board.memory(name).writable; });
  names.push_back(board.code_memory);
  return names;
}

void place_npu_parts(const CompiledModel& model, const BuildSettings& settings, MemoryChooser& chooser,
                     MemoryMap& map) {
  constexpr Reader kReader = Reader::CoreAndNpu;
  const NpuSetup& npu = *model.npu;
  const MemoryNames sram = {settings.board.npu.value().sram};
  const std::string mode = name_of(npu.mode);
  const uint64_t scratch = std::max<uint64_t>(model.region_bytes[PTEKIT_NPU_SCRATCH],
                                              round_up<uint64_t>(settings.npu_scratch_size, PTEKIT_NPU_ALIGNMENT));
  if (npu.mode.layout == MemoryLayout::DedicatedSram) {
    map.npu_scratch =
        chooser.place("the NPU's scratch", scratch, external_memories(settings.board, npu, true), kReader);
    map.fast_scratch = chooser.place(fmt::format("the NPU's fast scratch, which {} keeps in SRAM,", mode),
                                     model.region_bytes[PTEKIT_FAST_SCRATCH], sram, kReader,
                                     "export the model with a smaller Dedicated_Sram");
  } else {
    map.npu_scratch = chooser.place(
        fmt::format("the NPU's scratch, which {} keeps in SRAM,", mode), scratch, sram, kReader,
        fmt::format("export the model with this --board, which gives Vela its SRAM as --arena-cache-size, or {}with "
                    "--memory-mode Dedicated_Sram_384KB; or use a board with more SRAM",
                    family_of(npu.npu) == "ethos-u55" ? "for an Ethos-U65 or U85 " : ""));
  }
  if (weights_are_in_sram(npu, settings)) {
    map.image = chooser.place("the image, whose weights Sram_Only keeps in SRAM,", map.image.bytes, sram, kReader,
                              "add --external-weights, or export the model with --memory-mode Shared_Sram");
    if (const MemoryNames flash = flash_for_image(settings.board); !flash.empty() && map.image.bytes > 0) {
      map.stored_image = chooser.place("the image's copy in flash", map.image.bytes, flash, Reader::Core,
                                       "load it into SRAM yourself, with --pte-placement");
    }
  } else {
    map.image = chooser.place("the image", map.image.bytes, weight_memories(npu, settings), kReader);
  }
}

}  // namespace

MemoryMap assign_memories(const CompiledModel& model, uint64_t case_bytes, const BuildSettings& settings) {
  const Board& board = settings.board;
  if (settings.image_address) check_image_fits(model, settings);
  MemoryChooser chooser(settings);
  const PlacedPart unused{board.data_memory};
  MemoryMap map{.image = {.bytes = settings.image_address ? 0 : model.image.size()},
                .stored_image = unused,
                .npu_scratch = unused,
                .fast_scratch = unused};
  if (model.npu) {
    place_npu_parts(model, settings, chooser, map);
    map.cases = chooser.place("the test cases", case_bytes, board.model_memories, Reader::Core);
  } else {
    map.image.memory = chooser
                           .place(case_bytes > 0 ? "the image with its test cases" : "the image",
                                  map.image.bytes + case_bytes, board.model_memories, Reader::Core)
                           .memory;
    map.cases = {map.image.memory, case_bytes};
  }
  const uint64_t arena = std::max<uint64_t>(arena_bytes(model), settings.arena_size);
  const uint64_t padding = model.npu ? PTEKIT_ALIGNMENT : 0;  // after weights that share the SRAM
  // A plan that was made for no board, or room for other models, may be anywhere.
  const auto memories_for = [&](size_t part) {
    const bool is_planned = part < model.arena_memories.size() && (part > 0 || arena == arena_bytes(model));
    return is_planned ? MemoryNames{model.arena_memories[part]} : board.arena_memories;
  };
  constexpr std::string_view kArena = "the arena with its guards";
  const uint64_t pool = arena + runner::kPoolOverhead + padding;
  const std::string way_out =
      model.ram_advice.empty() ? "use --optimize ram, a smaller model or a board with more memory" : model.ram_advice;
  map.arena = {chooser.place(kArena, pool, memories_for(0), Reader::Core, way_out, !model.ram_advice.empty()).memory,
               arena};
  for (size_t part = 1; part < kArenaRegions.size(); ++part) {
    PlacedPart& placed = map.further_arenas[part - 1] = {board.data_memory, model.region_bytes[kArenaRegions[part]]};
    if (placed.bytes == 0) continue;
    placed.memory =
        chooser.place(kArena, placed.bytes + runner::kPoolOverhead, memories_for(part), Reader::Core).memory;
  }
  map.misfits = chooser.misfits();
  return map;
}

MemoryMap choose_memories(const CompiledModel& model, uint64_t case_bytes, const BuildSettings& settings) {
  MemoryMap map = assign_memories(model, case_bytes, settings);
  Problems problems;
  for (const Misfit& misfit : map.misfits) {
    if (misfit.shortfall > 0) problems.add(Error(ExitCode::Unsupported, misfit.cause + "; " + misfit.way_out));
  }
  problems.throw_if_any();
  return map;
}

uint64_t limit_of(const BoardMemory& memory, const BuildSettings& settings) {
  const std::optional<BoardNpu>& npu = settings.board.npu;
  return !settings.target.npu.empty() && npu && npu->sram == memory.name ? npu->sram_limit : memory.size;
}

uint64_t capacity_of(const BoardMemory& memory, const BuildSettings& settings) {
  const bool shared = settings.image_address && memory.holds(*settings.image_address);
  return std::min(limit_of(memory, settings), shared ? *settings.image_address - memory.address : memory.size);
}

const BoardMemory& memory_of_image(const BuildSettings& settings) {
  const uint32_t address = settings.image_address.value();
  if (address % PTEKIT_ALIGNMENT != 0)
    bad_input("the placement {:#x} is not a multiple of {}", address, PTEKIT_ALIGNMENT);
  std::vector<std::string> ranges;
  for (const BoardMemory& memory : settings.board.memories) {
    if (memory.holds(address)) return memory;
    ranges.push_back(fmt::format("{} at {:#010x} to {:#010x}", memory.name, memory.address, memory.end() - 1));
  }
  bad_input("the placement {:#010x} is in no memory of {}{}, which has {}", address, printable(settings.board.name),
            settings.board.is_relinked ? " as QEMU runs it" : "", join(ranges));
}

void check_image_fits(const CompiledModel& model, const BuildSettings& settings) {
  const BoardMemory& memory = memory_of_image(settings);
  const uint64_t address = *settings.image_address;
  if (const std::string obstacle = obstacle_in(memory, model.npu ? Reader::CoreAndNpu : Reader::Core);
      !obstacle.empty()) {
    bad_input("the placement {:#010x} cannot work: {}", address, obstacle);
  }
  const uint64_t end = std::max(address, memory.address + limit_of(memory, settings));
  if (model.image.size() > end - address) {
    unsupported(
        "the image is too large: it has {} bytes, and {} are left in {} from {:#010x}; choose another placement",
        with_commas(model.image.size()), with_commas(end - address), memory.name, address);
  }
  if (!model.npu) return;
  if (const MemoryNames wanted = weight_memories(*model.npu, settings); std::ranges::count(wanted, memory.name) == 0) {
    bad_input("the placement {:#010x} is in {}, but {} keeps the weights in {}; choose an address there{}", address,
              memory.name, name_of(model.npu->mode), join(wanted, " or "),
              weights_are_in_sram(*model.npu, settings) ? ", or add --external-weights" : "");
  }
}

uint64_t arena_bytes(const CompiledModel& model) {
  return uint64_t{model.region_bytes[PTEKIT_ARENA]} + model.region_bytes[PTEKIT_STATE];
}

uint64_t working_bytes(const CompiledModel& model) {
  return std::reduce(model.region_bytes.begin(), model.region_bytes.end(), uint64_t{0});
}

}  // namespace ptekit
