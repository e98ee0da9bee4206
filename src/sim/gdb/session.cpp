#include "sim/gdb/session.h"

#include <array>
#include <cstdio>

#include "base/text.h"
#include "base/tools.h"

namespace ptekit {
namespace {

using SessionClock = std::chrono::steady_clock;

enum class Farewell { Exited, Detached, Killed, Left };

// A halted QEMU says nothing unasked, so a word from it means that it has gone.
std::string next_request(GdbStub& stub, Connection& debugger) {
  for (;; debugger.receive(1)) {
    Connection* source = Connection::wait_for_any(std::array{&debugger, &stub.connection()});
    if (source != &debugger) throw ConnectionClosed{source};
    if (debugger.peek() == '$') return receive_packet(debugger);
  }
}

// Closing before the acknowledgement has come would reset the connection, and the answer could be lost.
void send_last_answer(Connection& debugger, std::string_view answer) {
  try {
    send_packet(debugger, answer);
    if (Connection::wait_for_any(std::array{&debugger}, SessionClock::now() + std::chrono::seconds(2)) != nullptr) {
      debugger.receive(1);
    }
  } catch (const ConnectionClosed&) {  // NOLINT(bugprone-empty-catch): the run ends the same without a listener
  }
}

Farewell converse(GdbStub& stub, Connection& debugger) {
  try {
    for (;;) {
      const std::string request = next_request(stub, debugger);
      if (request == "k") return Farewell::Killed;
      if (request.starts_with("vKill") || request.starts_with('D')) {
        send_last_answer(debugger, "OK");
        return request.starts_with('D') ? Farewell::Detached : Farewell::Killed;
      }
      // QEMU's monitor can run programs on this computer, where any user can reach the port.
      const bool is_refused = request.starts_with("qRcmd") || request == "QStartNoAckMode";
      const std::string answer = is_refused ? "" : stub.relay(request, {.debugger = &debugger});
      if (is_exit(answer)) {
        send_last_answer(debugger, answer);
        return Farewell::Exited;
      }
      send_packet(debugger, answer);
    }
  } catch (const ConnectionClosed& closed) {
    if (closed.connection != &debugger) throw;
    return Farewell::Left;
  }
}

void run_to_end(GdbStub& stub, Seconds timeout) {
  const Deadline deadline = deadline_in(timeout);
  stub.relay("?");  // drops the breakpoints that are left
  if (!is_exit(stub.relay("c", {.deadline = deadline}))) fail_on_timeout(timeout);
}

}  // namespace

void serve_debugger(GdbStub& stub, Connection& debugger, const Path& elf, Seconds timeout) {
  const std::string gdb = kGdb.find().value_or(kGdb.names.front()).filename();
  const std::string attach = fmt::format("target remote 127.0.0.1:{}", debugger.port());
  fmt::print(stderr, "ptekit: waiting for a debugger; in another terminal, run\n  {}\n",
             printable(shell_words({gdb, elf, "-ex", attach})));
  for (;;) {
    const Farewell farewell = converse(stub, debugger);
    debugger.drop_client();
    if (farewell == Farewell::Killed) fail(ExitCode::Faulted, "the debugger ended the run before its verdict");
    if (farewell == Farewell::Detached) run_to_end(stub, timeout);
    if (farewell != Farewell::Left) return;
    fmt::print(stderr, "ptekit: the debugger has left; waiting for another\n");
  }
}

}  // namespace ptekit
