#include "format/npz.h"

#include <minizip/unzip.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "base/error.h"
#include "base/spool.h"
#include "base/text.h"

namespace ptekit {
namespace {

// A file may unpack to 1 GiB, or to this many times its size, which real data does not reach.
constexpr uint64_t kNpzAllowance = uint64_t{1} << 30;
constexpr uint64_t kMostDeflation = 100;
constexpr std::string_view kNpySuffix = ".npy";

using ZipArchive = std::unique_ptr<void, int (*)(unzFile)>;

ZipArchive open_archive(ByteSpan file) {
  zlib_filefunc64_def io;
  fill_fopen64_filefunc(&io);
  io.zopen64_file = [](void*, const void* source, int) -> void* {
    const ByteSpan bytes = *static_cast<const ByteSpan*>(source);
    return fmemopen(const_cast<uint8_t*>(bytes.data()), bytes.size(), "rb");
  };
  // Otherwise minizip makes up the bytes that a truncated directory lacks.
  io.zerror_file = [](void*, void* stream) { return std::feof(static_cast<FILE*>(stream)); };
  ZipArchive archive(unzOpen2_64(&file, &io), unzClose);
  if (!archive) bad_input("the archive has no directory; the file is truncated or corrupt, so save it again");
  return archive;
}

struct ZipEntry {
  std::string name;
  unz_file_info64 info{};
  unz64_file_pos place{};
};

std::vector<ZipEntry> zip_directory(unzFile archive) {
  unz_global_info64 whole{};
  unzGetGlobalInfo64(archive, &whole);
  std::vector<ZipEntry> entries;
  std::string name(UINT16_MAX, '\0');
  while (entries.size() < whole.number_entry) {
    ZipEntry entry;
    if ((entries.empty() ? unzGoToFirstFile(archive) : unzGoToNextFile(archive)) != UNZ_OK ||
        unzGetCurrentFileInfo64(archive, &entry.info, name.data(), name.size(), nullptr, 0, nullptr, 0) != UNZ_OK ||
        unzGetFilePos64(archive, &entry.place) != UNZ_OK) {
      bad_input("the archive's directory is corrupt; save the file again");
    }
    entry.name = name.substr(0, entry.info.size_filename);
    entries.push_back(std::move(entry));
  }
  return entries;
}

// Before anything is unpacked, so that a ZIP bomb is refused at once.
void check_zip_entries(const std::vector<ZipEntry>& entries, uint64_t file_size) {
  const uint64_t most = std::max(kNpzAllowance, kMostDeflation * file_size);
  if (entries.empty()) bad_input("holds no arrays");
  uint64_t total = 0;
  for (const ZipEntry& entry : entries) {
    if (entry.name.ends_with("data.pkl")) {
      bad_input("was written by torch.save; write it with numpy.save(file, tensor.numpy())");
    }
    if (!entry.name.ends_with(kNpySuffix)) bad_input("holds '{}', which is not a .npy file", printable(entry.name));
    const uint64_t size = std::max(entry.info.uncompressed_size, entry.info.compressed_size);
    if (size > most - total) {
      bad_input("unpacks to more than 1 GiB, and {} times its size; save it with numpy.save", kMostDeflation);
    }
    total += size;
  }
}

void unpack(unzFile archive, const ZipEntry& entry, const FileBytes& file, Spool& spool) {
  if (const auto method = entry.info.compression_method; method != 0 && method != Z_DEFLATED) {
    bad_input("uses ZIP method {}; write it with numpy.savez or numpy.savez_compressed", method);
  }
  constexpr uint64_t kChunk = uint64_t{1} << 18;
  bool is_sound = unzGoToFilePos64(archive, &entry.place) == UNZ_OK && unzOpenCurrentFile(archive) == UNZ_OK;
  for (uint64_t left = entry.info.uncompressed_size; is_sound && left > 0;) {
    Bytes bytes(std::min(left, kChunk));
    is_sound = unzReadCurrentFile(archive, bytes.data(), bytes.size()) == std::ssize(bytes);
    release_pages_behind(file, spool.size(), bytes.size());
    spool.add(bytes);
    left -= bytes.size();
  }
  if (!is_sound) bad_input("cannot be unpacked; the file is corrupt");
  if (unzCloseCurrentFile(archive) != UNZ_OK) bad_input("fails its checksum; the file is corrupt");
}

}  // namespace

bool is_npz(ByteSpan file) {
  constexpr std::string_view kFirstMember = "PK\3\4";
  constexpr std::string_view kEmptyArchive = "PK\5\6";
  return text_of(file).starts_with(kFirstMember) || text_of(file).starts_with(kEmptyArchive);
}

std::vector<std::pair<std::string, FileBytes>> open_npz(const FileBytes& file,
                                                        const std::optional<std::string>& chosen) {
  if (!is_npz(file.bytes)) bad_input("is not a .npz file; write one with numpy.savez");
  const ZipArchive archive = open_archive(file.bytes);
  std::vector<ZipEntry> entries = zip_directory(archive.get());
  check_zip_entries(entries, file.bytes.size());
  std::vector<std::string> names;
  for (ZipEntry& entry : entries) {
    entry.name.resize(entry.name.size() - kNpySuffix.size());
    names.push_back(printable(entry.name));
  }
  std::erase_if(entries, [&](const ZipEntry& entry) { return chosen && entry.name != *chosen; });
  if (chosen && entries.empty()) bad_input("has no array '{}', only {}", printable(*chosen), join(names));

  Spool spool;
  for (const ZipEntry& entry : entries) {
    concerning(printable(entry.name) + ".npy", [&] { unpack(archive.get(), entry, file, spool); });
  }
  FileBytes rest = spool.finish();
  std::vector<std::pair<std::string, FileBytes>> members;
  for (const ZipEntry& entry : entries) {
    members.emplace_back(entry.name, FileBytes{rest.bytes.first(entry.info.uncompressed_size), rest.owner});
    rest.bytes = rest.bytes.subspan(entry.info.uncompressed_size);
  }
  return members;
}

std::vector<NpzMember> decode_npz(ByteSpan file) {
  std::vector<NpzMember> members;
  for (const auto& [name, npy] : open_npz({file}, {})) members.push_back({name, {npy.bytes.begin(), npy.bytes.end()}});
  return members;
}

}  // namespace ptekit
