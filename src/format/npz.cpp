#include "format/npz.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/error.h"
#include "base/text.h"

namespace ptekit {
namespace {

constexpr std::string_view kZipLocalMagic = "PK\3\4";
constexpr std::string_view kZipEntryMagic = "PK\1\2";
constexpr std::string_view kZipEndMagic = "PK\5\6";
constexpr uint16_t kZipStored = 0;
constexpr uint16_t kZipDeflated = 8;
constexpr uint64_t kLargestNpz = uint64_t{1} << 30;  // unpacked; far more than any microcontroller takes

// An entry of the central directory. NumPy leaves the sizes in the local headers to ZIP64 fields, but not these.
struct ZipEntry {
  std::string name;
  uint16_t method = 0;
  uint32_t checksum = 0;
  uint32_t packed_size = 0;
  uint32_t size = 0;
  uint32_t local_header = 0;
};

std::vector<ZipEntry> zip_directory(ByteSpan file) {
  constexpr std::string_view kWhat = "the archive's directory";
  const size_t end = text_of(file).rfind(kZipEndMagic);
  if (end == std::string_view::npos) bad_input("the archive has no directory; the file is truncated");
  std::vector<ZipEntry> entries(read_at<uint16_t>(file, end + 10, kWhat));
  uint64_t at = read_at<uint32_t>(file, end + 16, kWhat);
  for (ZipEntry& entry : entries) {
    const auto half = [&](uint64_t offset) { return read_at<uint16_t>(file, at + offset, kWhat); };
    const auto word = [&](uint64_t offset) { return read_at<uint32_t>(file, at + offset, kWhat); };
    if (text_of(slice(file, at, 4, kWhat)) != kZipEntryMagic) bad_input("{} is corrupt", kWhat);
    entry = {
        std::string(text_of(slice(file, at + 46, half(28), kWhat))), half(10), word(16), word(20), word(24), word(42)};
    at += uint64_t{46} + half(28) + half(30) + half(32);
  }
  return entries;
}

Bytes inflated(ByteSpan packed, uint32_t size) {
  Bytes bytes(size);
  z_stream stream{.next_in = packed.data(),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = bytes.data(),
                  .avail_out = size};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) fail(ExitCode::ToolFailed, "zlib cannot start");
  const int status = inflate(&stream, Z_FINISH);
  inflateEnd(&stream);
  if (status != Z_STREAM_END || stream.avail_out != 0) bad_input("cannot be unpacked; the file is corrupt");
  return bytes;
}

Bytes unpacked(ByteSpan file, const ZipEntry& entry) {
  const ByteSpan header = slice(file, entry.local_header, 30, "its header");
  const uint64_t start = uint64_t{entry.local_header} + header.size() + read_at<uint16_t>(header, 26, "its header") +
                         read_at<uint16_t>(header, 28, "its header");
  const ByteSpan packed = slice(file, start, entry.packed_size, "its data");
  if (entry.method != kZipStored && entry.method != kZipDeflated) {
    bad_input("uses ZIP method {}; write it with numpy.savez or numpy.savez_compressed", entry.method);
  }
  Bytes bytes = entry.method == kZipStored ? Bytes(packed.begin(), packed.end()) : inflated(packed, entry.size);
  if (crc32_z(0, bytes.data(), bytes.size()) != entry.checksum) bad_input("fails its checksum; the file is corrupt");
  return bytes;
}

}  // namespace

bool is_npz(ByteSpan file) {
  return text_of(file).starts_with(kZipLocalMagic) || text_of(file).starts_with(kZipEndMagic);
}

std::vector<NpzMember> decode_npz(ByteSpan file) {
  constexpr std::string_view kSuffix = ".npy";
  if (!is_npz(file)) bad_input("is not a .npz file; write one with numpy.savez");
  std::vector<NpzMember> members;
  uint64_t total = 0;
  for (const ZipEntry& entry : zip_directory(file)) {
    if (entry.name.ends_with("data.pkl")) {
      bad_input("was written by torch.save; write it with numpy.save(file, tensor.numpy())");
    }
    if (!entry.name.ends_with(kSuffix)) bad_input("holds '{}', which is not a .npy file", printable(entry.name));
    total += std::max(entry.size, entry.packed_size);
    if (total > kLargestNpz) bad_input("unpacks to more than 1 GiB; save only the tensors of the calls to make");
    members.push_back({entry.name.substr(0, entry.name.size() - kSuffix.size()),
                       concerning(printable(entry.name), [&] { return unpacked(file, entry); })});
  }
  if (members.empty()) bad_input("holds no arrays");
  return members;
}

}  // namespace ptekit
