// What stands before each command stream in an image, so that Arm's driver can take the two as one payload.
#pragma once

#include <stdint.h>

namespace ptekit::device::ethosu {

// Vela's COP1 format: a tag, then actions, each a word with its kind in the low byte.
struct PayloadHeader {
  uint32_t tag;
  uint32_t config_action;
  uint32_t config_word;
  uint32_t id_word;
  uint32_t no_actions[3];  // they align the commands to 16 bytes
  uint32_t commands_action;
};

// The last action counts words in 24 bits.
constexpr uint32_t kMostCommandBytes = 4 * 0xffffff;

constexpr PayloadHeader payload_header(uint32_t config_word, uint32_t id_word, uint32_t command_bytes) {
  const uint32_t words = command_bytes / 4;
  return {0x31504f43, 0x00100001, config_word, id_word, {5, 5, 5}, 2 | (words >> 16) << 8 | words << 16};
}

}  // namespace ptekit::device::ethosu
