#include "base/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/spool.h"
#include "base/text.h"

namespace ptekit {
namespace {

[[noreturn]] void fail_on(const Path& path, std::string_view action, int error_number = errno) {
  if (error_number == ENOMEM) throw std::bad_alloc();
  bad_input("{}: cannot {}: {}", printable(path.string()), action, std::strerror(error_number));
}

Bytes read_stream(const Descriptor& file, const Path& path) {
  constexpr size_t kChunk = size_t{1} << 16;
  constexpr size_t kLimit = size_t{1} << 30;
  Bytes bytes;
  while (bytes.size() < kLimit) {
    const size_t filled = bytes.size();
    bytes.resize(filled + kChunk);
    const ssize_t count = read(file.get(), bytes.data() + filled, kChunk);
    if (count < 0) fail_on(path, "read");
    bytes.resize(filled + count);
    if (count == 0) return bytes;
  }
  bad_input("{}: more than 1 GiB came through the pipe; save it as a file first", printable(path.string()));
}

bool write_all(const Descriptor& file, ByteSpan bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file.get(), bytes.data(), bytes.size());
    if (count < 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

void make_folder_of(const Path& path) {
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  if (error) fail_on(path.parent_path(), "make the folder", error.value());
}

struct Unmapper {
  size_t size;
  void operator()(void* start) const { munmap(start, size); }
};

// Paths with no links in them.
struct InputFiles {
  std::mutex mutex;
  std::set<Path> paths;
};

InputFiles& input_files() {
  static InputFiles files;
  return files;
}

void note_input(const Path& path) {
  std::error_code error;
  Path real = canonical(path, error);
  const std::scoped_lock lock(input_files().mutex);
  if (!error) input_files().paths.insert(std::move(real));
}

}  // namespace

bool is_input(const Path& path) {
  std::error_code ignored;
  const std::scoped_lock lock(input_files().mutex);
  return input_files().paths.contains(canonical(path, ignored));
}

FileBytes own_bytes(Bytes bytes) {
  auto owner = std::make_shared<const Bytes>(std::move(bytes));
  return {*owner, owner};
}

FileBytes read_file(const Path& path) {
  note_input(path);
  return read_own_file(path);
}

FileBytes read_own_file(const Path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status = {};
  if (!file.is_open() || fstat(file.get(), &status) != 0) fail_on(path, "open");
  if (S_ISFIFO(status.st_mode)) return own_bytes(read_stream(file, path));
  if (!S_ISREG(status.st_mode)) {
    bad_input("{}: is a {}; name a file", printable(path.string()), S_ISDIR(status.st_mode) ? "folder" : "device");
  }
  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) return {};
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) fail_on(path, "map");
  return {{static_cast<const uint8_t*>(start), size}, std::shared_ptr<void>(start, Unmapper{size})};
}

void release_pages(const FileBytes& file) {
  if (const auto* mapping = std::get_deleter<Unmapper>(file.owner)) {
    madvise(const_cast<void*>(file.owner.get()), mapping->size, MADV_DONTNEED);
  }
}

std::string read_text(const Path& path) { return std::string(text_of(read_file(path).bytes)); }

void write_file(const Path& path, ByteSpan bytes) {
  // Renaming would replace a device or a pipe, such as /dev/stdout, instead of writing to it.
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) {
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream.is_open() || !write_all(stream, bytes)) fail_on(path, "write");
    return;
  }
  make_folder_of(path);
  static std::atomic<unsigned> serial;
  const Path draft = path.parent_path() / fmt::format(".ptekit-{}-{}.tmp", getpid(), serial++);
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (!file.is_open()) fail_on(path, "write");
  if (!write_all(file, bytes) || rename(draft.c_str(), path.c_str()) != 0) {
    const int error_number = errno;
    unlink(draft.c_str());
    fail_on(path, "write", error_number);
  }
}

void write_if_changed(const Path& path, ByteSpan bytes) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored) && std::ranges::equal(read_own_file(path).bytes, bytes)) return;
  write_file(path, bytes);
}

FileLock::FileLock(const Path& path) {
  make_folder_of(path);
  file_.reset(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file_.is_open() || flock(file_.get(), LOCK_EX) != 0) fail_on(path, "lock");
}

void FileLock::share_with_children() { fcntl(file_.get(), F_SETFD, 0); }

}  // namespace ptekit
