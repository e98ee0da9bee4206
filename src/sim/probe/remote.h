// The client's side of GDB's remote protocol, over TCP: packets, and the requests that every server has.
#pragma once

#include <string>

#include "sim/connection.h"
#include "sim/run.h"

namespace ptekit {

struct ServerAddress {
  std::string host;
  uint16_t port = 0;

  // Takes "localhost:3333" or "[::1]:3333". Throws BadInput for anything else.
  static ServerAddress parse(std::string_view text);
  std::string text() const;
};

// Every failure of the connection or of a request is a ToolFailed error.
class GdbRemote {
 public:
  // A server that says nothing for as long as `patience` has gone.
  GdbRemote(const ServerAddress& address, Seconds patience);

  // Agrees on the features, and halts the core.
  void attach();

  const std::string& name() const { return name_; }
  bool is_usable() const { return socket_.is_open(); }

  // An empty answer says that the server lacks the request. `patience` is the least that it is given.
  std::string ask(std::string_view packet, Seconds patience = {});
  void require(std::string_view packet, std::string_view purpose, Seconds patience = {});

  // What the server prints, or nothing if it refuses the command.
  std::optional<std::string> monitor(std::string_view command);

  // One of the server's XML files, such as "memory-map" or "features". Empty if it has none of the kind.
  std::string read_document(std::string_view kind, std::string_view file);

  std::optional<Bytes> try_read(uint32_t address, size_t size);
  Bytes read(uint32_t address, size_t size);
  void write(uint32_t address, ByteSpan bytes);
  void write_flash(uint32_t address, ByteSpan bytes, Seconds patience);

  uint32_t read_register(unsigned number);
  void write_register(unsigned number, uint32_t value);

  // Runs the core until it stops. At the deadline it halts the core, and returns false.
  bool resume(const Deadline& deadline);

 private:
  void send(std::string_view text);
  void send_request(std::string_view packet);
  std::optional<char> next_byte(const Deadline& deadline);
  std::optional<std::string> next_packet(const Deadline& deadline);
  bool await_stop(const Deadline& deadline);
  [[noreturn]] void give_up(std::string_view cause);
  size_t bytes_per_packet() const;

  std::string name_;
  Seconds patience_;
  Descriptor socket_;
  std::string received_;
  size_t taken_ = 0;
  std::string last_sent_;
  std::string features_;
  std::string remarks_;  // what the server printed during the last request
  size_t packet_size_ = 256;
  bool takes_binary_ = true;
};

}  // namespace ptekit
