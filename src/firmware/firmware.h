// A runner ELF, and what can be read from it.
#pragma once

#include "base/error.h"
#include "base/file.h"
#include "firmware/fit.h"
#include "format/elf.h"

namespace ptekit {

struct RegionUse {
  std::string name;  // such as "image", "arena2" or "npu_scratch", as its section is named
  std::string memory;
  uint32_t address = 0;
  uint32_t bytes = 0;
};

// A file for a flash programmer.
struct FlashFile {
  Path path;
  std::string memory;  // of a .bin file; the others hold their addresses themselves
  uint32_t address = 0;
  uint64_t bytes = 0;
};

struct Firmware {
  Path path;
  Path image_path;  // of an image that is placed at an address
  std::vector<FlashFile> flash_files;
  Bytes bytes;
  ElfFile elf;
  BuildSettings settings;
  std::string memory_mode;  // that it is laid out for, or "none"

  uint32_t code_bytes = 0;  // of the runtime, the kernels and their library routines
  uint32_t arena_bytes = 0;
  uint32_t further_arena_bytes = 0;
  uint32_t npu_scratch_bytes = 0;
  uint32_t fast_scratch_bytes = 0;
  uint32_t stack_bytes = 0;
  uint32_t static_bytes = 0;
  std::vector<MemoryUse> memories;  // those in use, by the runner too
  std::vector<RegionUse> regions;
  uint32_t image_address = 0;

  uint64_t working_bytes() const {
    return uint64_t{arena_bytes} + further_arena_bytes + npu_scratch_bytes + fast_scratch_bytes;
  }
  uint64_t ram_bytes() const { return working_bytes() + stack_bytes + static_bytes; }
};

// Of firmware that was linked, and so can still be measured.
class DoesNotFit : public Error {
 public:
  DoesNotFit(const Error& error, Firmware firmware)
      : Error(error), firmware_(std::make_shared<const Firmware>(std::move(firmware))) {}
  const Firmware& firmware() const { return *firmware_; }

 private:
  std::shared_ptr<const Firmware> firmware_;
};

// The section in which an ELF records its SettingTexts.
inline constexpr std::string_view kSettingsSection = ".ptekit.settings";

// The last step of a build: audits what the linker wrote, writes the stack bound into it, and checks that it fits.
Firmware finish_firmware(ByteSpan linked, const std::vector<Misfit>& misfits = {});

// Reads a finished ELF. Throws BadInput if it is not a runner that this version can talk to.
Firmware open_firmware(const Path& path);

}  // namespace ptekit
