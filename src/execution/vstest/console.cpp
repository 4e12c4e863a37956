#include "console.hpp"

#include "common/test_host.hpp"
#include "td/base/error.hpp"
#include "td/base/varint.hpp"
#include "td/test_config/json.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::execution::vstest {

namespace {

constexpr int k_protocol_version = 7;
constexpr Seconds k_startup_timeout{120};

} // namespace

Console::Console(platform::Command command) {
  const platform::Acceptor acceptor(m_loop, [&](platform::Connection connection) {
    if (!m_connection) {
      m_connection.emplace(std::move(connection));
    }
  });
  command.arguments.push_back(fmt::format("--port:{}", acceptor.get_port()));
  m_loop.watch_child(m_process.emplace(command));
  const auto is_connected = [&] {
    throw_if_exited({});
    return m_connection.has_value();
  };
  if (!m_loop.run_until(is_connected, k_startup_timeout)) {
    throw Error("vstest.console did not connect within " + format_duration(k_startup_timeout));
  }
  wait_for_message("TestSession.Connected");
  send_message("ProtocolVersion", k_protocol_version);
  wait_for_message("ProtocolVersion");
}

void Console::throw_if_exited(Seconds timeout) {
  if (const std::optional<platform::ProcessExit> exit = m_process->wait_for(timeout)) {
    throw Error(describe_exit("vstest.console", *exit, m_process->take_output()));
  }
}

void Console::wait_for_message(std::string_view type) {
  const Stopwatch stopwatch;
  while (const std::optional<Json> message = receive_message(k_startup_timeout - stopwatch.get_elapsed())) {
    if (get_string(*message, "MessageType") == type) {
      return;
    }
  }
  throw Error("vstest.console did not respond within " + format_duration(k_startup_timeout));
}

void Console::send_message(const std::string& type, const Json& payload) {
  const std::string text = test_config::to_json_text(
      {{"Version", k_protocol_version}, {"MessageType", type}, {"Payload", payload}});
  std::string length;
  append_varint(length, text.size());
  m_connection->send_bytes(length + text);
}

std::optional<Json> Console::take_message() {
  std::string& buffer = m_connection->get_buffer();
  const auto is_last_varint_byte = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  if (std::ranges::none_of(buffer, is_last_varint_byte)) {
    return std::nullopt;
  }
  std::string_view rest = buffer;
  const std::size_t size = read_varint(rest);
  if (rest.size() < size) {
    return std::nullopt;
  }
  Json message = test_config::parse_message(rest.substr(0, size));
  buffer.erase(0, buffer.size() - rest.size() + size);
  return message;
}

std::optional<Json> Console::receive_message(Seconds timeout, platform::Child* watched_child) {
  std::optional<Json> message;
  const auto is_done = [&] {
    message = take_message();
    return message || !m_connection->is_open() || (watched_child != nullptr && watched_child->wait_for({}));
  };
  m_loop.run_until(is_done, timeout);
  if (!message && !m_connection->is_open()) {
    throw_if_exited(Seconds(1));
    throw Error("vstest.console closed its connection");
  }
  return message;
}

} // namespace td::execution::vstest
