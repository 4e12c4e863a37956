// Report files and publishing to Azure DevOps, from real test runs.

#include "reports/azure_server.hpp"
#include "support/projects.hpp"
#include "td/base/text.hpp"
#include "td/report/results.hpp"
#include "td/report/trx.hpp"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

// Returns "NAME OUTCOME" for each result in the TRX file `file`, sorted.
Strings read_trx_rows(const fs::path& file) {
  report::Run run;
  report::read_trx(read_file(file), file.parent_path(), run);
  const report::Results results(run);
  Strings rows;
  for (const report::Row& row : results.get_rows()) {
    rows.push_back(report::get_full_name(*row.test) + " " +
                   std::string(report::get_outcome_name(row.test->outcome)));
  }
  std::ranges::sort(rows);
  return rows;
}

// A repository in an Azure Pipelines build, with a mock of the service.
struct AzureBuild {
  AzureServer server;
  Sandbox sandbox;
  fs::path results_directory = sandbox.get_root() / "TestResults";

  explicit AzureBuild(const Files& files) : sandbox(files) {}

  // Runs td with `arguments`, requires `exit_code`, and returns the output. If `resume_file` is not empty,
  // creates it when the server has received a result from this command.
  std::string run_td(const Strings& arguments, int exit_code, const fs::path& resume_file = {}) const {
    const std::size_t earlier_run_count = server.get_runs().size();
    platform::Child child(sandbox.make_command(get_td_program(), arguments, server.get_environment()));
    if (!resume_file.empty()) {
      server.wait_until([&](const std::vector<AzureServer::Run>& runs) {
        return child.wait_for(Seconds(0.05)) ||
               (runs.size() > earlier_run_count && !runs.back().results.empty());
      });
      CHECK_FALSE(child.wait_for(Seconds(0)));
      CHECK_FALSE(get_last_run().results.empty());
      write_file(resume_file, "");
    }
    const platform::ProcessExit exit = child.wait();
    std::string output = child.take_output();
    INFO(output);
    CHECK_THAT(server.get_violations(), Catch::Equals(Strings()));
    CHECK_THAT(output, !Contains(AzureServer::k_token));
    REQUIRE(exit.code == exit_code);
    return output;
  }

  AzureServer::Run get_last_run() const {
    REQUIRE_FALSE(server.get_runs().empty());
    return server.get_runs().back();
  }

  std::string read_report(const std::string& name) const { return read_file(results_directory / name); }
};

// Returns a class whose second test blocks until `resume_file` exists, so td must publish the first result
// during the run.
std::string make_blocking_class(const std::string& class_attribute, const std::string& attribute,
                                const fs::path& resume_file) {
  const std::string text = R"(CLASS public class Blocking {
    static int started;
    static void Pass() { if (started++ > 0) while (!File.Exists("RESUME_FILE")) Thread.Sleep(20); }
    TEST public void One() => Pass();
    TEST public void Two() => Pass();
  })";
  return replace_all(replace_all(replace_all(text, "CLASS", class_attribute), "TEST", attribute),
                     "RESUME_FILE", resume_file.string());
}

} // namespace

