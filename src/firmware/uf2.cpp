#include "firmware/uf2.h"

namespace ptekit {

Bytes encode_uf2(uint32_t address, ByteSpan bytes, uint32_t family) {
  constexpr uint32_t kPage = 256;
  constexpr uint32_t kBlock = 512;
  constexpr uint32_t kHasFamily = 0x2000;
  Bytes pages(address % kPage, 0xff);
  append(pages, bytes);
  pages.resize(round_up<size_t>(pages.size(), kPage), 0xff);
  const auto count = static_cast<uint32_t>(pages.size() / kPage);
  Bytes file;
  for (uint32_t page = 0; page < count; ++page) {
    const uint32_t target = (address / kPage + page) * kPage;
    for (const uint32_t word : {0x0a324655U, 0x9e5d5157U, kHasFamily, target, kPage, page, count, family}) {
      append_value(file, word);
    }
    append(file, ByteSpan(pages).subspan(size_t{page} * kPage, kPage));
    file.resize(size_t{page + 1} * kBlock - 4);
    append_value(file, 0x0ab16f30U);
  }
  return file;
}

}  // namespace ptekit
