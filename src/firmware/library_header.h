// The C header of a generated library: its memories, its tensors, and a function that starts it.
#pragma once

#include "firmware/library.h"

namespace ptekit {

std::string library_header(const CompiledModel& model, const std::string& name, const LibraryOptions& options);

// The source that defines NAME_init and the accessors. They are symbols, so that other languages can call them.
std::string library_functions(const CompiledModel& model, const std::string& name);

// What the header lets a user put in a section.
std::vector<std::string> placeable_parts(const CompiledModel& model);

// "kws" as "KWS", and "npu-scratch" as "NPU_SCRATCH".
std::string macro_prefix(std::string name);

// Of C, and starting with a letter.
bool is_identifier(const std::string& name);

}  // namespace ptekit
