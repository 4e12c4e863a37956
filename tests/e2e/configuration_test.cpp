// Each project of the sample gets a different kind of test configuration. The markers show which tests ran,
// and which variable and run parameter they read.

#include "frameworks.hpp"
#include "support/projects.hpp"

#include <algorithm>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

std::string make_property_file(const std::string& name, const std::string& value) {
  return "<Project><PropertyGroup><" + name + ">" + value + "</" + name + "></PropertyGroup></Project>";
}

std::string make_run_settings(const std::string& filter, const std::string& mode) {
  return "<RunSettings><RunConfiguration><TestCaseFilter>" + filter +
         "</TestCaseFilter><EnvironmentVariables><SHOP_MODE>" + mode +
         R"(</SHOP_MODE></EnvironmentVariables></RunConfiguration>
            <TestRunParameters><Parameter name="region" value="+eu" /></TestRunParameters></RunSettings>)";
}

std::string make_launch_settings(const std::string& arguments) {
  return R"({"profiles": {"ci": {"commandName": "Project", "environmentVariables": {"SHOP_MODE": "profile"}, "commandLineArgs": ")" +
         arguments + "\"}}}";
}

Strings add_separator(const Strings& dotnet_arguments) {
  return concatenate_strings({"--"}, dotnet_arguments);
}

// Checks recording and selection with the `dotnet test` arguments `arguments`, for which `dotnet test` itself
// produces the markers `baseline`.
CommandResult check_configuration(const Sandbox& sandbox, const Strings& arguments, const Names& baseline) {
  CHECK(sandbox.record_traces(add_separator(arguments)).executed == baseline);
  refactor_tax(sandbox);
  return check_selection(sandbox, filter_by_class(baseline, k_tax_classes), {}, add_separator(arguments));
}

std::size_t count_files(const fs::path& directory, const std::string& suffix) {
  return static_cast<std::size_t>(
      std::ranges::count_if(fs::recursive_directory_iterator(directory),
                            [&](const fs::path& file) { return file.string().ends_with(suffix); }));
}

} // namespace

TEST_CASE("filters, run settings and MSBuild hooks apply under VSTest", "[slow]") {
  Files files = make_framework_files("vstest");
  files["vstest/Xunit3/Directory.Build.targets"] =
      make_property_file("VSTestTestCaseFilter", "Category!=Slow");
  files["vstest/NUnit5/Directory.Build.targets"] =
      make_property_file("RunSettingsFilePath", "project.runsettings");
  files["vstest/NUnit5/project.runsettings"] = make_run_settings("TestCategory!=Slow", "project");
  files["vstest/Bridge/Directory.Build.targets"] =
      R"xml(<Project><Target Name="Prepare" BeforeTargets="InvokeTestingPlatform">
    <PropertyGroup><TestingPlatformCommandLineArguments>--filter-class Tests.* --filter-not-trait Category=Slow</TestingPlatformCommandLineArguments></PropertyGroup>
    </Target></Project>)xml";
  files["vstest/MSTest4/Directory.Build.targets"] = R"xml(<Project>
    <Target Name="Prepare" BeforeTargets="VSTest">
      <WriteLinesToFile File="obj/generated.runsettings" Lines="$([MSBuild]::Escape($([System.IO.File]::ReadAllText('$(MSBuildProjectDirectory)/template.xml'))))" Overwrite="true" />
      <PropertyGroup><RunSettingsFilePath>obj/generated.runsettings</RunSettingsFilePath></PropertyGroup>
    </Target>
    <Target Name="CleanUp" AfterTargets="VSTest"><Delete Files="obj/generated.runsettings" /></Target></Project>)xml";
  files["vstest/MSTest4/template.xml"] = make_run_settings("TestCategory!=Slow", "hook");
  files["Some.slnf"] =
      R"({"solution": {"path": "Tests.slnx", "projects": ["vstest/Xunit3/Xunit3.csproj", "vstest/NUnit5/NUnit5.csproj",
                           "vstest/Bridge/Bridge.csproj", "vstest/MSTest4/MSTest4.csproj"]}})";
  const Sandbox sandbox(files);

  const Names baseline = run_baseline(sandbox, {"Some.slnf"});
  REQUIRE(filter_by_method(baseline, {"Slow"}).empty());
  REQUIRE(baseline.contains("NUnit5:Tests.Cart:Taxes:project+eu"));
  REQUIRE(baseline.contains("MSTest4:Tests.Cart:Taxes:hook"));
  const CommandResult result = check_configuration(sandbox, {"Some.slnf"}, baseline);
  CHECK_FALSE(fs::exists(sandbox.get_root() / "vstest/MSTest4/obj/generated.runsettings"));
  CHECK_THAT(result.output,
             Contains("filter TestCategory!=Slow and run settings vstest/NUnit5/project.runsettings"));
  CHECK_THAT(result.output, Contains("--filter '(Category!=Slow)&("));
}

