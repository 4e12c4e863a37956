#include "support/project_fixture.hpp"
#include "td/base/files.hpp"
#include "td/base/time.hpp"
#include "td/test_config/arguments.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/failure_policy.hpp"

#include <catch2/catch.hpp>

#include <set>

using namespace td;
using namespace td::test_config;
using testing::ProjectFixture;

TEST_CASE("ignored exit codes come from the variable, else the option, else testconfig.json") {
  const ProjectFixture fixture;
  const std::string variable = "TESTINGPLATFORM_EXITCODE_IGNORE=";
  const auto get_codes = [&](const StringList& arguments) {
    return get_ignored_exit_codes(fixture.get_configuration(arguments));
  };
  CHECK(get_codes({"-e", variable + "2"}).empty()); // VSTest does not read it.
  fixture.use_platform();
  write_file(fixture.root / "tests/bin/T.testconfig.json",
             R"({"commandLineOptions": {"ignore-exit-code": 9}})");
  CHECK(get_codes({"-e", variable}) == std::set{9});
  CHECK(get_codes({"-e", variable, "--ignore-exit-code", "2; +8;x;;99999999999"}) == std::set{2, 8});
  CHECK(get_codes({"-e", variable + "3", "--ignore-exit-code", "2"}) == std::set{3});
}

TEST_CASE("the retry policy is parsed, and a malformed value names its option") {
  const ProjectFixture fixture;
  fixture.use_platform();
  const auto get_policy = [&](const std::string& count, const std::string& delay) {
    return get_retry_policy(
        fixture.get_configuration({"--retry-failed-tests", count, "--retry-failed-tests-delay", delay}));
  };
  CHECK(get_policy("3", "1s").max_retry_count == 3);
  for (const char* delay : {"90000", "90000ms", "90s", "1.5m", "1.5 minutes"}) {
    CHECK(get_policy("1", delay).delay == Seconds(90));
  }
  CHECK_THROWS_WITH(get_policy("many", "1s"), Catch::StartsWith("--retry-failed-tests expects"));
  for (const char* delay : {"soon", "1x", "nan", "s"}) {
    CHECK_THROWS_WITH(get_policy("1", delay), Catch::StartsWith("--retry-failed-tests-delay expects"));
  }
}

TEST_CASE("--maximum-failed-tests is a failure limit") {
  const ProjectFixture fixture;
  fixture.use_platform();
  const StringList arguments{"--maximum-failed-tests", "1"};
  CHECK(has_failure_limit(fixture.get_configuration(arguments), parse_arguments(arguments, fixture.root)));
  CHECK_FALSE(has_failure_limit(fixture.get_configuration(), parse_arguments({}, fixture.root)));
}
