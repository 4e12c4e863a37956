#include "td/msbuild/tools.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/filter.hpp"

#include <catch2/catch.hpp>

#include <iterator>
#include <random>

using namespace td;
using namespace td::test_config;

TEST_CASE("commands are quoted for a shell, and secrets are masked") {
  CHECK(
      format_masked_command({"dotnet", "--filter", "Name~Token&A=it's", "-e", "API_KEY=abc",
                             "-p:Db=Server=a;Password=b", "--token", "abc", "-e",
                             "URL=https://me:pw@example.test", "-e", "MODE=ci",
                             R"(TestRunParameters.Parameter(name="password", value="abc"))"}) ==
      R"x(dotnet --filter 'Name~Token&A=it'\''s' -e 'API_KEY=***' '-p:Db=***' --token '***' -e 'URL=***' -e MODE=ci )x"
      R"x('TestRunParameters.Parameter(name="password", value="***")')x");
}

TEST_CASE("arguments round-trip through a command line and MSBuild escaping") {
  std::mt19937 random(7);
  constexpr std::string_view k_characters = "a \"\\%;$(@'2\n";
  for (int iteration = 0; iteration < 2000; ++iteration) {
    StringList arguments(random() % 4);
    for (std::string& argument : arguments) {
      std::generate_n(std::back_inserter(argument), random() % 6,
                      [&] { return k_characters[random() % k_characters.size()]; });
    }
    REQUIRE(split_command_line(msbuild::unescape_from_msbuild(
                msbuild::escape_for_msbuild(join_command_line(arguments)))) == arguments);
  }
}

TEST_CASE("a malformed filter is rejected with an error that names its origin") {
  const std::string text = GENERATE(as<std::string>(), "A=", "(A=1", "A=1)", "A=1&", "()", "A=\\x", "A!1",
                                    "A==1", std::string(100'000, '('));
  CHECK_THROWS_WITH(parse_filter(text, "ci.runsettings"),
                    Catch::StartsWith("ci.runsettings contains a malformed filter"));
}