TEST_CASE("the arguments of dotnet test apply under VSTest", "[slow][extended]") {
  Files files = make_framework_files("vstest");
  files["ci.runsettings"] = make_run_settings("FullyQualifiedName!~Rows", "ci");
  files["where.runsettings"] = "<RunSettings><NUnit><Where>cat != Slow</Where></NUnit></RunSettings>";
  files["Some.slnx"] =
      make_solution({"Shop/Shop.csproj", "vstest/Xunit2/Xunit2.csproj", "vstest/NUnit5/NUnit5.csproj"});
  const Sandbox sandbox(files);
  const auto make_arguments = [](const std::string& run_id, const std::string& filter = "Category!=Slow") {
    return Strings{"Some.slnx",
                   "-c",
                   "Release",
                   "-f",
                   "net11.0",
                   "--filter",
                   filter,
                   "--settings",
                   "ci.runsettings",
                   "-e",
                   "API_TOKEN=hidden" + run_id,
                   "-p:Version=1.0." + run_id,
                   "--logger",
                   "trx",
                   "--results-directory",
                   "TestResults/" + run_id,
                   "--",
                   R"(TestRunParameters.Parameter(name="region", value="+us"))"};
  };

  const Names baseline = run_baseline(sandbox, make_arguments("1"));
  REQUIRE(filter_by_method(baseline, {"Slow", "Each"}).empty());
  REQUIRE(baseline.contains("NUnit5:Tests.Cart:Taxes:ci+us"));
  const std::size_t baseline_report_count = count_files(sandbox.get_root() / "TestResults", ".trx");
  CHECK(sandbox.record_traces(add_separator(make_arguments("2"))).executed == baseline);

  // Values that differ between CI runs invalidate no trace.
  refactor_tax(sandbox);
  CHECK_THAT(check_tests(sandbox.run_selected(concatenate_strings({"-v", "--"}, make_arguments("3"))),
                         filter_by_class(baseline, k_tax_classes))
                 .output,
             !Contains("hidden"));
  // The selective run writes one file for each project, and the recording writes none.
  CHECK(count_files(sandbox.get_root() / "TestResults/3", ".trx") == 2);
  CHECK(count_files(sandbox.get_root() / "TestResults", ".trx") == baseline_report_count + 2);

  // A different filter invalidates every trace. Each class's reason names it.
  const AffectedPlan plan =
      get_affected_plan(sandbox, add_separator(make_arguments("3", "Category!=Slow&Category!=Other")));
  CHECK_FALSE(plan.selected_classes.empty());
  CAPTURE(plan.skipped_classes);
  CHECK(plan.skipped_classes.empty());
  for (const auto& [class_name, reason] : plan.selected_classes) {
    CHECK_THAT(reason, Contains("filter"));
  }

  const Strings where{"vstest/NUnit5", "--settings", "where.runsettings"};
  const CommandResult unfiltered =
      check_tests(sandbox.run_selected(add_separator(where)), run_baseline(sandbox, where));
  CHECK(filter_by_method(unfiltered.executed, {"Slow"}).empty());
  CHECK_THAT(unfiltered.output, Contains("NUnit.Where cat != Slow"));

  CHECK_THAT(sandbox.run_selected({"--", "Some.slnx", "-f", "net8.0"}).output,
             Contains("NUnit5.csproj does not target net8.0"));

  const CommandResult with_coverage =
      sandbox.run_selected({"--", "vstest/Xunit2", "-f", "net11.0", "--collect", "XPlat Code Coverage",
                            "--results-directory", "TestResults/covered"});
  CHECK(with_coverage.exit_code == 0);
  CHECK(count_files(sandbox.get_root() / "TestResults/covered", "coverage.cobertura.xml") == 1);
}

