#include "support/project_fixture.hpp"
#include "td/execution/module.hpp"
#include "td/execution/parallelism.hpp"
#include "td/execution/runner_outputs.hpp"
#include "td/test_config/arguments.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::execution;
using Catch::Contains;
using testing::ProjectFixture;

namespace {

Module configure_module(const ProjectFixture& fixture, const std::vector<std::string>& arguments = {}) {
  return configure_modules(fixture.get_workspace(), test_config::parse_arguments(arguments, fixture.root))
      .at(0);
}

} // namespace

TEST_CASE("a module states why it cannot be recorded or filtered") {
  ProjectFixture fixture;
  CHECK(configure_module(fixture).unsupported.empty());
  CHECK_THAT(configure_module(fixture, {"-e", "CORECLR_ENABLE_PROFILING=1"}).unsupported,
             Contains("another profiler"));
  CHECK_THAT(
      configure_module(fixture, {"--", "RunConfiguration.EnvironmentVariables.CORECLR_ENABLE_PROFILING=1"})
          .unsupported,
      Contains("another profiler"));
  CHECK(configure_module(fixture, {"--", "NUnit.Where=cat == A"}).unjoinable == "NUnit.Where cat == A");
  CHECK(configure_module(fixture, {"--filter", "A=1", "--", "NUnit.Where=cat == A"}).unjoinable.empty());
  fixture.target.packages = {"expecto"};
  CHECK_THAT(configure_module(fixture).unsupported, Contains("unknown framework"));
  fixture.target.properties["TargetFrameworkVersion"] = "v6.0";
  CHECK_THAT(configure_module(fixture).unsupported, Contains(".NET 8"));
}

TEST_CASE("the reporting settings and options of any framework do not affect the digests") {
  ProjectFixture fixture;
  fixture.target.packages = {"mstest"};
  const auto get_digests = [&](const std::vector<std::string>& arguments) {
    return configure_module(fixture, arguments).configuration_digests;
  };
  CHECK(get_digests({"--", "NUnit.TestOutputXml=out", "NUnit.TestOutputXmlFileName=a"}) == get_digests({}));
  CHECK(get_digests({"--", "NUnit.DefaultTimeout=5"}) != get_digests({}));
  fixture.use_platform();
  CHECK(get_digests({"--xunit-info"}) == get_digests({}));
}

TEST_CASE("the user's loggers and collectors are found, since only dotnet test runs them") {
  ProjectFixture fixture;
  const auto find_output = [&](const std::vector<std::string>& arguments) {
    std::string text;
    for (const RunnerOutput& output : find_runner_outputs(
             configure_module(fixture, arguments), test_config::parse_arguments(arguments, fixture.root))) {
      text += output.description + (output.may_overwrite_file ? ", overwritten" : "");
    }
    return text;
  };
  CHECK(find_output({"-c", "Release", "--logger", "console;verbosity=normal"}).empty());
  CHECK(find_output({"--logger:trx"}) == "your logger trx");
  CHECK(find_output({"-l", "trx;LogFileName=a.trx"}) == "your logger trx, overwritten");
  CHECK(find_output({"--collect", "XPlat Code Coverage"}) == "your option --collect");
  CHECK(find_output({"--blame-hang-timeout", "1m"}) == "your option --blame-hang-timeout");
  CHECK(find_output({"-p:VSTestLogger=junit"}) == "your property VSTestLogger, overwritten");
  CHECK(find_output({"--", "NUnit.TestOutputXml=results"}) ==
        "your setting NUnit.TestOutputXml, overwritten");
  fixture.target.properties["CollectCoverage"] = "True";
  CHECK(find_output({}) == "your property CollectCoverage, overwritten");
}

TEST_CASE("the number of concurrent modules is that of the user's command") {
  const ProjectFixture fixture;
  const auto get_count = [&](const std::vector<std::string>& arguments) {
    return get_max_module_count(test_config::parse_arguments(arguments, fixture.root), 8);
  };
  CHECK(get_count({}) == 8);
  CHECK(get_count({"-m"}) == 8);
  CHECK(get_count({"/MaxCpuCount:3"}) == 3);
  CHECK(get_count({"-p:buildinparallel=false"}) == 1);
  write_file(fixture.root / "global.json", R"({"test": {"runner": "Microsoft.Testing.Platform"}})");
  CHECK(get_count({"-m:1"}) == 8);
  CHECK(get_count({"--max-parallel-test-modules", "2"}) == 2);
}
