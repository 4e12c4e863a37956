#include "support/project_fixture.hpp"
#include "td/base/error.hpp"
#include "td/base/files.hpp"
#include "td/test_config/arguments.hpp"
#include "td/test_config/command_line.hpp"

#include <catch2/catch.hpp>

#include <map>

using namespace td;
using namespace td::test_config;
using testing::ProjectFixture;

TEST_CASE("arguments are partitioned into build arguments and test arguments") {
  const ProjectFixture fixture;
  const TestArguments arguments = parse_arguments(
      {"--filter", "A=1", "src/All.sln", "-c", "Release", "--framework=net8.0", "/p:Version=1.2;Note=\"a,b\"",
       "-p:VSTestLogger=trx", "--logger", "trx", "--no-build", "-m:1", "-e", "A=b=c", "--", "X.Y=1"},
      fixture.root);
  CHECK(arguments.no_build);
  CHECK(arguments.build.entry == fixture.root / "src/All.sln");
  CHECK(arguments.build.configuration == "Release");
  CHECK(arguments.build.framework == "net8.0");
  CHECK(arguments.build.properties ==
        std::map<std::string, std::string>{{"Note", "a,b"}, {"Version", "1.2"}});
  CHECK(arguments.build.arguments == StringList{"-m:1", "--no-restore"});
  CHECK(arguments.environment.at("A") == "b=c");
  CHECK(arguments.trailing == StringList{"X.Y=1"});
}

TEST_CASE("under the platform, unknown options and their values go to the application") {
  const ProjectFixture fixture;
  fixture.use_platform();
  const TestArguments arguments = parse_arguments(
      {"--filter-class", "A", "B", "--solution", "All.slnx", "--output", "Detailed", "--report-trx"},
      fixture.root);
  CHECK(arguments.build.entry == fixture.root / "All.slnx");
  CHECK(arguments.application_arguments == StringList{"--filter-class", "A", "B", "--report-trx"});
  CHECK(arguments.build.arguments.empty());
}

TEST_CASE("under the platform, dotnet's options do not go to the application") {
  const ProjectFixture fixture;
  fixture.use_platform();
  const TestArguments arguments = parse_arguments(
      {"--nologo", "--no-logo", "--results-directory-layout", "per-module", "--no-artifact-post-processing",
       "--ucr", "--no-dependencies", "--maximum-failed-tests", "3", "--timeout", "5m", "All.slnx"},
      fixture.root);
  CHECK(arguments.build.entry == fixture.root / "All.slnx");
  CHECK(arguments.application_arguments == StringList{"--timeout", "5m"});
  CHECK(arguments.build.properties ==
        std::map<std::string, std::string>{{"BuildProjectReferences", "false"},
                                           {"UseCurrentRuntimeIdentifier", "True"}});
}

TEST_CASE("under the platform, MSBuild switches do not go to the application") {
  const ProjectFixture fixture;
  fixture.use_platform();
  const StringList switches{"--tl:off",
                            "/TL:off",
                            "-ll",
                            "--terminalLogger:on",
                            "-tlp:a=b",
                            "-clp:ErrorsOnly",
                            "-noconsolelogger",
                            "-bl:a.binlog",
                            "-m:1",
                            "-mt",
                            "-nr:false",
                            "-t:Seed",
                            "--target",
                            "Pack",
                            "--max-threads",
                            "1",
                            "--tl=off"};
  const TestArguments arguments = parse_arguments(switches, fixture.root);
  CHECK(arguments.options == switches);
  CHECK(arguments.application_arguments == StringList{"--max-threads", "1", "--tl=off"});
  CHECK(arguments.build.arguments ==
        StringList{"-bl:a.binlog", "-m:1", "-mt", "-nr:false", "-target:Build;Seed", "-target:Build;Pack"});
}

TEST_CASE("the error for an invalid command line names the option") {
  const auto [arguments, expected_option] =
      GENERATE(table<StringList, std::string>({{{"--filter"}, "--filter"},
                                               {{"--filter", "A", "--filter", "B"}, "--filter"},
                                               {{"-p:Version"}, "-p"},
                                               {{"--list-tests"}, "--list-tests"},
                                               {{"--affected-tests"}, "--affected-tests"},
                                               {{"Tests.dll"}, "Tests.dll"},
                                               {{"A.sln", "B.sln"}, "B.sln"}}));
  CHECK_THROWS_MATCHES(parse_arguments(arguments, TemporaryDirectory().get_path()), UsageError,
                       Catch::Predicate<UsageError>([&, &option = expected_option](const UsageError& error) {
                         return std::string(error.what()).find(option) != std::string::npos;
                       }));
}