TEST_CASE("dotnet's choice of runner and its merging of reports apply", "[extended]") {
  Files files{{"All.slnx", make_solution({"A/A.csproj", "B/B.csproj"})}};
  for (const std::string name : {"A", "B"}) {
    const std::string use_app_host = name == "A" ? "true" : "false";
    files[name + "/" + name + ".csproj"] = make_test_project(
        {"MSTest/4.5.3"}, "<PropertyGroup><OutputType>Exe</OutputType><EnableMSTestRunner>true</"
                          "EnableMSTestRunner><UseAppHost>" +
                              use_app_host + "</UseAppHost></PropertyGroup>");
    files[name + "/T.cs"] = R"([TestClass] public class T { [TestMethod] public void Run() => Ran.That(")" +
                            name + R"(", () => true); })";
  }
  const Sandbox sandbox(files);
  const platform::Environment environment{{"DOTNET_TEST_RUNNER", " microsoft.testing.platform"}};
  const auto add_report_options = [&](Strings arguments, const std::string& directory) {
    arguments.insert(arguments.end(), {"--report-trx", "--results-directory",
                                       (sandbox.get_outside_directory() / directory).string()});
    return arguments;
  };
  REQUIRE(sandbox.run_program("dotnet", add_report_options({"test"}, "baseline"), environment).exit_code ==
          0);
  REQUIRE(count_files(sandbox.get_outside_directory() / "baseline", ".trx") == 3);

  const CommandResult result = sandbox.run_td(add_report_options({"test", "--all", "--"}, "td"), environment);
  check_tests(result, {"A", "B"});
  CHECK(count_files(sandbox.get_outside_directory() / "td", ".trx") == 3);
}

TEST_CASE("arguments, launch profiles and testconfig.json apply under Microsoft.Testing.Platform", "[slow]") {
  Files files = make_framework_files("platform");
  constexpr const char* k_arguments_property = "TestingPlatformCommandLineArguments";
  files["platform/Xunit3/Directory.Build.targets"] =
      make_property_file(k_arguments_property, "--filter-class Tests.* --filter-not-trait Category=Slow");
  files["platform/Xunit3/Properties/launchSettings.json"] = make_launch_settings("");
  files["platform/TUnit1/Directory.Build.targets"] =
      make_property_file(k_arguments_property, "--treenode-filter /*/*/*/*[Category!=Slow]");
  files["platform/MSTest4/Properties/launchSettings.json"] =
      make_launch_settings("--filter TestCategory!=Slow");
  files["platform/MSTest4/testconfig.json"] =
      R"({"mstest": {"parallelism": {"enabled": true, "scope": "method"}}})";
  files["platform/NUnit5/project.runsettings"] = make_run_settings("TestCategory!=Slow", "project");
  files["platform/NUnit5/Directory.Build.targets"] =
      R"xml(<Project><Target Name="Prepare" BeforeTargets="ComputeRunArguments">
    <PropertyGroup><RunArguments>$(RunArguments) --settings "$(MSBuildProjectDirectory)/project.runsettings"</RunArguments></PropertyGroup>
    </Target></Project>)xml";
  const Sandbox sandbox(files);

  const Strings arguments{"--minimum-expected-tests", "20", "--timeout", "10m"};
  const Names baseline = run_baseline(sandbox, arguments);
  REQUIRE(filter_by_method(baseline, {"Slow"}).empty());
  REQUIRE(filter_by_class(filter_by_module(baseline, {"Xunit3"}), {"Rows"}).empty());
  REQUIRE(baseline.contains("MSTest4:Tests.Cart:Taxes:profile"));
  REQUIRE(baseline.contains("NUnit5:Tests.Cart:Taxes:project+eu"));
  CHECK_THAT(check_configuration(sandbox, arguments, baseline).output, Contains("launch profile ci"));

  sandbox.write_file("platform/Xunit3/Directory.Build.targets",
                     make_property_file(k_arguments_property, "--filter-query /*/Other.Tests"));
  const CommandResult unfiltered = sandbox.run_selected({"--", "--project", "platform/Xunit3"});
  check_tests(unfiltered, {"Xunit3:Other.Tests.Cart:Adds:profile"});
  CHECK_THAT(unfiltered.output, Contains("--filter-query /*/Other.Tests"));
}
