// Reads an Ethos-U delegate's blob, its driver payload and its command stream.
#include "analyse/npu_listing.h"
#include "format/vela_blob.h"
#include "harness.h"

namespace ptekit::testing {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return allowing_errors([&] {
    const ByteSpan input(data, size);
    const ByteSpan bytes =
        text_of(input).starts_with("COP") ? input : read_vela_blob(input).payload.value_or(ByteSpan());
    const NpuPayload payload = read_npu_payload(bytes);
    require(payload.npu_name().starts_with("ethos-u"), "the NPU has a name");
    require(list_npu_commands(payload).size() <= payload.commands.size() / 4, "a command takes a word");
  });
}

}  // namespace ptekit::testing
