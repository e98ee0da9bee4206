#include "base/spool.h"

#include <cerrno>
#include <fstream>

#include "base/error.h"

namespace ptekit {

void Spool::add(ByteSpan bytes) {
  constexpr size_t kMostInMemory = size_t{2} << 20;
  append(pending_, bytes);
  size_ += bytes.size();
  if (pending_.size() > kMostInMemory) flush();
}

void Spool::flush() {
  if (!folder_) folder_ = std::make_unique<TemporaryFolder>();
  std::ofstream file(folder_->path() / "spool", std::ios::binary | std::ios::app);
  if (!(file << text_of(pending_) << std::flush)) {
    fail(ExitCode::ToolFailed, "cannot write in {}: {}; set TMPDIR to a folder with more room",
         folder_->path().string(), std::strerror(errno));
  }
  pending_.clear();
}

FileBytes Spool::finish() {
  if (!folder_) return own_bytes(std::move(pending_));
  flush();
  return read_own_file(folder_->path() / "spool");  // the mapping outlives the file's name
}

}  // namespace ptekit
