/* Has the public calls of Arm's Ethos-U driver, and drives the U55 of a Corstone-300 by polling. It refuses what that
 * driver refuses, and prints a letter for each call. */
#include <stdbool.h>
#include <stddef.h>

#include "console.h"

#define NPU(offset) (*(volatile uint32_t*)(0x48102000 + (offset)))

struct ethosu_driver {
  bool is_reserved;
  int waits_left; /* 0 without a job */
};

static struct ethosu_driver the_driver;

struct ethosu_driver* ethosu_reserve_driver(void) {
  console_print("<");
  if (the_driver.is_reserved) console_exit(1); /* it would wait for ever */
  the_driver.is_reserved = true;
  return &the_driver;
}

void ethosu_release_driver(struct ethosu_driver* driver) {
  console_print(">");
  driver->is_reserved = false;
  driver->waits_left = 0;
}

static int start(struct ethosu_driver* driver, const uint32_t* commands, uint32_t words, const uint64_t* addresses,
                 int count) {
  if ((uintptr_t)commands % 16 != 0 || driver->waits_left != 0) return -1;
  NPU(0x0c) = 1;
  while ((NPU(0x04) & 8) != 0) {
  }
  NPU(0x10) = (uintptr_t)commands;
  NPU(0x20) = 4 * words;
  NPU(0x1c) = 2;
  NPU(0x3c) = 0x13; /* only the weights are on the external port */
  for (int region = 0; region < count; ++region) {
    if (addresses[region] % 16 != 0) return -1;
    NPU(0x80 + 8 * region) = (uint32_t)addresses[region];
  }
  NPU(0x08) = 1;
  driver->waits_left = 2;
  return 0;
}

/* `context` is a string to print. One that starts with '!' makes the job fail. */
int ethosu_invoke_async(struct ethosu_driver* driver, const void* payload, int bytes, uint64_t* addresses,
                        const size_t* sizes, int count, void* context) {
  const uint32_t* word = payload;
  const uint32_t* const end = word + bytes / 4;
  bool is_configured = false;
  console_print(context);
  if (*(const char*)context == '!' || !driver->is_reserved || *word++ != 0x31504f43 || sizes[1] == 0) return -1;
  for (; word < end; ++word) {
    const uint32_t action = *word & 0xff;
    if (action == 1) {
      is_configured = word[1] == NPU(0x28) && word[2] >> 28 == NPU(0x00) >> 28;
      word += 2;
    } else if (action == 2) {
      const uint32_t words = *word >> 16 | (*word & 0xff00) << 8;
      return is_configured && word + 1 + words == end ? start(driver, word + 1, words, addresses, count) : -1;
    } else if (action != 5) {
      break;
    }
  }
  return -1;
}

/* The first time that it is asked, a job is still running. */
int ethosu_wait(struct ethosu_driver* driver, bool blocks) {
  if (driver->waits_left == 0) return -2;
  driver->waits_left = blocks ? 0 : driver->waits_left - 1;
  console_print(blocks ? "W" : "w");
  if (driver->waits_left > 0) return 1;
  return (NPU(0x04) & 0x20) != 0 ? 0 : -1;
}

int ethosu_invoke_v3(struct ethosu_driver* driver, const void* payload, int bytes, uint64_t* addresses,
                     const size_t* sizes, int count, void* context) {
  if (ethosu_invoke_async(driver, payload, bytes, addresses, sizes, count, context) != 0) return -1;
  return ethosu_wait(driver, true);
}
