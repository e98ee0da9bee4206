// The stack that a generated header states.
//
// The user's compiler decides the frames, and `generate` runs none. So each kernel has an allowance, to which
// tests/compilers holds the bound that stack.h reads from each compiler's code.
#pragma once

#include "image/compiled_model.h"
#include "target/target.h"

namespace ptekit {

// In bytes, with all that the kernel calls.
uint32_t stack_allowance(const Kernel& kernel);

struct TaskStack {
  uint32_t saved_registers = 0;  // by an interrupt, and by the RTOS that it lets switch tasks; part of the other two
  uint32_t for_run = 0;
  uint32_t for_self_test = 0;
};

TaskStack task_stack(const CompiledModel& model, const Target& target);

}  // namespace ptekit
