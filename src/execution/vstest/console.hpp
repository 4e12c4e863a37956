#pragma once

#include "common/imports.hpp"
#include "td/base/time.hpp"
#include "td/platform/event_loop.hpp"
#include "td/platform/process.hpp"

#include <optional>
#include <string>

namespace td::execution::vstest {

// A vstest.console process in design mode (microsoft/vstest, docs/Overview.md), which serves one request
// after another. Each message is JSON, preceded by its length as a varint. All methods throw Error on
// failure.
class Console {
public:
  // Starts `command`, and waits for the handshake.
  explicit Console(platform::Command command);

  void send_message(const std::string& type, const Json& payload);
  // Returns the next message. Returns std::nullopt if `timeout` expires first, or if `watched_child` is set
  // and has exited. That must have been passed to watch_child.
  std::optional<Json> receive_message(Seconds timeout, platform::Child* watched_child = nullptr);
  void watch_child(const platform::Child& child) { m_loop.watch_child(child); }

private:
  std::optional<Json> take_message();
  void wait_for_message(std::string_view type);
  void throw_if_exited(Seconds timeout);

  platform::EventLoop m_loop;
  std::optional<platform::Child> m_process;
  std::optional<platform::Connection> m_connection;
};

} // namespace td::execution::vstest
