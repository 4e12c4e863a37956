#pragma once

// `dotnet test` starts td-shim instead of a test application: `td-shim SOCKET PROGRAM ARGUMENTS...`. The shim
// sends that command to td, runs the command that td returns, and sends its exit status. So td sees the
// arguments that dotnet has collected from all their sources, and can modify them.
//
// To merge reports, dotnet starts the application again, without those arguments. dotnet is therefore given a
// symbolic link to the shim, which points to the application after the first start.

#include "common/imports.hpp"
#include "injection.hpp"
#include "td/base/files.hpp"
#include "td/platform/event_loop.hpp"
#include "td/platform/process.hpp"

#include <optional>
#include <vector>

namespace td::execution {

// td's side of the connection to one td-shim process.
class ShimServer {
public:
  // Creates its socket and its links in `directory`, and receives messages while `loop` runs.
  ShimServer(platform::EventLoop& loop, fs::path directory);

  // Returns a value for Injection::pause_command that blocks until send_command is called.
  StringList get_pause_command() const;
  // Returns the assignments that make `dotnet test` start the shim instead of the test application.
  std::vector<Injection::Assignment> make_redirection() const;

  // Returns the shim's original command and complete environment, once, after they have been received.
  std::optional<platform::Command> take_request();
  // Makes the shim run `command` with the additional `variables`, or exit if `command` is empty.
  void send_command(const StringList& command, const platform::Environment& variables = {});
  // Returns the exit status of that command, if it has been received.
  std::optional<platform::ProcessExit> get_exit_status();

private:
  void accept_connection(platform::Connection connection);
  void create_links(const fs::path& program) const;
  std::optional<StringList> take_message();

  fs::path m_directory;
  platform::Acceptor m_acceptor;
  std::optional<platform::Connection> m_connection;
  bool m_has_request = false;
  std::optional<platform::ProcessExit> m_exit;
};

} // namespace td::execution
