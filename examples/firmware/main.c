/* Starts the model, tests it, runs it once and prints the answer. It takes all that it knows from model.h. */
#include <string.h>

#include "console.h"
#include "model.h"

#ifdef MODEL_NPU_SCRATCH_SIZE
#include "npu.h"
#endif

enum { kMostShown = 16 };

/* C has no empty array. */
#define NOT_EMPTY(size) ((size) > 0 ? (size) : 1)

static uint8_t arena[NOT_EMPTY(MODEL_ARENA_SIZE)] MODEL_ARENA_ATTRIBUTES;
static uint8_t state[NOT_EMPTY(MODEL_STATE_SIZE)] MODEL_STATE_ATTRIBUTES;
static ptekit_model model;

static void require(const char* what, ptekit_status status) {
  console_print(what);
  console_print(": ");
  console_print(ptekit_status_text(status));
  console_print("\n");
  if (status != PTEKIT_OK) console_exit(1);
}

static void start_model(void) {
#ifdef MODEL_NPU_SCRATCH_SIZE
  static uint8_t scratch[NOT_EMPTY(MODEL_NPU_SCRATCH_SIZE)] MODEL_NPU_SCRATCH_ATTRIBUTES;
  static uint8_t fast_scratch[NOT_EMPTY(MODEL_FAST_SCRATCH_SIZE)] MODEL_FAST_SCRATCH_ATTRIBUTES;
  require("NPU", npu_start());
  require("init", model_init(&model, arena, state, &npu, scratch, fast_scratch));
#else
  require("init", model_init(&model, arena, state));
#endif
}

/* A product reads its sensor here. This gives ones to the first input, and zeros to any others. */
static void write_inputs(void) {
  model_input0_t* input = model_input0(&model);
  for (uint32_t i = 0; i < MODEL_INPUT0_ELEMENTS; ++i) input[i] = 1;
  ptekit_tensor other;
  for (uint32_t i = 1; ptekit_input(&model, 0, i, &other) == PTEKIT_OK; ++i) memset(other.data, 0, other.bytes);
}

static void print_output(void) {
  const model_output0_t* output = model_output0(&model);
  uint32_t largest = 0;
  console_print("output:");
  for (uint32_t i = 0; i < MODEL_OUTPUT0_ELEMENTS; ++i) {
    if (output[i] > output[largest]) largest = i;
    if (i >= kMostShown) continue;
    console_print(" ");
    console_print_number((float)output[i]);
  }
  console_print(MODEL_OUTPUT0_ELEMENTS > kMostShown ? " ...\nlargest: " : "\nlargest: ");
  console_print_count(largest);
  console_print("\n");
}

int main(void) {
  start_model();
  require("self-test", model_self_test(&model));
  write_inputs();
  require("run", ptekit_run(&model, 0));
  print_output();
  return 0;
}