TEST_CASE("recorded, empty, selective and crashed runs are all reported and published to Azure DevOps",
          "[slow][extended]") {
  const AzureBuild build(
      {{"td.json", R"({"reports": {"trx": "TestResults/td.trx", "junit": "TestResults/td.xml",
                             "html": "TestResults/td.html", "summary": "TestResults/td.md",
                             "azdo": true, "publishAzdoTestResults": true}})"},
       {"All.slnx", make_solution({"Tests/Tests.csproj"})},
       {"Lib/Lib.csproj", make_project()},
       {"Lib/Sums.cs", "public static class Sums { public static int Add(int a, int b) => a + b; }"},
       {"Tests/Tests.csproj", make_xunit_project({"../Lib/Lib.csproj", "coverlet.collector/10.1.1"})},
       {"Tests/OtherTests.cs", make_xunit_class("OtherTests", "true")},
       {"Tests/SumTests.cs", R"(public class SumTests(Xunit.Abstractions.ITestOutputHelper output) {
                           [Theory, InlineData(2)] public void Adds(int n) {
                             output.WriteLine("##vso[task.complete] " + Environment.GetEnvironmentVariable("SYSTEM_ACCESSTOKEN"));
                             Assert.Equal(n + 1, Sums.Add(n, 1));
                           }
                         })"}});
  build.run_td({"record"}, 0);
  CHECK(read_trx_rows(build.results_directory / "td.trx") ==
        Strings{"OtherTests.Run passed", "SumTests.Adds(n: 2) passed"});
  CHECK(build.get_last_run().get_rows() == Strings{"OtherTests.Run Passed", "SumTests.Adds(n: 2) Passed"});

  std::string output = build.run_td({"test", "--base", "HEAD"}, 0);
  CHECK(read_trx_rows(build.results_directory / "td.trx").empty());
  CHECK_THAT(build.read_report("td.xml"), Contains("<skipped>"));
  CHECK_THAT(output, Contains("variable=empty;isOutput=true]true"));
  CHECK(build.server.get_runs().size() == 1);

  const fs::path resume_file = build.sandbox.get_outside_directory() / "resume";
  build.sandbox.edit_file("Lib/Sums.cs", "a + b", "a - b");
  build.sandbox.write_file("Tests/Blocking.cs", make_blocking_class("", "[Fact]", resume_file));
  output = build.run_td({"test", "--base", "HEAD", "--", "--logger", "trx;LogFileName=user.trx", "--collect",
                         "XPlat Code Coverage", "--results-directory", "TestResults"},
                        3, resume_file);
  INFO(output);
  const Strings selected_rows{"Blocking.One passed", "Blocking.Two passed", "SumTests.Adds(n: 2) failed"};
  CHECK(read_trx_rows(build.results_directory / "td.trx") == selected_rows);
  CHECK(read_trx_rows(build.results_directory / "user.trx") == selected_rows);
  // dotnet's output is unchanged. td's output follows it, and contains no logging command from a test.
  const std::size_t td_output_offset = output.find("\nTRX report: ");
  CHECK_THAT(output.substr(0, td_output_offset), Contains("##vso[task.complete] ***"));
  CHECK_THAT(output.substr(td_output_offset),
             Contains("type=error;sourcepath=Tests/SumTests.cs;linenumber=4;") &&
                 !Contains("##vso[task.complete]"));
  CHECK_THAT(build.read_report("td.md"),
             Contains("Not selected: 1 of 3 classes") && Contains("Coverage (partial)"));
  CHECK_THAT(build.read_report("td.trx"), Contains("##vso[task.complete] ***"));
  const AzureServer::Run run = build.get_last_run();
  CHECK(run.state == "Completed");
  CHECK(run.get_rows() ==
        Strings{"Blocking.One Passed", "Blocking.Two Passed", "SumTests.Adds(n: 2) Failed"});
  CHECK(std::ranges::count_if(run.results, [](const auto& result) { return !result.attachments.empty(); }) ==
        1);
  REQUIRE(run.attachments.size() == 1);
  CHECK(run.attachments[0].name == "coverage.cobertura.xml");

  build.sandbox.revert_changes();
  build.sandbox.edit_file("Lib/Sums.cs", "=> a + b;", R"({ Environment.FailFast("on purpose"); return 0; })");
  build.run_td({"test", "--base", "HEAD"}, 3);
  for (const char* name : {"td.trx", "td.xml", "td.html", "td.md"}) {
    CHECK_THAT(build.read_report(name), Contains("Test host (net11.0)"));
  }
  CHECK_THAT(build.get_last_run().get_rows(),
             Catch::VectorContains(std::string("Tests.Test host (net11.0) Failed")));
}

TEST_CASE("under Microsoft.Testing.Platform results stream to one run, once, with or without Microsoft's "
          "extension") {
  const std::string executable_xml = "<PropertyGroup><OutputType>Exe</OutputType><EnableMSTestRunner>true</"
                                     "EnableMSTestRunner></PropertyGroup>";
  AzureBuild build(
      {{"global.json", R"({"test": {"runner": "Microsoft.Testing.Platform"}})"},
       {"All.slnx", make_solution({"Basic/Basic.csproj", "Extended/Extended.csproj"})},
       {"Basic/Basic.csproj", make_project({"MSTest/4.5.3"}, executable_xml)},
       {"Extended/Extended.csproj",
        make_project({"MSTest/4.5.3", "Microsoft.Testing.Extensions.AzureDevOpsReport/2.5.3"},
                     executable_xml +
                         "<PropertyGroup><TestingPlatformCommandLineArguments>--publish-azdo-test-results"
                         "</TestingPlatformCommandLineArguments></PropertyGroup>")}});
  // Both projects block until the first result is published, so they must run concurrently.
  build.sandbox.set_processor_count(2);
  const fs::path resume_file = build.sandbox.get_outside_directory() / "resume";
  build.sandbox.write_file("Basic/Blocking.cs",
                           make_blocking_class("[TestClass]", "[TestMethod]", resume_file));
  // This test blocks too, so that the first result is one that td published.
  build.sandbox.write_file(
      "Extended/Published.cs",
      R"([TestClass] public class Published { [TestMethod] public void Run() { while (!File.Exists(")" +
          resume_file.string() + R"(")) Thread.Sleep(20); } })");

  const std::string output = build.run_td(
      {"test", "--all", "--publish-azdo-test-results", "--report-trx", "TestResults/td.trx"}, 0, resume_file);
  INFO(output);
  CHECK(read_trx_rows(build.results_directory / "td.trx") ==
        Strings{"Blocking.One passed", "Blocking.Two passed", "Published.Run passed"});
  CHECK(build.server.get_runs().size() == 1);
  CHECK(build.get_last_run().state == "Completed");
  // The extension titles a result with the method's name alone.
  CHECK(build.get_last_run().get_rows() ==
        Strings{"Blocking.One Passed", "Blocking.Two Passed", "Run Passed"});
}
