// What an Arduino sketch does with a generated library, on the example firmware's start-up code.
#include <kws.h>

extern "C" {
#include "console.h"
}

static uint8_t arena[KWS_ARENA_SIZE] KWS_ARENA_ATTRIBUTES;
static ptekit_model model;

extern "C" int main() {
  ptekit_status status = kws_init(&model, arena, nullptr);
  if (status == PTEKIT_OK) status = kws_self_test(&model);
  console_print(ptekit_status_text(status));
  console_print("\n");
  return status;
}
