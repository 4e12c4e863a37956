// Calls the runner directly, for cases that are too slow or impossible to produce through `td record`.

#include "support/projects.hpp"
#include "td/execution/launcher.hpp"
#include "td/execution/module.hpp"
#include "td/execution/run_tests.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

// A built NUnit project, under Microsoft.Testing.Platform if `uses_platform` is true and otherwise under
// VSTest.
struct BuiltProject {
  BuiltProject(bool uses_platform, const std::string& source)
      : sandbox(
            {{"global.json", uses_platform ? R"({"test": {"runner": "Microsoft.Testing.Platform"}})" : "{}"},
             {"T/Tests.cs", "using NUnit.Framework;\n" + source},
             {"T/T.csproj",
              make_test_project(
                  {"Microsoft.NET.Test.Sdk/18.12.0", "NUnit/5.0.0", "NUnit3TestAdapter/6.3.1"},
                  fmt::format("<PropertyGroup><OutputType>Exe</OutputType><EnableNUnitRunner>{}</"
                              "EnableNUnitRunner></PropertyGroup>",
                              uses_platform))}}),
        arguments(test_config::parse_arguments({"T"}, sandbox.get_root())) {
    REQUIRE(sandbox.run_program("dotnet", {"build", "T"}).exit_code == 0);
    module = execution::configure_modules(msbuild::evaluate_workspace(sandbox.get_root(), arguments.build),
                                          arguments)
                 .at(0);
    discovered_classes = execution::Launcher().discover_tests(module, {});
  }

  ModuleResult run_tests(const std::vector<TestClass>& classes) const {
    return execution::run_tests({{&module, discovered_classes, classes}}, arguments, {}).at(0);
  }

  Sandbox sandbox;
  test_config::TestArguments arguments;
  execution::Module module;
  std::vector<TestClass> discovered_classes;
};

} // namespace

TEST_CASE("a filter of 5,000 classes works despite the limits of NUnit and of the command line",
          "[slow][extended]") {
  // An inherited test is compiled once.
  std::string source = R"(namespace A.Namespace.With.A.Long.Name;
    public abstract class Base { [Test] public void M() => Ran.That(GetType().Name, () => true); })";
  for (int number = 0; number < 5010; ++number) {
    source += fmt::format("\npublic class C{} : Base {{ }}", number);
  }
  const BuiltProject project(GENERATE(false, true), source);
  const ModuleResult result =
      project.run_tests({project.discovered_classes.begin(), project.discovered_classes.begin() + 5000});
  CHECK(result.host_failure.empty());
  CHECK(result.tests.size() == 5000);
  CHECK(project.sandbox.take_markers().executed.size() == 5000);
}

TEST_CASE("a host that exits, hangs or omits a class is detected") {
  const BuiltProject project(GENERATE(false, true), R"cs(
    public class Completes { [Test] public void A() => Ran.That("A", () => true);
                        [Test] public void B() => Ran.That("B", () => true); }
    public class Exits { [Test] public void M() { if (Environment.GetEnvironmentVariable("FAIL_HOST") != null) Environment.Exit(0); } }
    public class Hangs { [Test] public void M() { if (Environment.GetEnvironmentVariable("FAIL_HOST") != null) Thread.Sleep(-1); } })cs");
  const auto& discovered_classes = project.discovered_classes;
  REQUIRE(discovered_classes.size() == 3);
  const platform::Environment failing_environment{{"FAIL_HOST", "1"}};

  execution::Launcher launcher;
  CHECK_THAT(launcher
                 .run_classes(project.module, discovered_classes, {discovered_classes[1]},
                              failing_environment, Seconds(120))
                 .host_failure,
             Contains("exited with code 0"));
  CHECK(launcher
            .run_classes(project.module, discovered_classes, {discovered_classes[2]}, failing_environment,
                         Seconds(2))
            .timed_out);
  TestClass partial_class = discovered_classes[0];
  partial_class.selected_methods = {"B"};
  CHECK(launcher.run_classes(project.module, discovered_classes, {partial_class}, {}, Seconds(120))
            .host_failure.empty());
  CHECK(project.sandbox.take_markers().executed == Names{"B"});

  CHECK_FALSE(execution::run_tests(
                  {{&project.module, discovered_classes, {{discovered_classes[1]}}, failing_environment}},
                  project.arguments, {})
                  .at(0)
                  .host_failure.empty());

  const ModuleResult unfiltered = project.run_tests({{.name = "Renamed", .test_count = 1}});
  CHECK(project.sandbox.take_markers().executed == Names{"A", "B"});
  CHECK(unfiltered.host_failure.empty());
  CHECK_THAT(unfiltered.notes.at(0), Contains("Renamed"));
}
