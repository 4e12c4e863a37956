// What td exchanges with a CI agent while it runs: cancellation signals and logging commands.

#include "support/projects.hpp"
#include "td/base/text.hpp"

#include <catch2/catch.hpp>

#include <algorithm>
#include <csignal>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

std::size_t count_issues(const std::string& output, const std::string& test_name) {
  return static_cast<std::size_t>(std::ranges::count_if(split(output, '\n'), [&](const std::string& line) {
    // The agent accepts a command anywhere in a line, and dotnet prints color codes before it.
    return line.find(test_name, line.find("##vso[task.logissue ")) != std::string::npos;
  }));
}

} // namespace

TEST_CASE("a signal during the build, a test run or a recording still writes every report", "[extended]") {
  const Sandbox sandbox(
      {{"td.json", R"({"reports": {"trx": "TestResults/td.trx", "junit": "TestResults/td.xml",
                                   "html": "TestResults/td.html", "summary": "TestResults/td.md"}})"},
       {"Tests.csproj", make_xunit_project({}, R"xml(
          <Target Name="Block" BeforeTargets="CoreCompile" Condition="'$(BLOCK_BUILD)' != ''">
            <Exec Command="touch &quot;$(BLOCKED_FILE)&quot;; sleep 600" />
          </Target>)xml")},
       // The second test to run blocks. The delay exceeds the 1.5 s for which VSTest buffers a result.
       {"Tests.cs", R"(
          [assembly: CollectionBehavior(DisableTestParallelization = true)]
          static class Second {
            public static bool Block() {
              var path = Environment.GetEnvironmentVariable("BLOCKED_FILE");
              if (!File.Exists(path + ".first")) { File.WriteAllText(path + ".first", ""); return true; }
              Thread.Sleep(5000);
              File.WriteAllText(path, "");
              Thread.Sleep(Timeout.Infinite);
              return false;
            }
          })" + make_xunit_class("A", "Second.Block()") +
                        make_xunit_class("B", "Second.Block()")}});

  const auto check_interruption = [&](const Strings& arguments, int signal, bool blocks_build) {
    const TemporaryDirectory directory;
    const fs::path blocked_file = directory.get_path() / "blocked";
    const fs::path outputs_file = directory.get_path() / "outputs";
    fs::remove_all(sandbox.get_root() / "TestResults");
    platform::Child td(sandbox.make_command(get_td_program(), arguments,
                                            {{"BLOCKED_FILE", blocked_file},
                                             {"BLOCK_BUILD", blocks_build ? "true" : ""},
                                             {"GITHUB_ACTIONS", "true"},
                                             {"GITHUB_STEP_SUMMARY", directory.get_path() / "summary"},
                                             {"GITHUB_OUTPUT", outputs_file}}));
    while (!fs::exists(blocked_file) && !td.wait_for(Seconds(0.05))) {
    }
    kill(td.get_id(), signal);
    const platform::ProcessExit exit = td.wait();
    const std::string output = td.take_output();
    CAPTURE(arguments, output);
    REQUIRE(exit.code == 130);
    for (const char* name : {"td.trx", "td.xml", "td.html", "td.md"}) {
      CHECK_THAT(read_file(sandbox.get_root() / "TestResults" / name), Contains("Interrupted"));
    }
    const Strings outputs = split(read_file(outputs_file), '\n');
    CHECK(std::ranges::count(outputs, "interrupted=true") == 1);
    CHECK_THAT(outputs, Catch::VectorContains(std::string(blocks_build ? "passed=0" : "passed=1")));
    CHECK(sandbox.run_td({"report", "TestResults/td.trx"}).exit_code == 3);
  };
  check_interruption({"test", "--all"}, SIGTERM, true);
  check_interruption({"test", "--all"}, SIGTERM, false);
  check_interruption({"record"}, SIGINT, false);
}

TEST_CASE("with --report-azdo on both sides each failure is logged once, and other commands pass through",
          "[extended]") {
  const Sandbox sandbox(
      {{"global.json", R"({"test": {"runner": "Microsoft.Testing.Platform"}})"},
       {"Tests.csproj",
        make_project(
            {"MSTest/4.5.3", "Microsoft.Testing.Extensions.AzureDevOpsReport/2.5.3"},
            "<PropertyGroup><OutputType>Exe</OutputType><EnableMSTestRunner>true</EnableMSTestRunner>"
            "</PropertyGroup>")},
       {"Tests.cs", R"([TestClass] public class Cart {
          [TestMethod] public void Fails() => Assert.Fail("first");
          [TestMethod, DataRow("a;b")] public void Row(string text) => Assert.Fail("second");
        })"}});
  const auto check_issues = [&](const Strings& extension_options) {
    Strings arguments{"test", "--all", "--report-azdo", "--", "--report-azdo"};
    arguments.insert(arguments.end(), extension_options.begin(), extension_options.end());
    const CommandResult result = sandbox.run_td(arguments, {{"TF_BUILD", "true"}});
    INFO(result);
    CHECK(result.exit_code == 3);
    CHECK(count_issues(result.output, "Fails") == 1);
    CHECK(count_issues(result.output, "Row (") == 1);
    CHECK_THAT(result.output, !Contains("## vso") && !Contains("## [") &&
                                  Contains("\n##vso[task.setvariable variable=failed;isOutput=true]2\n"));
  };
  check_issues({});
  check_issues({"--report-azdo-annotations", "off"});
}
