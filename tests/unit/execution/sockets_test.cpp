#include "common/frames.hpp"
#include "dotnet_test/shim_server.hpp"
#include "mtp/pipe_server.hpp"
#include "td/base/files.hpp"
#include "td/base/time.hpp"
#include "td/platform/event_loop.hpp"
#include "td/platform/process.hpp"

#include <catch2/catch.hpp>

#include <optional>

using namespace td;
using namespace td::execution;

namespace {

constexpr Seconds k_timeout{10};

} // namespace

TEST_CASE("a socket can be created in a directory whose path is longer than a socket address") {
  const TemporaryDirectory parent;
  const fs::path directory = parent.get_path() / std::string(200, 'd');
  fs::create_directory(directory);
  platform::EventLoop loop;
  bool is_accepted = false;
  const platform::Acceptor acceptor(loop, directory / "pipe",
                                    [&](platform::Connection) { is_accepted = true; });
  const platform::Connection client(loop, acceptor.get_address());
  CHECK(loop.run_until([&] { return is_accepted; }, k_timeout));
}

TEST_CASE("the requests that an application sent before it exited are read without blocking") {
  const TemporaryDirectory directory;
  platform::EventLoop loop;
  mtp::PipeServer server(loop, directory.get_path() / "pipe");
  platform::Connection(loop, directory.get_path() / "pipe")
      .send_bytes(make_frame(testing::k_failed_test) + make_frame(testing::k_failed_test));
  loop.run_ready_handlers();
  CHECK(server.get_report().results.size() == 2);
  CHECK_FALSE(server.is_connected());
}

TEST_CASE("the shim runs the command that td returns, and reports its exit status") {
  const TemporaryDirectory directory;
  platform::EventLoop loop;
  ShimServer server(loop, directory.get_path());
  platform::Child shim({server.get_pause_command().front(),
                        {server.get_pause_command().back(), "false", "a b"},
                        directory.get_path(),
                        {{"TD_SAMPLE", "a=b:c"}}});
  std::optional<platform::Command> request;
  REQUIRE(loop.run_until([&] { return (request = server.take_request()).has_value(); }, k_timeout));
  CHECK(request->program == "false");
  CHECK(request->arguments == std::vector<std::string>{"a b"});
  CHECK(request->environment.at("TD_SAMPLE") == "a=b:c");

  server.send_command({"sh", "-c", "exit 7"});
  loop.watch_child(shim);
  REQUIRE(loop.run_until([&] { return shim.wait_for({}).has_value(); }, k_timeout));
  loop.run_ready_handlers();
  CHECK(shim.wait().code == 7);
  CHECK(server.get_exit_status().value().code == 7);
}
