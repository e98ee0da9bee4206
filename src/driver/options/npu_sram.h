// How much SRAM Vela may plan with, so that it cascades where a board or a budget has little.
#pragma once

#include "image/compiled_model.h"

namespace ptekit {

// `board` may be empty. With an earlier result, the figure leaves out what else of that model lies in the same RAM.
std::optional<int64_t> sram_for_npu(const std::string& board, std::optional<int64_t> budget,
                                    const CompiledModel* earlier);

// Whether the NPU's share is too large, and a lower figure than the first is left to try.
bool should_export_again(const std::string& board, std::optional<int64_t> budget, const CompiledModel& model);

}  // namespace ptekit
