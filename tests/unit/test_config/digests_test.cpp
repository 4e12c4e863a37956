#include "support/project_fixture.hpp"
#include "td/base/files.hpp"
#include "td/base/text.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/command_line.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::test_config;
using testing::ProjectFixture;

namespace {

void run_git(const fs::path& directory, const StringList& arguments) {
  const platform::ProcessResult result =
      platform::run_process({"git", arguments, directory, {{"GIT_CONFIG_GLOBAL", "/dev/null"}}});
  INFO(result.output);
  REQUIRE(result.exit.is_success());
}

} // namespace

TEST_CASE("the digests change with what affects tests, and with nothing else") {
  const auto get_digests = [](const StringList& arguments, const std::string& rest = "") {
    const ProjectFixture fixture;
    fixture.write_settings("a.runsettings", "<TestAdaptersPaths>lib</TestAdaptersPaths>", rest);
    StringList all_arguments{"-s", "a.runsettings"};
    append_strings(all_arguments, arguments);
    return fixture.get_digests(all_arguments);
  };
  const auto baseline = get_digests({});
  CHECK(get_digests({"-p:Version=9", "--logger", "trx", "--results-directory", "out", "--collect",
                     "XPlat Code Coverage", "-v", "q"}) == baseline);
  CHECK(
      get_digests(
          {},
          R"(<!-- comment --><LoggerRunSettings><Loggers><Logger friendlyName="trx"/></Loggers></LoggerRunSettings>)") ==
      baseline);
  CHECK(get_digests({"-e", "API_TOKEN=abc"}) == get_digests({"-e", "API_TOKEN=xyz"}));
  CHECK(get_digests({"-e", "USE_AUTH=true"}) != get_digests({"-e", "USE_AUTH=false"}));
  CHECK(get_digests({"-e", "MODE=1"}).at("environment variables") !=
        get_digests({"-e", "MODE=2"}).at("environment variables"));
  CHECK(get_digests({"--filter", "A=1"}).contains("filter"));
  CHECK(get_digests({"--", "NUnit.DefaultTimeout=5"}).at("run settings") != baseline.at("run settings"));
}

TEST_CASE("a secret in a file is hashed by value only if git tracks that value") {
  const auto [path, text] = GENERATE(table<std::string, std::string>(
      {{"ci.runsettings",
        R"(<RunSettings><TestRunParameters><Parameter name="pat" value="VALUE"/></TestRunParameters></RunSettings>)"},
       {"ci.runsettings", "<RunSettings><RunConfiguration><EnvironmentVariables><API_TOKEN>VALUE</API_TOKEN>"
                          "</EnvironmentVariables></RunConfiguration></RunSettings>"},
       {"ci.runsettings",
        "<RunSettings><Custom><Database>Host=db;Password=VALUE</Database></Custom></RunSettings>"},
       {"tests/testconfig.json", R"({"custom": {"apiKey": "VALUE"}})"},
       {"tests/testconfig.json", R"({"ConnectionStrings": {"Shop": ["VALUE"]}})"},
       {"tests/Properties/launchSettings.json",
        R"({"profiles": {"p": {"commandName": "Project", "environmentVariables": {"DB_PASSWORD": "VALUE"}}}})"},
       {"tests/Properties/launchSettings.json",
        R"({"profiles": {"p": {"commandName": "Project", "commandLineArgs": "--token VALUE"}}})"},
       {"tests/T.csproj",
        "<Project><PropertyGroup><TestingPlatformCommandLineArguments>--test-parameter Token=VALUE"
        "</TestingPlatformCommandLineArguments></PropertyGroup></Project>"}}));
  CAPTURE(text);
  ProjectFixture fixture;
  fixture.use_platform();
  fixture.write_settings("ci.runsettings", "");
  run_git(fixture.root, {"init", "--quiet"});
  const auto get_digests = [&, &path = path, &text = text](const std::string& value, bool is_tracked) {
    write_file(fixture.root / path, replace_all(text, "VALUE", value));
    if (path.ends_with("testconfig.json")) {
      write_file(fixture.root / "tests/bin/T.testconfig.json", read_file(fixture.root / path));
    } else if (path.ends_with(".csproj")) {
      fixture.target.properties["TestingPlatformCommandLineArguments"] = "--test-parameter Token=" + value;
    }
    if (is_tracked) {
      run_git(fixture.root, {"add", path});
    }
    return fixture.get_digests({"--settings", "ci.runsettings"});
  };

  const auto untracked_digests = get_digests("first", false);
  CHECK(get_digests("second", false) == untracked_digests);
  const auto tracked_digests = get_digests("first", true);
  CHECK(tracked_digests != untracked_digests);
  // Simulates a CI step that replaces a placeholder with a secret.
  CHECK(get_digests("second", false) == untracked_digests);
  CHECK(get_digests("second", true) != tracked_digests);
}

TEST_CASE("a secret from the command line is hashed by presence, even where it overrides a tracked value") {
  const ProjectFixture fixture;
  fixture.write_settings(
      "ci.runsettings", "",
      R"(<TestRunParameters><Parameter name="Token" value="placeholder"/></TestRunParameters>)");
  run_git(fixture.root, {"init", "--quiet"});
  run_git(fixture.root, {"add", "ci.runsettings"});
  const auto get_digests = [&](const std::string& name, const std::string& value) {
    return fixture.get_digests(
        {"-s", "ci.runsettings", "--",
         "TestRunParameters.Parameter(name=\"" + name + "\", value=\"" + value + "\")"});
  };
  CHECK(get_digests("Token", "first") == get_digests("Token", "second"));
  CHECK(get_digests("Url", "https://me:first@example.test") ==
        get_digests("Url", "https://me:second@example.test"));
  CHECK(get_digests("AuthScheme", "Basic") != get_digests("AuthScheme", "Bearer"));
}

TEST_CASE("platform arguments are hashed by value unless they are secrets") {
  const ProjectFixture fixture;
  fixture.use_platform();
  const auto get_digests = [&](const StringList& arguments) { return fixture.get_digests(arguments); };
  CHECK(get_digests({"--custom", "0123456789abcdef0123456789abcdef"}) ==
        get_digests({"--custom", "fedcba9876543210fedcba9876543210"}));
  CHECK(get_digests({"--password:first"}) == get_digests({"--password:second"}));
  CHECK(get_digests({"--use-auth", "on"}) != get_digests({"--use-auth", "off"}));
  CHECK(get_digests({"--filter-trait", "A=1", "Auth=Basic"}) !=
        get_digests({"--filter-trait", "A=1", "Auth=Bearer"}));
}

TEST_CASE("a tracked file of a submodule is hashed by value, and one of an unrelated repository is not") {
  const ProjectFixture fixture;
  run_git(fixture.root, {"init", "--quiet"});
  run_git(fixture.root, {"init", "--quiet", "nested"});
  const auto get_digests = [&](const std::string& value) {
    fixture.write_settings("nested/ci.runsettings", "<Password>" + value + "</Password>");
    run_git(fixture.root / "nested", {"add", "ci.runsettings"});
    return fixture.get_digests({"-s", "nested/ci.runsettings"});
  };
  CHECK(get_digests("first") == get_digests("second"));
  run_git(fixture.root,
          {"update-index", "--add", "--cacheinfo", "160000," + std::string(40, '1') + ",nested"});
  CHECK(get_digests("first") != get_digests("second"));
}
