// Finds the parts of a loaded image.
#pragma once

#include "runtime/image.h"

namespace ptekit::device {

template <class T>
const T* at_offset(const void* base, int32_t offset) {
  return reinterpret_cast<const T*>(static_cast<const uint8_t*>(base) + offset);
}

inline const ImageHeader* image_of(const ptekit_model* model) {
  return reinterpret_cast<const ImageHeader*>(model->regions[kConstantRegion]);
}

// Null if there is no such entry point.
inline const EntryRecord* entry_of(const ptekit_model* model, uint32_t entry) {
  const ImageHeader* image = image_of(model);
  return entry < image->entries.count ? at_offset<EntryRecord>(image, image->entries.offset) + entry : nullptr;
}

// Null if the firmware lacks the kernel.
inline const ptekit_kernel* find_kernel(const ptekit_model* model, uint32_t id) {
  for (size_t row = 0; row < model->kernel_count; ++row) {
    if (model->kernels[row].id == id) return &model->kernels[row];
  }
  return nullptr;
}

}  // namespace ptekit::device
