// Data that may be larger than memory.
#pragma once

#include "base/file.h"

namespace ptekit {

// Lets the system take back the pages of a mapped file that have been read. They are read again when they are needed.
void release_pages(const FileBytes& file);

// For one who reads a file in order: releases it once in every few megabytes.
inline void release_pages_behind(const FileBytes& file, uint64_t offset, uint64_t size) {
  constexpr uint64_t kStride = uint64_t{2} << 20;
  if (offset / kStride != (offset + size) / kStride) release_pages(file);
}

// Collects bytes in memory and, once they are many, in a temporary file.
class Spool {
 public:
  void add(ByteSpan bytes);
  uint64_t size() const { return size_; }
  FileBytes finish();

 private:
  void flush();

  Bytes pending_;
  uint64_t size_ = 0;
  std::unique_ptr<TemporaryFolder> folder_;
};

}  // namespace ptekit
