// GDB servers for --probe, on the loopback address, each with a blank chip on QEMU behind it.
#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <csignal>
#include <future>

#include "base/text.h"
#include "sim/gdb/stub.h"
#include "sim/probe/remote.h"

namespace ptekit::testing {

inline std::vector<std::string> blank_qemu(const std::vector<std::string>& options) {
  std::vector<std::string> command = {"qemu-system-arm", "-nodefaults", "-display", "none"};
  command.insert(command.end(), options.begin(), options.end());
  return command;
}

// QEMU's own.
class QemuServer {
 public:
  explicit QemuServer(std::vector<std::string> options) : port_(Connection(uint16_t{0}).port()) {
    options.insert(options.end(), {"-S", "-gdb", "tcp:" + address(), "-pidfile", folder_.path() / "pid"});
    process_ = std::async(std::launch::async,
                          [options] { return run_process(blank_qemu(options), {.timeout = Seconds(240)}); });
    while (!listens() && process_.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
    }
  }

  ~QemuServer() {
    if (process_.wait_for(Seconds(0)) != std::future_status::ready)
      kill(std::stoi(read_text(folder_.path() / "pid")), SIGTERM);
  }

  std::string address() const { return fmt::format("127.0.0.1:{}", port_); }

 private:
  bool listens() const {
    try {
      return GdbRemote({"127.0.0.1", port_}, Seconds(60)).is_usable();
    } catch (const Error&) {
      return false;
    }
  }

  const TemporaryFolder folder_;
  uint16_t port_;
  std::future<ProcessResult> process_;
};

// A probe's server for an STM32F4, as strict as GDB's manual lets it be. Its flash takes only vFlash packets, in whole
// sectors. It has small packets, compresses its answers, and numbers xPSR otherwise than QEMU does.
class FlashServer {
 public:
  static constexpr uint32_t kFlash = 0x08000000;
  static constexpr uint32_t kFlashEnd = 0x08100000;

  struct Habits {
    int hangs_up_at_continue = -1;
    int resets_at_continue = -1;
    bool is_protected = false;  // it takes the packets, and changes nothing
    bool damages_a_packet = false;
  };

  explicit FlashServer(const Habits& habits) : habits_(habits) {
    process_ = std::async(std::launch::async, [this] {
      return stub_.run(blank_qemu({"-M", "netduinoplus2"}), {.timeout = Seconds(240)}, [this] { serve(); });
    });
  }

  ~FlashServer() {
    is_ending_ = true;
    client_.stop_listening();
    process_.wait();
  }

  std::string address() const { return fmt::format("127.0.0.1:{}", client_.port()); }

  // Each start and end so far. Ask only while no client is at work.
  const std::vector<std::pair<uint32_t, uint32_t>>& erased() const { return erased_; }

 private:
  static constexpr size_t kPacketSize = 0x400;

  static bool starts_sector(uint32_t address) {
    const uint32_t offset = address - kFlash;
    return address >= kFlash && address <= kFlashEnd && offset % (offset <= 0x10000 ? 0x4000 : 0x20000) == 0;
  }

  static uint32_t hex_after(const std::string& packet, size_t at) { return std::stoul(packet.substr(at), nullptr, 16); }

  static std::string unescaped(std::string_view text) {
    std::string bytes;
    for (size_t at = 0; at < text.size(); ++at) {
      EXPECT_NE(text[at], '$');
      bytes += text[at] == '}' ? static_cast<char>(text[++at] ^ 0x20) : text[at];
    }
    return bytes;
  }

  static std::string compressed(std::string text) {
    for (size_t at = 0; (at = text.find("00000", at)) != std::string::npos;) text.replace(at, 5, "0*!");
    return text;
  }

  static std::string part_of(std::string_view document, const std::string& request) {
    const std::string_view part = document.substr(hex_after(request, request.rfind(':') + 1), 100);
    return (part.size() < 100 ? "l" : "m") + std::string(part);
  }

  static std::string refuse(const std::string& packet) {
    ADD_FAILURE() << "refused " << printable(packet.substr(0, 40));
    return "E01";
  }

  std::string store(uint32_t address, std::string_view bytes) {
    for (size_t at = 0; at < bytes.size(); at += 1024) {
      std::string digits;
      for (const uint8_t byte : bytes_of(bytes.substr(at, 1024))) digits += {kDigits[byte >> 4], kDigits[byte & 15]};
      EXPECT_EQ(stub_.relay(fmt::format("M{:x},{:x}:{}", address + at, digits.size() / 2, digits)), "OK");
    }
    return "OK";
  }

