#include "base/bytes.h"

#include <xxhash.h>

#include "base/error.h"

namespace ptekit {

ByteSpan slice(ByteSpan bytes, uint64_t offset, uint64_t size, std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    bad_input("{} needs {} bytes at offset {}, but the data ends at {}; the file is truncated or corrupt", what, size,
              offset, bytes.size());
  }
  return bytes.subspan(offset, size);
}

uint64_t hash_bytes(ByteSpan bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace ptekit
