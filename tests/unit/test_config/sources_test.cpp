#include "support/project_fixture.hpp"
#include "td/base/files.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/run_settings.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::test_config;
using Catch::Contains;
using testing::ProjectFixture;

TEST_CASE("filters combine with dotnet's precedence") {
  ProjectFixture fixture;
  fixture.target.properties["VSTestTestCaseFilter"] = "Project=1";
  CHECK(fixture.get_configuration().filter == "Project=1");
  CHECK(fixture.get_configuration({"--filter", "Line=1"}).filter == "Line=1");
  CHECK(fixture.get_configuration({"-p:VSTestTestCaseFilter=Global=1", "--filter", "Line=1"}).filter ==
        "Global=1");

  fixture.write_settings("tests/project.runsettings", "<TestCaseFilter>File=1</TestCaseFilter>");
  fixture.write_settings("ci.runsettings", "<TestCaseFilter>Ci=1|Ci=2</TestCaseFilter>");
  fixture.target.properties["RunSettingsFilePath"] = ".\\project.runsettings";
  CHECK(fixture.get_summary() ==
        StringList{"your filter (File=1)&(Project=1)", "run settings tests/project.runsettings"});
  CHECK(fixture.get_configuration({"-s", "ci.runsettings", "--", "RunConfiguration.TestCaseFilter=Ignored=1"})
            .filter == "(Ci=1|Ci=2)&(Project=1)");
}

TEST_CASE("pairs override the settings file, whose paths stay relative to it") {
  const ProjectFixture fixture;
  fixture.write_settings("ci/a.runsettings",
                         "<ResultsDirectory>out</ResultsDirectory><MaxCpuCount>1</MaxCpuCount>",
                         R"(<TestRunParameters><Parameter name="a" value="old"/></TestRunParameters>)");
  const RunSettings settings =
      fixture
          .get_configuration({"-s", "ci/a.runsettings", "--", "RunConfiguration.MaxCpuCount=4",
                              "TestRunParameters.Parameter(name=\"a\",", "value=\"x < y\")"})
          .settings;
  CHECK(settings.get_value("RunConfiguration.ResultsDirectory") == fixture.root / "ci/out");
  CHECK(settings.get_value("RunConfiguration.MaxCpuCount") == "4");
  CHECK_THAT(settings.to_xml(), Contains("x &lt; y") && !Contains("old"));
}

TEST_CASE("platform arguments come from the project, the command line and the launch profile") {
  ProjectFixture fixture;
  fixture.use_platform();
  fixture.target.properties["TestingPlatformCommandLineArguments"] = "--filter \"A=1 | B=2\" --report-trx";
  write_file(fixture.root / "tests/Properties/launchSettings.json",
             "\xEF\xBB\xBF"
             R"({ // Editors write a BOM and accept comments.
    "profiles": {"web": {"commandName": "IISExpress"},
                 "mine": {"commandName": "Project", "commandLineArgs": "--timeout 1m", "environmentVariables": {"A": "1,}", "B": "1",},},
                 "first by name": {"commandName": "Project"}}})");
  const StringList arguments{"-e", "B=2", "--publish-azdo-test-results"};
  CHECK(fixture.get_configuration(arguments).filter == "A=1 | B=2");
  CHECK(fixture.get_configuration(arguments).environment == platform::Environment{{"A", "1,}"}, {"B", "2"}});
  CHECK(fixture.get_summary(arguments) == StringList{"your filter A=1 | B=2", "your arguments --timeout 1m",
                                                     "launch profile mine", "your variable B"});
  CHECK(fixture.get_digests(arguments) == fixture.get_digests({"-e", "B=2"}));
  CHECK(fixture.get_configuration({"--no-launch-profile"}).environment.empty());
  CHECK_THROWS_WITH(fixture.get_configuration({"--filter", "C=3"}), Contains("--filter has several values"));
}

TEST_CASE("the error for a malformed file names it") {
  const ProjectFixture fixture;
  write_file(fixture.root / "bad.runsettings", "<RunSettings><RunConfiguration></RunSettings>");
  CHECK_THROWS_WITH(fixture.get_configuration({"-s", "bad.runsettings"}), Contains("bad.runsettings"));
  CHECK_THROWS_WITH(fixture.get_configuration({"-s", "absent.runsettings"}), Contains("absent.runsettings"));
  fixture.write_settings("filter.runsettings", "<TestCaseFilter>(A=1</TestCaseFilter>");
  CHECK_THROWS_WITH(fixture.get_configuration({"-s", "filter.runsettings"}),
                    Contains("filter.runsettings contains a malformed filter"));
  write_file(fixture.root / "global.json", "{\"test\": ");
  CHECK_THROWS_WITH(fixture.get_configuration(), Contains("global.json is malformed"));
}
