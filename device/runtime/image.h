// The layout of an image, shared by the compiler that writes it and the runtime that walks it.
//
// An image is flat and position-independent: a header, tables, the steps of each entry point, and packed constants.
// Offsets count from the start of the image.
//
// An image's version is a digest of the device code that it was made for. The build derives it, as PTEKIT_IMAGE_VERSION
// in runtime/image_version.h, so any change here or to a kernel makes older images and runtimes refuse each other.
#pragma once

#include <stdint.h>

#include "ptekit.h"

// Defines a function that every generated library carries. It is emitted as inline functions are, so the linker keeps
// one copy for all the models of a firmware, with no flag asking it to.
#define PTEKIT_SHARED inline __attribute__((used))

namespace ptekit::device {

constexpr uint32_t kImageMagic = 0x494b5450;  // "PTKI"

// The image itself follows the writable regions, as the region that holds the constants.
constexpr uint32_t kConstantRegion = PTEKIT_REGION_COUNT;

// Regions that a cascade moves along its tensors, so that one step serves many bands of rows.
constexpr uint32_t kFirstCursor = kConstantRegion + 1;
constexpr uint32_t kCursors = 3;

// No Address leads to this one, through which a kernel finds the NPU.
constexpr uint32_t kNpuSlot = kFirstCursor + kCursors;
static_assert(sizeof(ptekit_model::regions) == (kNpuSlot + 1) * sizeof(uint8_t*), "a model has a pointer for each");

// A place in a region: the region in the low four bits, the offset above them.
struct Address {
  static constexpr uint32_t kRegionBits = 4;
  static constexpr uint32_t kMaxOffset = UINT32_MAX >> kRegionBits;

  static constexpr Address in(uint32_t region, uint32_t offset) { return {offset << kRegionBits | region}; }
  constexpr uint32_t region() const { return bits & ((1U << kRegionBits) - 1); }
  constexpr uint32_t offset() const { return bits >> kRegionBits; }

  uint32_t bits;
};

// The instructions that an image's kernels need.
enum InstructionSet : uint32_t {
  kNeedsThumb = 1U << 0,
  kNeedsThumb2 = 1U << 1,
  kNeedsDsp = 1U << 2,
  kNeedsFpu = 1U << 3,
  kNeedsMve = 1U << 4,
  kNeedsMveFloat = 1U << 5,
};

struct Table {
  uint32_t offset;
  uint32_t count;
};

struct ImageHeader {
  uint32_t magic;
  uint32_t version;
  uint32_t checksum;  // CRC-32 of everything after this field
  uint32_t size;
  uint32_t instruction_set;
  uint32_t region_sizes[PTEKIT_REGION_COUNT];
  Table kernel_ids;     // uint32_t, ascending
  Table entries;        // EntryRecord
  Table initial_state;  // the first bytes of the state; the rest starts as zero
};

struct EntryRecord {
  uint32_t name;  // ends with a zero byte
  Table inputs;   // TensorRecord
  Table outputs;  // TensorRecord
  Table steps;    // the count leaves out the kEndStep that closes them
};

struct TensorRecord {
  Address address;
  uint32_t bytes;
  uint16_t type;
  uint16_t rank;
  uint32_t shape;  // `rank` uint32_t sizes, then `rank` bytes of dim order
  float scale;
  int32_t zero_point;
};

// Kernel ids are hashes of the kernels' names, and never one of these.
constexpr uint32_t kEndStep = 0;
constexpr uint32_t kJumpStep = 1;
constexpr uint32_t kFirstKernelId = 16;

// The parameters follow directly, aligned to 4 bytes.
struct StepHeader {
  uint32_t kernel_id;
  int32_t next;  // the distance in bytes to the step that runs next
  uint32_t index : 20;
  uint32_t slot : 12;  // the kernel's row when the firmware has just this image's kernels, which spares a search
};

// Jumps unless all `count` booleans at `condition` are true. A count of 0 always jumps.
struct JumpParams {
  Address condition;
  uint32_t count;
  int32_t distance;  // in bytes, from this step to the destination
};

uint32_t image_checksum(const ImageHeader& image);

}  // namespace ptekit::device
