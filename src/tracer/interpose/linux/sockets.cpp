// Wraps the functions that connect, send a datagram, or listen. A connection to an address where no traced
// process listens leads outside.

#include "argument_parsing.hpp"
#include "claims.hpp"
#include "wrapper.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>
#include <span>

namespace td::tracer {

namespace {

std::span<char*> command_line;

[[gnu::constructor]] void store_command_line(int count, char** arguments) {
  command_line = {arguments, static_cast<std::size_t>(count)};
}

// Returns the port or the socket path of `address`, or an empty string for another family. The host address
// may be a secret, and is not needed.
std::string format_address(const sockaddr* address, socklen_t size) {
  if (address == nullptr || size < sizeof(sa_family_t) + sizeof(in_port_t)) {
    return {};
  }
  if (address->sa_family == AF_INET || address->sa_family == AF_INET6) {
    return std::to_string(ntohs(reinterpret_cast<const sockaddr_in*>(address)->sin_port));
  }
  if (address->sa_family == AF_UNIX) {
    const std::string_view path(reinterpret_cast<const sockaddr_un*>(address)->sun_path,
                                size - sizeof(sa_family_t));
    return std::string(path.substr(0, path.find('\0', 1)));
  }
  return {};
}

void claim_address(const std::string& address) {
  // For port 0 the system chooses a free one.
  if (has_claim_table() && !address.empty() && address != "0") {
    claim_resource(address, Access::write);
  }
}

void log_connection(const sockaddr* address, socklen_t size, const void* caller) {
  const ErrnoGuard errno_guard;
  const std::string text = is_tracing() ? format_address(address, size) : "";
  if (!text.empty() && !is_runner_address(command_line, text)) {
    claim_address(text);
    log_call({.event = Event::connected}, text, caller);
  }
}

void log_local_address(int socket) {
  const ErrnoGuard errno_guard;
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  if (socklen_t size = sizeof storage; is_tracing() && getsockname(socket, address, &size) == 0) {
    append_record({.event = Event::listened}, format_address(address, size));
  }
}

// Shared memory, a semaphore or a queue that this process did not create leads to another process.
void log_shared_object(const char* name, int flags, const void* caller) {
  if (is_tracing()) {
    claim_address(name);
    log_call({.event = (flags & O_EXCL) != 0 ? Event::listened : Event::connected}, name, caller);
  }
}

bool is_datagram_socket(int socket) {
  int type = 0;
  socklen_t size = sizeof type;
  return getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_DGRAM;
}

} // namespace

// clang-format off
TD_BEFORE(int, connect, (int socket, const sockaddr* address, socklen_t size), (socket, address, size),
          log_connection(address, size, TD_CALLER))
TD_BEFORE(long, sendto, (int socket, const void* data, std::size_t length, int flags, const sockaddr* address, socklen_t size),
          (socket, data, length, flags, address, size), log_connection(address, size, TD_CALLER))
TD_BEFORE(long, sendmsg, (int socket, const msghdr* message, int flags), (socket, message, flags),
          log_connection(static_cast<const sockaddr*>(message->msg_name), message->msg_namelen, TD_CALLER))
TD_AFTER(int, listen, (int socket, int backlog), (socket, backlog), if (result == 0) log_local_address(socket))
TD_AROUND(int, bind, (int socket, const sockaddr* address, socklen_t size), (socket, address, size),
          claim_address(format_address(address, size)),
          if (result == 0 && is_datagram_socket(socket)) log_local_address(socket))
TD_BEFORE(int, shm_open, (const char* name, int flags, long mode), (name, flags, mode), log_shared_object(name, flags, TD_CALLER))
TD_BEFORE(int, mq_open, (const char* name, int flags, long mode, long attributes), (name, flags, mode, attributes),
          log_shared_object(name, flags, TD_CALLER))
TD_BEFORE(void*, sem_open, (const char* name, int flags, long mode, long value), (name, flags, mode, value),
          log_shared_object(name, flags, TD_CALLER))
// clang-format on

} // namespace td::tracer
