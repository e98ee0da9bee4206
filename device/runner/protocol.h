// What ptekit and the runner say to each other.
//
// Started with the command line kJobCommand, the runner reads kJobFile and writes kResultFile through semihosting.
// The job is a count of calls, then for each its entry point and the bytes of its inputs; numbers are uint32_t. The
// results are Records. Started in any other way, the runner checks the test cases that are linked in, which
// runtime/cases.h describes.
//
// This file counts towards the version of an image, which a runner records and ptekit checks before it speaks to one.
#pragma once

#include <stdint.h>

namespace ptekit::runner {

constexpr char kJobCommand[] = "--ptekit-job";
constexpr char kJobFile[] = "job.bin";
constexpr char kResultFile[] = "results.bin";

// The semihosting operations that the runner uses.
enum Request : uint32_t { kOpen = 0x01, kWrite = 0x05, kRead = 0x06, kCommandLine = 0x15, kExitWithCode = 0x20 };

// The arena starts each call full of this, so a kernel that reads what it never wrote gives wild results.
constexpr uint8_t kFillByte = 0xcd;

// Bytes on each side of each region and of the stack that must stay kFillByte.
constexpr uint32_t kGuardBytes = 512;

// What the memory for the arena and the state needs beyond their sizes: three guards, and alignment.
constexpr uint32_t kPoolOverhead = 3 * kGuardBytes + 32;

// With this bit in its entry point, a call's inputs are followed by Watches, in order of step, and each step is
// reported.
constexpr uint32_t kHasWatches = 1U << 31;
constexpr int32_t kEndOfWatches = INT32_MAX;

// With this bit, a call is timed step by step, if the core has a cycle counter.
constexpr uint32_t kIsMeasured = 1U << 30;

struct StepTime {
  int32_t step;
  uint32_t cycles;
};

// An Ethos-U55 has four event counters. A beat is one transfer on a port's bus.
enum NpuEvent : uint32_t { kActiveCycles, kSramReadBeats, kSramWriteBeats, kExternalReadBeats, kNpuEventCount };

struct NpuJobCounts {
  uint64_t cycles;
  uint32_t events[kNpuEventCount];
};

// Bytes to send once a step has run.
struct Watch {
  int32_t step;
  uint32_t region;
  uint32_t offset;
  uint32_t bytes;
};

enum RecordKind : uint32_t {
  kStep = 1,  // step
  kCall,      // code: the stack that was used; the bytes of the outputs follow
  kDone,
  kRefused,      // code: the status that loading gave
  kFailed,       // step, code: the status that it gave
  kGuardBroken,  // code: a Guard
  kFault,        // step, code: the exception's number, and the fault fields
  kNpuJobs,      // code: how many the next kCall ran
  kWatched,      // step; the bytes of a Watch follow
  kStepTimes,    // code: how many StepTimes follow
  kNpuCounts,    // step; an NpuJobCounts follows
  kSetupFailed,  // code: the address of the register, or 0 in the board's source file; pc: where it faulted, or 0
};

enum Guard : uint32_t { kArenaGuard, kStateGuard, kStackGuard, kNpuScratchGuard };

struct Record {
  uint32_t kind;
  uint32_t code;
  int32_t step;
  uint32_t pc;
  uint32_t fault_status;  // CFSR, or 0 on a core without it
  uint32_t fault_address;
};

}  // namespace ptekit::runner
