// Sockets that wait for one client: QEMU in a private folder, or a debugger on the loopback address.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>

#include "base/file.h"

namespace ptekit {

class Connection;

// The other end has gone, or never came. It is no Error, since QEMU's own end tells what happened.
struct ConnectionClosed {
  const Connection* connection = nullptr;
};

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

Deadline deadline_in(std::chrono::duration<double> time);

// Listens from the start, and takes a client when it is first used.
class Connection {
 public:
  explicit Connection(const Path& socket);

  // On 127.0.0.1. Port 0 takes a free one. Throws BadInput if the port cannot be had.
  explicit Connection(uint16_t port);
  uint16_t port() const;

  void send(std::string_view text);

  // What comes before the next `end`, which is dropped.
  std::string receive_until(char end);
  std::string receive(size_t size);

  // The next byte, which stays to be received.
  char peek();

  // The next use takes another.
  void drop_client();

  // Makes a wait for the client end. Another thread may call it.
  void stop_listening();

  // The first of them that has something to receive or has closed. Null once the deadline has passed.
  static Connection* wait_for_any(std::span<Connection* const> connections, const Deadline& deadline = {});

 private:
  int client();
  void receive_more();

  Descriptor listener_;
  Descriptor client_;
  std::string received_;
};

}  // namespace ptekit
