// An Ethos-U as its driver sees it: the control registers and the interrupt line.
//
// A job is over by the time that the write which starts it returns. What silicon would ignore or leave undefined, such
// as a write to an unknown register, throws Faulted.
#pragma once

#include <array>
#include <functional>
#include <map>

#include "ethosu/processor.h"
#include "ptekit_npu.h"

namespace ptekit {

// A job, as the registers describe it.
struct QueuedJob {
  ptekit_npu_place commands{};
  uint32_t command_bytes = 0;
  std::array<ptekit_npu_place, 8> regions{};
};

class NpuRegisterBlock final : public device::ethosu::RegisterAccess {
 public:
  static constexpr uint32_t kBytes = 0x1000;

  struct Wiring {
    std::function<void(const QueuedJob&)> run;
    std::function<void(bool)> set_interrupt;
  };

  NpuRegisterBlock(uint32_t config_word, uint32_t id_word, Wiring wiring);

  uint32_t read(uint32_t offset) override;
  void write(uint32_t offset, uint32_t value) override;

  void finish_reset();

 private:
  void reset(uint32_t protection);
  void command(uint32_t bits);
  void set_interrupt(bool raised);
  bool is_resetting() const;
  bool is_setting(uint32_t offset) const;
  ptekit_npu_place place_in(uint32_t offset, uint32_t access_setting);

  uint32_t config_word_;
  uint32_t id_word_;
  Wiring wiring_;
  std::map<uint32_t, uint32_t> values_;  // by offset; an absent one is 0
};

}  // namespace ptekit
