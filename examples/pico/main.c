/* Tests the model against a known answer, then times it on the readings of a sensor that lies still. */
#include <stdio.h>
#include <string.h>

#include "model.h"
#include "pico/stdlib.h"

static uint8_t arena[MODEL_ARENA_SIZE] MODEL_ARENA_ATTRIBUTES;
static ptekit_model model;

int main(void) {
  stdio_init_all();
  ptekit_status status = model_init(&model, arena, NULL);
  if (status == PTEKIT_OK) status = model_self_test(&model);
  printf("self-test: %s\n", ptekit_status_text(status));

  while (status == PTEKIT_OK) {
    memset(model_input0(&model), 0, MODEL_INPUT0_BYTES);
    const uint32_t start = time_us_32();
    status = ptekit_run(&model, 0);
    printf("run: %s, in %lu us\n", ptekit_status_text(status), time_us_32() - start);
    sleep_ms(1000);
  }
  return 1;
}
