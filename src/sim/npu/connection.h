// Unix sockets in a private folder, and the two protocols that QEMU speaks over them.
#pragma once

#include <optional>
#include <string>

#include "base/file.h"

namespace ptekit {

// The other end has gone, or never came. It is no Error, since QEMU's own end tells what happened.
struct ConnectionClosed {};

// Listens from the start, and takes one client when it is first used.
class Connection {
 public:
  explicit Connection(const Path& socket);

  void send(std::string_view text);

  // What comes before the next `end`, which is dropped.
  std::string receive_until(char end);
  std::string receive(size_t size);

  // Makes a wait for the client end. Another thread may call it.
  void stop_listening();

 private:
  int client();
  void receive_more();

  Descriptor listener_;
  Descriptor client_;
  std::string received_;
};

// GDB's remote protocol: "$text#checksum", each acknowledged with "+".
void send_packet(Connection& connection, std::string_view text);
std::string receive_packet(Connection& connection);

// QEMU's test protocol, which reaches memory and interrupt lines: a line each way.
class Qtest {
 public:
  explicit Qtest(const Path& socket) : connection_(socket) {}

  Bytes read(uint64_t address, size_t size);
  void write(uint64_t address, ByteSpan bytes);
  void set_interrupt(std::string_view device, uint32_t number, bool raised);

  Connection& connection() { return connection_; }

 private:
  std::string ask(const std::string& line);

  Connection connection_;
};

}  // namespace ptekit
