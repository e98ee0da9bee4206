// Carries out a board's list of register writes and waits.
#pragma once

#include <stdint.h>

// As RegisterStep in src/target/board.h. An action of 0 ends the list.
struct LinkedStep {
  uint8_t action;
  uint8_t bytes;
  uint16_t skipped;
  uint32_t address;
  uint32_t mask;
  uint32_t value;
};

// Returns null, or the step that waited in vain. It uses no RAM, not even a stack, and keeps its step in r0.
extern "C" const LinkedStep* ptekit_run_steps(const LinkedStep* steps);
extern "C" const uint8_t ptekit_run_steps_end[];
