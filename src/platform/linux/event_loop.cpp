// Boost.Asio is slow to compile, so this is the only file that uses its sockets.

#include "td/platform/event_loop.hpp"

#include "td/base/error.hpp"

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/write.hpp>
#include <fmt/core.h>

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace td::platform {

namespace {

using AsioDescriptor = boost::asio::posix::stream_descriptor;
using AsioAcceptor = boost::asio::basic_socket_acceptor<boost::asio::generic::stream_protocol>;
using AsioSocket = boost::asio::generic::stream_protocol::socket;
using LocalProtocol = boost::asio::local::stream_protocol;

// Boost.Asio does not set FD_CLOEXEC on sockets. An inherited socket would hide the end of a connection.
void set_close_on_exec(int descriptor) {
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

// Calls `function`, and converts a Boost exception to an Error that names `operation`.
void translate_errors(const std::string& operation, const std::function<void()>& function) {
  try {
    function();
  } catch (const boost::system::system_error& error) {
    throw Error(fmt::format("cannot {}: {}", operation, error.code().message()));
  }
}

} // namespace

struct EventLoop::State {
  boost::asio::io_context context{1};
  AsioDescriptor interrupt{context};
};

EventLoop::EventLoop() {
  translate_errors("create an event loop", [&] {
    m_state = std::make_unique<State>();
    m_state->interrupt.assign(fcntl(get_interrupt_descriptor(), F_DUPFD_CLOEXEC, 0));
  });
  m_state->interrupt.async_wait(AsioDescriptor::wait_read, [](const boost::system::error_code&) {});
}

EventLoop::~EventLoop() = default;

bool EventLoop::run_until(const std::function<bool()>& is_done, Seconds timeout) {
  const Stopwatch stopwatch;
  while (true) {
    throw_if_interrupted();
    if (is_done()) {
      return true;
    }
    // The upper bound prevents an overflow in the conversion to milliseconds.
    const Seconds remaining = std::min<Seconds>(timeout - stopwatch.get_elapsed(), std::chrono::hours(1));
    if (remaining <= Seconds::zero()) {
      return false;
    }
    m_state->context.run_one_for(std::chrono::ceil<std::chrono::milliseconds>(remaining));
  }
}

void EventLoop::run_for_duration(Seconds duration) {
  run_until([] { return false; }, duration);
}

void EventLoop::run_ready_handlers() {
  m_state->context.poll();
}

void EventLoop::watch_child(const Child& child) {
  const auto descriptor = static_cast<int>(syscall(SYS_pidfd_open, child.get_id(), 0));
  if (descriptor < 0) {
    throw Error(fmt::format("cannot watch process {}: {}", child.get_id(), std::strerror(errno)));
  }
  const auto process = std::make_shared<AsioDescriptor>(m_state->context, descriptor);
  process->async_wait(AsioDescriptor::wait_read, [process](const boost::system::error_code&) {});
}

// Each pending operation shares ownership of the state, which can therefore outlive the Connection.
struct Connection::State : std::enable_shared_from_this<State> {
  explicit State(AsioSocket connected_socket) : socket(std::move(connected_socket)) {
    set_close_on_exec(socket.native_handle());
  }

  void start_read() {
    socket.async_read_some(
        boost::asio::buffer(chunk),
        [self = shared_from_this()](const boost::system::error_code& error, std::size_t size) {
          self->complete_read(error, size);
        });
  }

  void complete_read(const boost::system::error_code& error, std::size_t size) {
    if (!socket.is_open()) {
      return;
    }
    buffer.append(chunk.data(), size);
    if (error) {
      close_socket();
    } else {
      start_read();
    }
    if (handler) {
      handler();
    }
  }

  void close_socket() {
    boost::system::error_code ignored;
    // The result is `ignored`, or void in a later Boost.
    socket.close(ignored); // NOLINT(bugprone-unused-return-value)
  }

  AsioSocket socket;
  std::array<char, 65536> chunk{};
  std::string buffer;
  std::function<void()> handler;
};

Connection::Connection(std::shared_ptr<State> state) : m_state(std::move(state)) {
  m_state->start_read();
}

Connection::Connection(EventLoop& loop, const fs::path& path) {
  AsioSocket socket(loop.m_state->context);
  translate_errors("connect to " + path.string(),
                   [&] { socket.connect(LocalProtocol::endpoint(path.string())); });
  m_state = std::make_shared<State>(std::move(socket));
  m_state->start_read();
}

Connection::~Connection() {
  if (m_state) {
    m_state->close_socket();
  }
}

void Connection::set_handler(std::function<void()> handler) {
  m_state->handler = std::move(handler);
}

std::string& Connection::get_buffer() {
  return m_state->buffer;
}

void Connection::send_bytes(std::string_view bytes) {
  boost::system::error_code error;
  boost::asio::write(m_state->socket, boost::asio::buffer(bytes.data(), bytes.size()), error);
  if (error) {
    throw_if_interrupted();
  }
}

bool Connection::is_open() const {
  return m_state->socket.is_open();
}

void Connection::close_socket() {
  m_state->close_socket();
}

struct Acceptor::State : std::enable_shared_from_this<State> {
  State(boost::asio::io_context& context, Handler on_accept)
      : acceptor(context), handler(std::move(on_accept)) {}

  ~State() { close_descriptors(); }

  void start_listening(const AsioAcceptor::endpoint_type& endpoint) {
    acceptor.open(endpoint.protocol());
    set_close_on_exec(acceptor.native_handle());
    acceptor.bind(endpoint);
    acceptor.listen();
    start_accept();
  }

  void start_accept() {
    acceptor.async_accept(
        [self = shared_from_this()](const boost::system::error_code& error, AsioSocket socket) {
          self->complete_accept(error, std::move(socket));
        });
  }

  void complete_accept(const boost::system::error_code& error, AsioSocket socket) {
    if (!acceptor.is_open()) {
      return;
    }
    if (error) {
      throw Error("cannot accept a connection: " + error.message());
    }
    start_accept();
    handler(Connection(std::make_shared<Connection::State>(std::move(socket))));
  }

  void close_descriptors() {
    boost::system::error_code ignored;
    acceptor.close(ignored); // NOLINT(bugprone-unused-return-value)
    if (directory_descriptor >= 0) {
      close(std::exchange(directory_descriptor, -1));
    }
  }

  AsioAcceptor acceptor;
  Handler handler;
  int directory_descriptor = -1; // If it is open, the address resolves through it.
};

Acceptor::Acceptor(EventLoop& loop, const fs::path& path, Handler on_accept)
    : m_state(std::make_shared<State>(loop.m_state->context, std::move(on_accept))), m_address(path) {
  if (path.native().size() >= sizeof(sockaddr_un::sun_path)) {
    m_state->directory_descriptor = open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (m_state->directory_descriptor < 0) {
      throw Error(fmt::format("cannot open {}: {}", path.parent_path().string(), std::strerror(errno)));
    }
    // In a nested PID namespace, the target of /proc/self can differ from getpid().
    m_address =
        fs::canonical("/proc/self") / "fd" / std::to_string(m_state->directory_descriptor) / path.filename();
  }
  translate_errors("listen on " + path.string(),
                   [&] { m_state->start_listening(LocalProtocol::endpoint(m_address.string())); });
}

Acceptor::Acceptor(EventLoop& loop, Handler on_accept)
    : m_state(std::make_shared<State>(loop.m_state->context, std::move(on_accept))) {
  translate_errors("listen on loopback", [&] {
    boost::asio::ip::tcp::endpoint endpoint(boost::asio::ip::address_v4::loopback(), 0);
    m_state->start_listening(endpoint);
    // Accepted sockets inherit the option.
    m_state->acceptor.set_option(boost::asio::ip::tcp::no_delay(true));
    std::memcpy(endpoint.data(), m_state->acceptor.local_endpoint().data(), endpoint.size());
    m_port = endpoint.port();
  });
}

Acceptor::~Acceptor() {
  m_state->close_descriptors();
}

} // namespace td::platform
