#include "pipe_server.hpp"

#include "common/frames.hpp"

#include <algorithm>
#include <utility>

namespace td::execution::mtp {

PipeServer::PipeServer(platform::EventLoop& loop, const fs::path& path)
    : m_loop(loop), m_acceptor(loop, path, [this](platform::Connection application) {
        accept_client(std::move(application));
      }) {}

void PipeServer::set_pipe_options(test_config::PlatformOptions& options) const {
  options.set_option("server", {"dotnettestcli"});
  options.set_option("dotnet-test-pipe", {m_acceptor.get_address().string()});
}

bool PipeServer::is_connected() const {
  return std::ranges::any_of(m_clients, [](const Client& client) { return client.application.is_open(); });
}

void PipeServer::accept_client(platform::Connection application) {
  Client& client = m_clients.emplace_back(Client{std::move(application)});
  client.application.set_handler([this, &client] { handle_requests(client); });
  if (!m_upstream.empty()) {
    client.upstream.emplace(m_loop, m_upstream).set_handler([&client] {
      client.application.send_bytes(std::exchange(client.upstream->get_buffer(), {}));
      if (!client.upstream->is_open()) {
        client.application.close_socket();
      }
    });
  }
}

void PipeServer::handle_requests(Client& client) {
  while (const std::optional<std::string> request = take_frame(client.application.get_buffer())) {
    const std::string reply = read_request(*request, m_report);
    if (client.upstream) {
      client.upstream->send_bytes(make_frame(*request));
    } else {
      client.application.send_bytes(make_frame(reply));
    }
  }
  if (client.upstream && !client.application.is_open()) {
    client.upstream->close_socket();
  }
}

} // namespace td::execution::mtp
