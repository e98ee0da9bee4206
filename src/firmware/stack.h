// Bounds the stack of an inference by reading the linked code.
//
// A function's frame is the sum of everything in it that lowers the stack pointer, which holds for any path through it
// and for assembly too. The bound is the deepest chain of frames in the call graph. The one indirect call, in
// ptekit_step, may reach any function whose name starts with ptekit_kernel_.
#pragma once

#include "format/elf.h"

namespace ptekit {

// In bytes, a multiple of 8. Throws ToolFailed for recursion, another indirect call or a frame of unknown size.
uint32_t stack_bound(const ElfFile& elf, const std::vector<std::string>& roots);

}  // namespace ptekit
