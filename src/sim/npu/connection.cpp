#include "sim/npu/connection.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <numeric>

#include "base/error.h"
#include "base/text.h"

namespace ptekit {
namespace {

// QEMU searches all of an unfinished line each time that more of it arrives, so short ones are quicker.
constexpr size_t kBytesPerLine = 48 << 10;

constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

std::string to_base64(ByteSpan bytes) {
  std::string text(divide_up(bytes.size(), 3) * 4, '=');
  for (size_t bit = 0; bit < 8 * bytes.size(); bit += 6) {
    const unsigned pair = bytes[bit / 8] << 8 | (bit / 8 + 1 < bytes.size() ? bytes[bit / 8 + 1] : 0);
    text[bit / 6] = kBase64Digits[pair >> (10 - bit % 8) & 63];
  }
  return text;
}

void append_from_base64(Bytes& bytes, std::string_view text) {
  std::array<uint8_t, 256> values{};
  for (size_t value = 0; value < kBase64Digits.size(); ++value)
    values[static_cast<uint8_t>(kBase64Digits[value])] = value;
  unsigned held = 0;
  int bits = 0;
  for (const char digit : text.substr(0, text.find('='))) {
    held = held << 6 | values[static_cast<uint8_t>(digit)];
    bits += 6;
    if (bits >= 8) bytes.push_back(held >> (bits -= 8));
  }
}

}  // namespace

Connection::Connection(const Path& socket) : listener_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  // A socket's path has room for 107 bytes, so the folder is named by a descriptor.
  const Descriptor folder(open(socket.parent_path().c_str(), O_PATH | O_CLOEXEC));
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}", folder.get(), socket.filename().string())
      .copy(address.sun_path, sizeof address.sun_path - 1);
  if (bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener_.get(), 1) != 0) {
    fail(ExitCode::ToolFailed, "cannot make the socket {}: {}; set TMPDIR to another folder, or use --sim host",
         printable(socket.string()), std::strerror(errno));
  }
}

int Connection::client() {
  while (!client_.is_open()) {
    client_.reset(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!client_.is_open() && errno != EINTR) throw ConnectionClosed();
  }
  return client_.get();
}

void Connection::stop_listening() { shutdown(listener_.get(), SHUT_RDWR); }

void Connection::send(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::send(client(), text.data(), text.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) throw ConnectionClosed();
    if (count > 0) text.remove_prefix(count);
  }
}

void Connection::receive_more() {
  std::array<char, 1 << 16> chunk;
  const ssize_t count = recv(client(), chunk.data(), chunk.size(), 0);
  if (count == 0 || (count < 0 && errno != EINTR)) throw ConnectionClosed();
  if (count > 0) received_.append(chunk.data(), count);
}

std::string Connection::receive(size_t size) {
  while (received_.size() < size) receive_more();
  std::string text = received_.substr(0, size);
  received_.erase(0, size);
  return text;
}

std::string Connection::receive_until(char end) {
  while (received_.find(end) == std::string::npos) receive_more();
  std::string text = receive(received_.find(end) + 1);
  text.pop_back();
  return text;
}

void send_packet(Connection& connection, std::string_view text) {
  const unsigned sum = std::accumulate(text.begin(), text.end(), 0U);
  connection.send(fmt::format("${}#{:02x}", text, sum % 256));
}

std::string receive_packet(Connection& connection) {
  connection.receive_until('$');
  std::string text = connection.receive_until('#');
  connection.receive(2);                             // a local socket loses nothing, so the checksum is not checked
  if (!text.starts_with('W')) connection.send("+");  // QEMU does not wait to hear that its exit was received
  return text;
}

std::string Qtest::ask(const std::string& line) {
  connection_.send(line + '\n');
  const std::string answer = connection_.receive_until('\n');
  if (!answer.starts_with("OK")) {
    fail(ExitCode::ToolFailed, "QEMU answered '{}' to '{}'; use --sim host, or another version of QEMU",
         printable(answer.substr(0, 80)), line.substr(0, 80));
  }
  return std::string(trim(std::string_view(answer).substr(2)));
}

Bytes Qtest::read(uint64_t address, size_t size) {
  constexpr size_t kBytesPerAnswer = 192 << 10;
  Bytes bytes;
  bytes.reserve(size);
  for (size_t at = 0; at < size; at += kBytesPerAnswer) {
    append_from_base64(bytes,
                       ask(fmt::format("b64read {:#x} {:#x}", address + at, std::min(kBytesPerAnswer, size - at))));
  }
  if (bytes.size() != size) fail(ExitCode::ToolFailed, "QEMU gave {} bytes of memory for {}", bytes.size(), size);
  return bytes;
}

void Qtest::write(uint64_t address, ByteSpan bytes) {
  for (size_t at = 0; at < bytes.size(); at += kBytesPerLine) {
    const ByteSpan part = bytes.subspan(at, std::min(kBytesPerLine, bytes.size() - at));
    ask(fmt::format("b64write {:#x} {:#x} {}", address + at, part.size(), to_base64(part)));
  }
}

void Qtest::set_interrupt(std::string_view device, uint32_t number, bool raised) {
  ask(fmt::format("set_irq_in {} unnamed-gpio-in {} {:d}", device, number, raised));
}

}  // namespace ptekit
