#pragma once

// Stream sockets between td and the processes that it starts on this machine. An EventLoop and its sockets
// belong to one thread at a time, and the loop must outlive the sockets.

#include "td/base/files.hpp"
#include "td/base/time.hpp"
#include "td/platform/process.hpp"

#include <functional>
#include <memory>
#include <string>

namespace td::platform {

class EventLoop {
public:
  EventLoop();
  ~EventLoop();

  // Runs handlers until `is_done` returns true or `timeout` expires, and returns the last result of
  // `is_done`. `is_done` is evaluated before the first event and after each one. Throws Interrupted after
  // Ctrl-C, and propagates the exceptions of handlers.
  bool run_until(const std::function<bool()>& is_done, Seconds timeout = Seconds::max());
  // Runs handlers for `duration`. Throws as run_until does.
  void run_for_duration(Seconds duration);
  // Runs the handlers of all events that have already occurred, without blocking.
  void run_ready_handlers();
  // Makes the exit of `child` an event.
  void watch_child(const Child& child);

private:
  friend class Acceptor;
  friend class Connection;

  struct State;
  std::unique_ptr<State> m_state;
};

// A connected socket. While its loop runs, it appends the bytes that it receives to a buffer.
class Connection {
public:
  // Connects to the Unix domain socket at `path`. Throws Error on failure.
  Connection(EventLoop& loop, const fs::path& path);
  Connection(Connection&& other) noexcept = default;
  ~Connection();

  // Sets a function to call after each change of the buffer, and after the peer has closed the connection.
  void set_handler(std::function<void()> handler);
  // Returns the received bytes. The caller erases those that it consumes.
  std::string& get_buffer();
  // Blocks until `bytes` are sent. A closed peer is not an error: is_open reports it.
  void send_bytes(std::string_view bytes);
  bool is_open() const;
  void close_socket();

private:
  friend class Acceptor;

  struct State;
  explicit Connection(std::shared_ptr<State> state);

  std::shared_ptr<State> m_state;
};

// A listening socket, which calls `on_accept` for each connection while its loop runs. The constructors throw
// Error on failure.
class Acceptor {
public:
  using Handler = std::function<void(Connection)>;

  // Listens on a Unix domain socket at `path`, which can exceed the maximum length of a socket address.
  Acceptor(EventLoop& loop, const fs::path& path, Handler on_accept);
  // Listens on a loopback TCP port that the system chooses.
  Acceptor(EventLoop& loop, Handler on_accept);
  Acceptor(const Acceptor&) = delete;
  Acceptor& operator=(const Acceptor&) = delete;
  ~Acceptor();

  // Returns a path to the Unix domain socket that fits in a socket address. It is valid while this exists.
  const fs::path& get_address() const { return m_address; }
  int get_port() const { return m_port; }

private:
  struct State;

  std::shared_ptr<State> m_state;
  fs::path m_address;
  int m_port = 0;
};

} // namespace td::platform
