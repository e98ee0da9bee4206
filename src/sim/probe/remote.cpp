#include "sim/probe/remote.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <numeric>

#include "base/text.h"
#include "sim/gdb/stub.h"

namespace ptekit {
namespace {

constexpr size_t kLargestPacket = 16 << 10;

std::string hex_of(ByteSpan bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const uint8_t byte : bytes) text += {kDigits[byte >> 4], kDigits[byte & 15]};
  return text;
}

std::optional<Bytes> bytes_of_hex(std::string_view text) {
  if (text.size() % 2 != 0) return std::nullopt;
  Bytes bytes(text.size() / 2);
  for (size_t i = 0; i < bytes.size(); ++i) {
    const std::string_view digits = text.substr(2 * i, 2);
    if (std::from_chars(digits.begin(), digits.end(), bytes[i], 16).ptr != digits.end()) return std::nullopt;
  }
  return bytes;
}

std::string escaped_for_packet(ByteSpan bytes) {
  std::string text;
  for (const char byte : text_of(bytes)) {
    const bool is_special = byte == '#' || byte == '$' || byte == '}' || byte == '*';
    if (is_special) text += '}';
    text += is_special ? static_cast<char>(byte ^ 0x20) : byte;
  }
  return text;
}

// Undoes escapes, and runs: "0* " is four zeros.
std::string expanded_packet(std::string_view raw) {
  constexpr int kRunBias = 29;
  std::string text;
  for (size_t at = 0; at < raw.size(); ++at) {
    const bool has_next = at + 1 < raw.size();
    if (raw[at] == '}' && has_next) {
      text += static_cast<char>(raw[++at] ^ 0x20);
    } else if (raw[at] == '*' && has_next && !text.empty()) {
      text.append(std::max(raw[++at] - kRunBias, 0), text.back());
    } else {
      text += raw[at];
    }
  }
  return text;
}

std::string checksum_of(std::string_view text) {
  return fmt::format("{:02x}", std::accumulate(text.begin(), text.end(), 0U) % 256);
}

bool is_stop_report(std::string_view packet) {
  return packet.size() >= 3 && (packet[0] == 'S' || packet[0] == 'T') && bytes_of_hex(packet.substr(1, 2));
}

// Returns false at the deadline.
bool wait_until_ready(int socket, int16_t event, const Deadline& deadline) {
  for (;;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline.value() - std::chrono::steady_clock::now());
    if (left.count() <= 0) return false;
    pollfd waiting{socket, event, 0};
    if (poll(&waiting, 1, static_cast<int>(std::min<int64_t>(left.count(), 60'000))) > 0) return true;
  }
}

// Returns an errno.
int connect_within(int socket, const addrinfo& to, Seconds patience) {
  if (connect(socket, to.ai_addr, to.ai_addrlen) == 0) return 0;
  if (errno != EINPROGRESS) return errno;
  if (!wait_until_ready(socket, POLLOUT, deadline_in(patience))) return ETIMEDOUT;
  int error = 0;
  socklen_t size = sizeof error;
  getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size);
  return error;
}

}  // namespace

ServerAddress ServerAddress::parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  const std::string_view digits = colon != std::string_view::npos ? text.substr(colon + 1) : "";
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  ServerAddress address{std::string(host)};
  const bool is_number = std::from_chars(digits.begin(), digits.end(), address.port).ptr == digits.end();
  if (host.empty() || host.find_first_of("/ ") != std::string_view::npos || !is_number || address.port == 0) {
    bad_input("--probe '{}': expected the HOST:PORT of a GDB server, such as localhost:3333", printable(text));
  }
  return address;
}

std::string ServerAddress::text() const {
  return printable(fmt::format("{}:{}", host.find(':') != std::string::npos ? "[" + host + "]" : host, port));
}

GdbRemote::GdbRemote(const ServerAddress& address, Seconds patience) : name_(address.text()), patience_(patience) {
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &wanted, &found)) {
    fail(ExitCode::ToolFailed, "cannot find the host of --probe {}: {}", name_, gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, &freeaddrinfo);
  int error = 0;
  for (const addrinfo* to = found; to != nullptr; to = to->ai_next) {
    socket_.reset(socket(to->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    error = socket_.is_open() ? connect_within(socket_.get(), *to, patience) : errno;
    if (error == 0) break;
  }
  if (error != 0) {
    fail(ExitCode::ToolFailed, "cannot connect to a GDB server at {}: {}; start one, such as OpenOCD or pyOCD", name_,
         std::strerror(error));
  }
  const int on = 1;
  setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

void GdbRemote::attach() {
  constexpr std::string_view kSize = "PacketSize=";
  send("+");
  features_ = ask("qSupported:xmlRegisters=arm");
  if (const size_t at = features_.find(kSize); at != std::string::npos) {
    const std::string_view digits = std::string_view(features_).substr(at + kSize.size());
    std::from_chars(digits.begin(), digits.end(), packet_size_, 16);
    packet_size_ = std::clamp<size_t>(packet_size_, 64, kLargestPacket);
  }
  send_request("?");
  if (await_stop(deadline_in(patience_ / 4))) return;
  send({&kGdbInterrupt, 1});
  if (!await_stop(deadline_in(patience_))) give_up("it cannot halt the core");
}

void GdbRemote::give_up(std::string_view cause) {
  socket_.reset();
  fail(ExitCode::ToolFailed, "lost the GDB server at {}: {}; check its log, the probe's cable and the board's power",
       name_, cause);
}

void GdbRemote::send(std::string_view text) {
  while (!text.empty()) {
    if (!is_usable()) give_up("the connection is closed");
    const ssize_t count = ::send(socket_.get(), text.data(), text.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      text.remove_prefix(count);
    } else if (errno != EAGAIN && errno != EINTR) {
      give_up("it closed the connection");
    } else if (!wait_until_ready(socket_.get(), POLLOUT, deadline_in(patience_))) {
      give_up("it takes no more data");
    }
  }
}

void GdbRemote::send_request(std::string_view packet) {
  remarks_.clear();
  last_sent_ = fmt::format("${}#{}", packet, checksum_of(packet));
  send(last_sent_);
}

std::optional<char> GdbRemote::next_byte(const Deadline& deadline) {
  while (taken_ == received_.size()) {
    if (!wait_until_ready(socket_.get(), POLLIN, deadline)) return std::nullopt;
    // A server that sends its "+" and its answer apart would otherwise wait for a delayed acknowledgement each time.
    const int on = 1;
    setsockopt(socket_.get(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
    std::array<char, kLargestPacket> chunk;
    const ssize_t count = recv(socket_.get(), chunk.data(), chunk.size(), 0);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) give_up("it closed the connection");
    received_.assign(chunk.data(), std::max<ssize_t>(count, 0));
    taken_ = 0;
  }
  return received_[taken_++];
}

// Nothing if none has started by the deadline. What the server prints on the way is kept as remarks.
std::optional<std::string> GdbRemote::next_packet(const Deadline& deadline) {
  constexpr int kMostRepeats = 5;
  for (int repeats = 0; repeats <= kMostRepeats;) {
    const std::optional<char> first = next_byte(deadline);
    if (!first) return std::nullopt;
    if (*first == '-') {
      ++repeats;
      send(last_sent_);
    }
    if (*first != '$') continue;
    std::string raw;
    for (const Deadline rest = deadline_in(patience_); raw.size() < 3 || raw[raw.size() - 3] != '#';) {
      const std::optional<char> byte = next_byte(rest);
      if (!byte || raw.size() > 64 * kLargestPacket) give_up("one of its packets does not end");
      raw += *byte;
    }
    const std::string_view body = std::string_view(raw).substr(0, raw.size() - 3);
    const bool is_whole = lower_case(raw.substr(raw.size() - 2)) == checksum_of(body);
    send(is_whole ? "+" : "-");
    if (!is_whole) {
      ++repeats;
      continue;
    }
    std::string packet = expanded_packet(body);
    const std::optional<Bytes> printed = packet.starts_with('O') ? bytes_of_hex(packet.substr(1)) : std::nullopt;
    if (!printed) return packet;
    if (remarks_.size() < 200) remarks_ += text_of(*printed);
  }
  give_up("packets keep arriving damaged");
}

std::string GdbRemote::ask(std::string_view packet, Seconds patience) {
  patience = std::max(patience, patience_);
  send_request(packet);
  for (const Deadline deadline = deadline_in(patience);;) {
    std::optional<std::string> answer = next_packet(deadline);
    if (!answer && packet.starts_with("qSupported")) {
      socket_.reset();
      fail(ExitCode::ToolFailed, "{} does not answer as a GDB server; check the port, and close any other debugger",
           name_);
    }
    if (!answer) give_up(fmt::format("it has not answered for {:g} s", patience.count()));
    // Some servers report a stop unasked, on a connection or after a reset.
    if (!is_stop_report(*answer)) return std::move(*answer);
  }
}

void GdbRemote::require(std::string_view packet, std::string_view purpose, Seconds patience) {
  const std::string answer = ask(packet, patience);
  if (answer == "OK") return;
  fail(ExitCode::ToolFailed, "the GDB server at {} cannot {} ({}{}); see its log", name_, purpose,
       answer.empty() ? "it lacks the request" : printable(answer.substr(0, 80)),
       remarks_.empty() ? "" : ": " + printable(trim(remarks_)));
}

std::optional<std::string> GdbRemote::monitor(std::string_view command) {
  const std::string answer = ask("qRcmd," + hex_of(bytes_of(command)));
  if (answer.empty() || answer.starts_with('E')) return std::nullopt;
  return remarks_;
}

std::string GdbRemote::read_document(std::string_view kind, std::string_view file) {
  constexpr size_t kLargestDocument = 1 << 20;
  std::string text;
  if (features_.find(fmt::format("qXfer:{}:read+", kind)) == std::string::npos) return text;
  while (text.size() < kLargestDocument) {
    const std::string part =
        ask(fmt::format("qXfer:{}:read:{}:{:x},{:x}", kind, file, text.size(), bytes_per_packet()));
    if (!part.starts_with('m') && !part.starts_with('l')) return "";
    text += part.substr(1);
    if (part.starts_with('l') || part.size() == 1) break;
  }
  return text;
}

// Each may take two characters, after the request and its address.
size_t GdbRemote::bytes_per_packet() const { return (packet_size_ - 32) / 2 / 4 * 4; }

std::optional<Bytes> GdbRemote::try_read(uint32_t address, size_t size) {
  Bytes bytes;
  while (bytes.size() < size) {
    const size_t count = std::min(size - bytes.size(), bytes_per_packet());
    const std::optional<Bytes> part = bytes_of_hex(ask(fmt::format("m{:x},{:x}", address + bytes.size(), count)));
    if (!part || part->empty() || part->size() > count) return std::nullopt;
    append(bytes, *part);
  }
  return bytes;
}

Bytes GdbRemote::read(uint32_t address, size_t size) {
  std::optional<Bytes> bytes = try_read(address, size);
  if (!bytes) {
    fail(ExitCode::ToolFailed,
         "the GDB server at {} cannot read {} bytes at {:#010x}; check that --board is this board", name_,
         with_commas(size), address);
  }
  return std::move(*bytes);
}

void GdbRemote::write(uint32_t address, ByteSpan bytes) {
  for (size_t at = 0; at < bytes.size(); at += bytes_per_packet()) {
    const ByteSpan part = bytes.subspan(at, std::min(bytes.size() - at, bytes_per_packet()));
    const std::string place = fmt::format("{:x},{:x}:", address + at, part.size());
    std::string answer = takes_binary_ ? ask("X" + place + escaped_for_packet(part)) : "";
    takes_binary_ = !answer.empty();
    if (!takes_binary_) answer = ask("M" + place + hex_of(part));
    if (answer == "OK") continue;
    fail(ExitCode::ToolFailed, "the GDB server at {} cannot write to {:#010x}; check that --board is this board", name_,
         address + at);
  }
}

void GdbRemote::write_flash(uint32_t address, ByteSpan bytes, Seconds patience) {
  for (size_t at = 0; at < bytes.size(); at += bytes_per_packet()) {
    const ByteSpan part = bytes.subspan(at, std::min(bytes.size() - at, bytes_per_packet()));
    require(fmt::format("vFlashWrite:{:x}:", address + at) + escaped_for_packet(part),
            fmt::format("write the flash at {:#010x}", address + at), patience);
  }
}

uint32_t GdbRemote::read_register(unsigned number) {
  const std::optional<Bytes> bytes = bytes_of_hex(ask(fmt::format("p{:x}", number)));
  if (!bytes || bytes->size() < 4) {
    fail(ExitCode::ToolFailed, "the GDB server at {} cannot read the core's register {}; see its log", name_, number);
  }
  return read_at<uint32_t>(*bytes, 0, "a register");
}

void GdbRemote::write_register(unsigned number, uint32_t value) {
  require(fmt::format("P{:x}={:08x}", number, __builtin_bswap32(value)),
          fmt::format("set the core's register {}", number));
}

bool GdbRemote::await_stop(const Deadline& deadline) {
  const std::optional<std::string> packet = next_packet(deadline);
  if (!packet) return false;
  if (packet->starts_with('W') || packet->starts_with('X')) give_up("it says that its target has gone");
  if (!is_stop_report(*packet)) give_up(fmt::format("it answered '{}' for a stop", printable(packet->substr(0, 80))));
  return true;
}

bool GdbRemote::resume(const Deadline& deadline) {
  send_request("c");
  if (await_stop(deadline)) return true;
  send({&kGdbInterrupt, 1});
  if (!await_stop(deadline_in(patience_))) give_up("the run timed out, and it cannot halt the core");
  return false;
}

}  // namespace ptekit