  std::string answer_on_flash(const std::string& packet) {
    if (packet == "vFlashDone") {
      for (const auto& [start, bytes] : std::exchange(pending_, {})) {
        if (!habits_.is_protected) store(start, bytes);
      }
      written_up_to_ = 0;
      return "OK";
    }
    const uint32_t address = hex_after(packet, 12);
    if (packet.starts_with("vFlashErase:")) {
      const uint32_t size = hex_after(packet, packet.find(',') + 1);
      if (!starts_sector(address) || !starts_sector(address + size)) return refuse(packet);
      erased_.emplace_back(address, address + size);
      pending_[address] = std::string(size, '\xff');
      return "OK";
    }
    const std::string bytes = unescaped(std::string_view(packet).substr(packet.find(':', 12) + 1));
    for (auto& [start, sectors] : pending_) {
      if (address < std::max(start, written_up_to_) || address + bytes.size() > start + sectors.size()) continue;
      sectors.replace(address - start, bytes.size(), bytes);
      written_up_to_ = address + bytes.size();
      return "OK";
    }
    return refuse(packet);
  }

  std::string reset() {
    for (send_packet(stub_.connection(), "qRcmd,73797374656d5f7265736574");;) {  // system_reset
      if (receive_packet(stub_.connection()) == "OK") return "OK";
    }
  }

  std::string answer(const std::string& packet) {
    constexpr std::string_view kMap = R"(<?xml version="1.0"?>
<!DOCTYPE memory-map PUBLIC "+//IDN gnu.org//DTD GDB Memory Map V1.0//EN" "gdb-memory-map.dtd">
<memory-map>
  <memory type="flash" start="0x8000000" length="0x10000"><property name="blocksize">0x4000</property></memory>
  <memory type="flash" start="0x8010000" length="65536"><property name="blocksize">65536</property></memory>
  <memory type="flash" start="0x8020000" length="0xe0000"><property name="blocksize">0x20000</property></memory>
  <memory type="ram" start="0x20000000" length="0x20000"/>
</memory-map>)";
    constexpr std::string_view kRegisters =
        R"(<target><feature><reg name="pc" regnum="15"/><reg name="xPSR"/></feature></target>)";
    if (packet.size() + 4 > kPacketSize) return refuse(packet);
    if (packet.starts_with("qSupported")) return "PacketSize=400;qXfer:memory-map:read+;qXfer:features:read+";
    if (packet.starts_with("qXfer:memory-map:read::")) return part_of(kMap, packet);
    if (packet.starts_with("qXfer:features:read:target.xml:")) return part_of(kRegisters, packet);
    if (packet.starts_with("vFlash")) return answer_on_flash(packet);
    if (!pending_.empty() || packet.starts_with("Z0") || packet.starts_with("P19")) return refuse(packet);
    if (packet == "qRcmd,72657365742068616c74") {  // reset halt
      send_packet(client_, "O68616c7465640a");
      return reset();
    }
    if (packet.starts_with('q')) return "";
    if (packet == "D") return "OK";
    if (packet == "p10" || packet.starts_with("P10=")) return stub_.relay(packet.substr(0, 2) + "9" + packet.substr(3));
    if (packet.starts_with('X') || packet.starts_with('M')) {
      const uint32_t address = hex_after(packet, 1);
      if (address < kFlashEnd) return refuse(packet);
      if (packet[0] == 'X') return store(address, unescaped(std::string_view(packet).substr(packet.find(':') + 1)));
    }
    if (packet == "c" && ++continues_ == habits_.hangs_up_at_continue) throw ConnectionClosed{&client_};
    if (packet == "c" && continues_ == habits_.resets_at_continue) {
      reset();
      // QEMU's reset takes the stack and the entry from an ELF that it has loaded itself.
      stub_.relay("P19=00000001");
      stub_.relay("Pf=" + stub_.relay("m8000004,4"));
    }
    return compressed(stub_.relay(packet, {.debugger = &client_}));
  }

  void serve() {
    while (!is_ending_) {
      try {
        const std::string text = answer(receive_packet(client_));
        if (text.size() > 100 && std::exchange(habits_.damages_a_packet, false)) {
          client_.send("$" + text + "#xx");
          client_.receive_until('-');
        }
        send_packet(client_, text);
      } catch (const ConnectionClosed& closed) {
        if (closed.connection != &client_) throw;
        client_.drop_client();
      }
    }
  }

  static constexpr std::string_view kDigits = "0123456789abcdef";
  Habits habits_;
  const TemporaryFolder folder_;
  GdbStub stub_{folder_.path()};
  Connection client_{uint16_t{0}};
  std::map<uint32_t, std::string> pending_;  // the sectors that are erased, until vFlashDone
  uint32_t written_up_to_ = 0;
  std::vector<std::pair<uint32_t, uint32_t>> erased_;
  int continues_ = 0;
  std::atomic<bool> is_ending_ = false;
  std::future<ProcessResult> process_;
};

}  // namespace ptekit::testing
