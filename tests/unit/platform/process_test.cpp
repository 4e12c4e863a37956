#include "td/base/error.hpp"
#include "td/platform/process.hpp"
#include "td/platform/system_info.hpp"
#include "td/platform/terminal.hpp"

#include <catch2/catch.hpp>

#include <array>
#include <csignal>
#include <cstdlib>

using namespace td;

TEST_CASE("a child receives its arguments, environment and working directory unchanged") {
  const TemporaryDirectory directory;
  const platform::ProcessResult result = platform::run_process(
      {.program = "sh",
       .arguments = {"-c", R"(printf '%s|' "$1" "$2" "$V" "$PWD")", "sh", "a \"b\" $c", ""},
       .directory = directory.get_path(),
       .environment = {{"V", "x:y z"}}});
  CHECK(result.output == "a \"b\" $c||x:y z|" + directory.get_path().string() + "|");
}

TEST_CASE("ProcessExit distinguishes a signal from an exit code") {
  CHECK(platform::run_process({"sh", {"-c", "exit 9"}}).exit.code == 9);
  CHECK(platform::run_process({"sh", {"-c", "kill -9 $$"}}).exit.signal == SIGKILL);
}

TEST_CASE("a missing program or working directory is an error") {
  CHECK_THROWS_WITH(platform::run_process({"no-such-program"}), Catch::Contains("no-such-program"));
  CHECK_THROWS_AS(platform::run_process({.program = "true", .directory = "/no/such/directory"}), Error);
}

TEST_CASE("wait_for returns nullopt after its timeout") {
  platform::Child child({"sleep", {"60"}});
  CHECK_FALSE(child.wait_for(Seconds(0.01)));
}

TEST_CASE("a regular file is not a terminal") {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  REQUIRE(file);
  CHECK_FALSE(platform::is_terminal(file.get()));
}

TEST_CASE("the time zone and culture names are normalized") {
  using Row = std::array<const char*, 4>;
  const auto [zone, expected_zone, locale, expected_culture] =
      GENERATE(Row{":/usr/share/zoneinfo/Asia/Tokyo", "Asia/Tokyo", "fr_FR.UTF-8", "fr_FR"},
               Row{"Etc/UTC", "UTC", "C.UTF-8", "invariant"});
  setenv("TZ", zone, 1);
  setenv("LC_ALL", locale, 1);
  unsetenv("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT");
  CHECK(platform::get_time_zone_name() == expected_zone);
  CHECK(platform::get_culture_name() == expected_culture);
}
