// The .bin, .hex and .uf2 files of firmware, which flash programmers take in place of the ELF.
//
// One .hex file holds everything. A .bin file has no addresses, so each memory gets its own: x.bin beside x.elf starts
// with the vector table, and any other is named for its address, as x.at-0x70000000.bin. A .uf2 file holds what
// x.bin does, for a board whose boot loader takes one.
#pragma once

#include "firmware/firmware.h"

namespace ptekit {

// By their addresses on the chip.
using LoadedBlocks = std::map<uint32_t, ByteSpan>;

// It points into the firmware.
LoadedBlocks loaded_blocks(const Firmware& firmware);

// Writes them beside `elf`, and for an image that is placed at an address a .hex file beside the file `image`.
// Firmware that is relinked for QEMU would not start on its board, and gets none.
std::vector<FlashFile> write_flash_files(const Firmware& firmware, const Path& elf, const Path& image);

// Those of an ELF or of an image, but not that file itself.
void remove_flash_files(const Path& file);

}  // namespace ptekit
