#include "sim/connection.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>

#include "base/error.h"
#include "base/text.h"

namespace ptekit {

Deadline deadline_in(std::chrono::duration<double> time) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::duration<double> kLongestWait{1e8};
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(std::min(time, kLongestWait));
}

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

Connection::Connection(uint16_t port) : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  // The port of a run that has just ended is free at once, and small packets are not held back.
  const int on = 1;
  setsockopt(listener_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  setsockopt(listener_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener_.get(), 1) != 0) {
    bad_input("cannot listen on port {} of 127.0.0.1: {}; name another with --gdb-port, or 0 for any that is free",
              port, std::strerror(errno));
  }
}

uint16_t Connection::port() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

int Connection::client() {
  while (!client_.is_open()) {
    client_.reset(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!client_.is_open() && errno != EINTR) throw ConnectionClosed{this};
  }
  return client_.get();
}

void Connection::drop_client() {
  client_.reset();
  received_.clear();
}

void Connection::stop_listening() { shutdown(listener_.get(), SHUT_RDWR); }

void Connection::send(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::send(client(), text.data(), text.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) throw ConnectionClosed{this};
    if (count > 0) text.remove_prefix(count);
  }
}

void Connection::receive_more() {
  std::array<char, 1 << 16> chunk;
  const ssize_t count = recv(client(), chunk.data(), chunk.size(), 0);
  if (count == 0 || (count < 0 && errno != EINTR)) throw ConnectionClosed{this};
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

char Connection::peek() {
  while (received_.empty()) receive_more();
  return received_[0];
}

Connection* Connection::wait_for_any(std::span<Connection* const> connections, const Deadline& deadline) {
  for (;;) {
    int64_t wait_ms = 60'000;
    if (deadline) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(*deadline - std::chrono::steady_clock::now());
      if (left.count() <= 0) return nullptr;
      wait_ms = std::min(wait_ms, left.count());
    }
    std::vector<pollfd> sockets;
    for (const Connection* each : connections) {
      sockets.push_back({(each->client_.is_open() ? each->client_ : each->listener_).get(), POLLIN, 0});
      if (!each->received_.empty()) wait_ms = 0;
    }
    poll(sockets.data(), sockets.size(), static_cast<int>(wait_ms));
    for (size_t i = 0; i < sockets.size(); ++i) {
      if (sockets[i].revents != 0 || !connections[i]->received_.empty()) return connections[i];
    }
  }
}

}  // namespace ptekit
