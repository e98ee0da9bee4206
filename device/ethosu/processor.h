// All that the driver asks of the processor that it runs on.
#pragma once

#include "ethosu/data_cache.h"

namespace ptekit::device::ethosu {

#if defined(__thumb__)

struct Processor {
  static uint32_t read(uintptr_t address) { return *reinterpret_cast<const volatile uint32_t*>(address); }
  static void write(uintptr_t address, uint32_t value) { *reinterpret_cast<volatile uint32_t*>(address) = value; }
  static void barrier() { asm volatile("dsb" ::: "memory"); }

  // An event that is sent before the sleep ends it at once, so none is lost.
  static void sleep() { asm volatile("wfe" ::: "memory"); }
  static void send_event() { asm volatile("sev" ::: "memory"); }

  static uint32_t read_register(uintptr_t block, uint32_t offset) { return read(block + offset); }
  static void write_register(uintptr_t block, uint32_t offset, uint32_t value) { write(block + offset, value); }

  static void flush(const void* data, size_t size) {
    Processor core;
    flush_data_cache(core, reinterpret_cast<uintptr_t>(data), size);
  }
};

#else

// Where no NPU is mapped into memory, ptekit_npu_config::registers is the address of one of these.
class RegisterAccess {
 public:
  virtual uint32_t read(uint32_t offset) = 0;
  virtual void write(uint32_t offset, uint32_t value) = 0;

 protected:
  ~RegisterAccess() = default;
};

struct Processor {
  static void barrier() {}
  static void sleep() {}
  static void send_event() {}
  static void flush(const void* /*data*/, size_t /*size*/) {}

  static uint32_t read_register(uintptr_t block, uint32_t offset) { return access(block).read(offset); }
  static void write_register(uintptr_t block, uint32_t offset, uint32_t value) { access(block).write(offset, value); }

 private:
  static RegisterAccess& access(uintptr_t block) {
    return *reinterpret_cast<RegisterAccess*>(block);  // NOLINT(performance-no-int-to-ptr)
  }
};

#endif

}  // namespace ptekit::device::ethosu
