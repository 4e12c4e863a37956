#pragma once

#include "protocol.hpp"
#include "td/base/files.hpp"
#include "td/platform/event_loop.hpp"
#include "td/test_config/platform_options.hpp"

#include <list>
#include <optional>

namespace td::execution::mtp {

// Receives the reports of a test application and of its child processes. It responds to them itself, or
// relays them to `dotnet test`.
class PipeServer {
public:
  // Listens at `path`, and handles requests while `loop` runs.
  PipeServer(platform::EventLoop& loop, const fs::path& path);

  // Sets the `options` that make an application connect to this server.
  void set_pipe_options(test_config::PlatformOptions& options) const;
  // Relays later connections to the pipe of `dotnet test` at `path`.
  void set_upstream(fs::path path) { m_upstream = std::move(path); }

  bool is_connected() const;
  PlatformReport& get_report() { return m_report; }

private:
  struct Client {
    platform::Connection application;
    std::optional<platform::Connection> upstream;
  };

  void accept_client(platform::Connection application);
  void handle_requests(Client& client);

  platform::EventLoop& m_loop;
  platform::Acceptor m_acceptor;
  fs::path m_upstream;
  std::list<Client> m_clients;
  PlatformReport m_report;
};

} // namespace td::execution::mtp
