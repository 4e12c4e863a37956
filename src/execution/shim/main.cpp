// td-shim. dotnet_test/shim_server.hpp describes its purpose and its protocol.

#include "common/frames.hpp"
#include "td/base/error.hpp"
#include "td/platform/attached_process.hpp"
#include "td/platform/event_loop.hpp"

#include <cstdlib>
#include <iostream>

namespace {

using namespace td;

using CommandLine = std::vector<std::string>;

// Sends `original_command` to td, sets the variables in its response, and returns the command to run instead.
// That is empty if there is none.
CommandLine request_command(platform::EventLoop& loop, platform::Connection& connection,
                            const CommandLine& original_command) {
  std::vector<std::string> request{fs::current_path().string()};
  for (const auto& [name, value] : platform::get_variables()) {
    request.push_back(name + "=" + value);
  }
  request.emplace_back();
  request.insert(request.end(), original_command.begin(), original_command.end());
  connection.send_bytes(execution::encode_strings(request));

  std::optional<std::string> response;
  loop.run_until([&] {
    response = execution::take_frame(connection.get_buffer());
    return response || !connection.is_open();
  });
  const std::vector<std::string> fields = execution::decode_strings(response.value_or(""));
  auto field = fields.begin();
  for (; fields.end() - field > 1 && !field->empty(); field += 2) {
    setenv(field[0].c_str(), field[1].c_str(), 1);
  }
  return {field == fields.end() ? field : field + 1, fields.end()};
}

platform::ProcessExit run_command(const CommandLine& command) {
  try {
    return command.empty() ? platform::ProcessExit{} : platform::run_attached_process(command);
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return {.code = EXIT_FAILURE};
  }
}

} // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "usage: td-shim SOCKET [PROGRAM ARGUMENTS...] (internal to td)\n";
    return EXIT_FAILURE;
  }
  try {
    platform::EventLoop loop;
    platform::Connection connection(loop, argv[1]);
    const platform::ProcessExit exit =
        run_command(request_command(loop, connection, CommandLine(argv + 2, argv + argc)));
    connection.send_bytes(
        execution::encode_strings({std::to_string(exit.code), std::to_string(exit.signal)}));
    constexpr int k_signal_base = 128;
    return exit.signal != 0 ? k_signal_base + exit.signal : exit.code;
  } catch (const std::exception& error) {
    std::cerr << "td-shim: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
