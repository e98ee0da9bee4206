// UF2, the file that is copied to the USB drive of a chip's boot loader. Each block of 512 bytes holds one page of 256.
#pragma once

#include "base/bytes.h"

namespace ptekit {

// The pages are filled out as erased flash.
Bytes encode_uf2(uint32_t address, ByteSpan bytes, uint32_t family);

}  // namespace ptekit
