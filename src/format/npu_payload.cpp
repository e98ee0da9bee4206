#include "format/npu_payload.h"

#include "base/error.h"
#include "base/text.h"

namespace ptekit {
namespace {

constexpr size_t kMaxDriverActions = 64;  // Vela writes five

// COP1 is a list of actions, each a word with its kind in the low byte.
NpuPayload read_cop1(ByteSpan bytes) {
  enum Action : uint8_t { Config = 1, Commands = 2, Nothing = 5 };
  NpuPayload payload{.format = "COP1"};
  bool configured = false;
  uint64_t at = 4;
  const auto next_word = [&] { return read_at<uint32_t>(bytes, std::exchange(at, at + 4), "a driver action"); };
  for (size_t count = 0; count < kMaxDriverActions; ++count) {
    const uint32_t action = next_word();
    switch (action & 0xff) {
      case Config:
        payload.config_word = next_word();
        payload.id_word = next_word();
        configured = true;
        break;
      case Commands: {
        if (!configured) bad_input("the driver payload does not say which NPU it is for");
        const uint64_t words = (action >> 16) | (action & 0xff00) << 8;
        payload.commands = slice(bytes, at, words * 4, "the command stream");
        return payload;
      }
      case Nothing:
        break;
      default:
        bad_input("the driver payload has the unknown action {} at offset {}", action & 0xff, at - 4);
    }
  }
  bad_input("the driver payload has no command stream among its first {} actions", kMaxDriverActions);
}

// COP2 is a 16-byte header and typed entries. That of the command stream opens with metadata of a stated length.
NpuPayload read_cop2(ByteSpan bytes) {
  constexpr uint32_t kCommandStreamEntry = 1;
  const auto major = read_at<uint16_t>(bytes, 4, "the payload's version");
  if (major != 1) bad_input("the driver payload is COP2 version {}, but ptekit reads version 1", major);
  ByteSpan entries = slice(bytes, 16, read_at<uint64_t>(bytes, 8, "the payload's length"), "the driver payload");
  for (size_t count = 0; count < kMaxDriverActions && !entries.empty(); ++count) {
    const ByteSpan entry = slice(entries, 8, read_at<uint32_t>(entries, 4, "an entry's length"), "an entry");
    if (read_at<uint32_t>(entries, 0, "an entry's type") == kCommandStreamEntry) {
      const ByteSpan metadata = slice(entry, 4, read_at<uint32_t>(entry, 0, "the metadata's length"), "the metadata");
      if (!text_of(metadata).starts_with("VEUM")) bad_input("the command stream's metadata does not start with 'VEUM'");
      return {.format = "COP2",
              .config_word = read_at<uint32_t>(metadata, 12, "the metadata"),
              .id_word = read_at<uint32_t>(metadata, 16, "the metadata"),
              .fast_scratch_bytes = read_at<uint64_t>(metadata, 24, "the metadata"),
              .commands = entry.subspan(4 + metadata.size())};
    }
    entries = entries.subspan(8 + entry.size());
  }
  bad_input("the driver payload has no command stream");
}

}  // namespace

std::string NpuPayload::npu_name() const {
  constexpr int kNumbers[] = {55, 65, 85};
  return fmt::format("ethos-u{}-{}", kNumbers[static_cast<size_t>(product())], macs_per_cycle());
}

std::string NpuPayload::architecture() const {
  return fmt::format("{}.{}.{}", id_word >> 28, (id_word >> 20) & 0xff, (id_word >> 16) & 15);
}

NpuPayload read_npu_payload(ByteSpan bytes) {
  const std::string_view tag = text_of(bytes).substr(0, 4);
  if (tag != "COP1" && tag != "COP2")
    bad_input("the driver payload starts with '{}', not COP1 or COP2", printable(tag));
  NpuPayload payload = tag == "COP1" ? read_cop1(bytes) : read_cop2(bytes);
  if (payload.product() > NpuProduct::U85) {
    bad_input("the driver payload is for an unknown NPU, whose CONFIG is {:#010x}", payload.config_word);
  }
  return payload;
}

}  // namespace ptekit
