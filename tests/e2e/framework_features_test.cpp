// Features of test frameworks that change a test's name, its arguments or its number of results.

#include "checks.hpp"
#include "support/projects.hpp"
#include "td/base/text.hpp"
#include "td/execution/launcher.hpp"
#include "td/execution/module.hpp"
#include "td/execution/run_tests.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;

namespace {

constexpr const char* k_secret = "hunter2hunter2";
constexpr const char* k_executable =
    "<PropertyGroup><OutputType>Exe</OutputType><EnableNUnitRunner>true</EnableNUnitRunner>"
    "<EnableMSTestRunner>true</EnableMSTestRunner></PropertyGroup>";
constexpr const char* k_platform_json = R"({"test": {"runner": "Microsoft.Testing.Platform"}})";

constexpr const char* k_library = R"cs(public static class Library {
  public static int First() => 1;
  public static int Second() => 2;
  public static int Encode(int value) => value + 10;
  public static int Decode(int encoded) => encoded - 10;
})cs";

constexpr const char* k_nunit_fixtures = R"cs(using NUnit.Framework;
namespace Fixtures {
static class Input { public static string Token => Environment.GetEnvironmentVariable("API_TOKEN"); }
public class Basic { [Test] public void Run() => Ran.That("Basic", () => Library.First() == 1); }
[TestFixtureSource(nameof(Rows))] public class Varying(Guid id) {
  static Guid[] Rows => [Guid.NewGuid()];
  [Test] public void Run() => Ran.That("Varying", () => Library.First() == 1); }
[TestFixtureSource(nameof(Rows))] public class VaryingSecret(string token) {
  static string[] Rows => [Input.Token];
  [Test] public void Run() => Ran.That("VaryingSecret", () => Library.Second() == 2); }
[TestFixtureSource(nameof(Rows))] public class Computed(int number) {
  static TestFixtureData[] Rows => [new(1) { TestName = $"client {Input.Token} {Guid.NewGuid()}" }];
  [Test] public void Run() => Ran.That("Computed", () => Library.First() == 1); }
[TestFixture(1, TestName = "Friendly name")] public class Renamed(int number) {
  [Test] public void Run() => Ran.That("Renamed", () => Library.Second() == 2); }
public abstract class Base { [Test] public void Inherited() => Ran.That("Dotted", () => Library.Second() == 2); }
[TestFixture(TestName = "Release.v2")] public class Dotted : Base { }
public class Assumes { [Test] public void Run() { Assume.That(Library.Second() != 2); Ran.That("Assumes", () => true); }
  [Test, Platform("Win")] public void RunOnWindows() { } [Test] public void RunAlways() => Ran.That("Assumes.RunAlways", () => true); }
public class Retried { static int count; [Test, Retry(2)] public void Flaky() => Assert.That(++count, Is.EqualTo(2)); } }
namespace Grouped {
[TestFixtureSource(nameof(Rows))] public class Left { static TestFixtureData[] Rows => [new() { TestName = "left" }];
  [Test] public void Run() => Ran.That("Left", () => Library.Second() == 2); }
[TestFixtureSource(nameof(Rows))] public class Right { static TestFixtureData[] Rows => [new() { TestName = "right" }];
  [Test] public void Run() => Ran.That("Right", () => true); } }
)cs";

constexpr const char* k_xunit_rows = R"cs(using Xunit;
using Xunit.SERIALIZATION_NAMESPACE;
public class Row : IXunitSerializable {
  public int Value;
  public void Serialize(IXunitSerializationInfo info) => info.AddValue("value", Library.Encode(Value));
  public void Deserialize(IXunitSerializationInfo info) => Value = Library.Decode(info.GetValue<int>("value")); }
public class Rows {
  public static IEnumerable<object[]> GetRows() => [[new Row { Value = Library.Second() + 1 }]];
  [Theory, MemberData(nameof(GetRows))] public void Run(Row row) => Ran.That("MODULE.Rows", () => row.Value == 3); }
public class Simple { [Fact] public void Run() => Ran.That("MODULE.Simple", () => true); }
public class Slow { [Fact, Trait("Category", "Slow")] public void Run() => Ran.That("MODULE.Slow", () => true); }
)cs";

constexpr const char* k_mstest_rows = R"cs(using Microsoft.VisualStudio.TestTools.UnitTesting;
public class Row {
  internal int Value;
  public int Encoded { get => Library.Encode(Value); set => Value = Library.Decode(value); } }
[TestClass] public class Rows {
  public static IEnumerable<object[]> GetRows => [[new Row { Value = Library.Second() + 1 }]];
  [TestMethod, DynamicData(nameof(GetRows))] public void Run(Row row) => Ran.That("MSTest.Rows", () => row.Value == 3); }
[TestClass] public class Simple { [TestMethod] public void Run() => Ran.That("MSTest.Simple", () => true); }
)cs";

class SolutionFiles {
public:
  void add_project(const std::string& name, Strings packages, const std::string& source,
                   const std::string& properties = "") {
    packages.emplace_back("../Library/Library.csproj");
    m_projects.push_back(name + "/" + name + ".csproj");
    m_files[m_projects.back()] = make_test_project(packages, properties);
    m_files[name + "/Tests.cs"] = replace_all(source, "MODULE", name);
  }

  Files get_files(const std::string& global_json = "{}") const {
    Files files = m_files;
    files.insert({{"global.json", global_json},
                  {"All.slnx", make_solution(m_projects)},
                  {"Library/Library.csproj", make_project()},
                  {"Library/Library.cs", k_library}});
    return files;
  }

private:
  Files m_files;
  Strings m_projects;
};

std::string make_xunit_rows(const std::string& serialization_namespace) {
  return replace_all(k_xunit_rows, "SERIALIZATION_NAMESPACE", serialization_namespace);
}

// Runs td with `arguments`, and checks that it exits with `expected_exit_code`.
CommandResult check_exit_code(const Sandbox& sandbox, const Strings& arguments, int expected_exit_code,
                              const platform::Environment& environment = {}) {
  CommandResult result = sandbox.run_td(arguments, environment);
  INFO(result);
  CHECK(result.exit_code == expected_exit_code);
  return result;
}

} // namespace

TEST_CASE("NUnit fixtures are selected by class, and their arguments are not stored", "[slow][extended]") {
  const bool uses_platform = GENERATE(false, true);
  CAPTURE(uses_platform);
  SolutionFiles solution_files;
  solution_files.add_project("NUnit5",
                             {"Microsoft.NET.Test.Sdk/18.12.0", "NUnit/5.0.0", "NUnit3TestAdapter/6.3.1"},
                             k_nunit_fixtures, uses_platform ? k_executable : "");
  const Sandbox sandbox(solution_files.get_files(uses_platform ? k_platform_json : "{}"));
  // This path is longer than a Unix socket address can be.
  const fs::path temporary_directory = sandbox.get_outside_directory() / std::string(150, 'd');
  fs::create_directory(temporary_directory);
  const platform::Environment environment{{"API_TOKEN", k_secret}, {"TMPDIR", temporary_directory.string()}};

  // The compiler server cannot create its socket there, so td does not build.
  const auto build_and_run = [&](const Strings& arguments, int expected_exit_code) {
    sandbox.build_solution();
    return check_exit_code(sandbox, concatenate_strings(arguments, {"--", "--no-build"}), expected_exit_code,
                           environment)
        .executed;
  };

  CHECK(build_and_run({"record"}, 0) == Names{"Assumes.RunAlways", "Basic", "Computed", "Dotted", "Left",
                                              "Renamed", "Right", "Varying", "VaryingSecret"});
  const std::string map_bytes = read_file(sandbox.get_root() / ".td/map.db");
  CHECK(map_bytes.find(k_secret) == std::string::npos);
  for (const char* class_name : {"Fixtures.Computed", "Fixtures.Dotted", "Fixtures.Renamed"}) {
    CAPTURE(class_name);
    CHECK(map_bytes.find(class_name) != std::string::npos);
  }

  sandbox.edit_file("Library/Library.cs", "First() => 1", "First() => 7");
  Names expected{"Computed", "Basic", "Varying"};
  if (uses_platform) {
    // Each host calls all data sources, which read a secret, so the class with skipped tests always runs.
    expected.insert("Assumes.RunAlways");
  }
  CHECK(build_and_run({"test", "--base", "HEAD"}, 3) == expected);
  sandbox.revert_changes();
  sandbox.edit_file("Library/Library.cs", "Second() => 2", "Second() => 7");
  CHECK(build_and_run({"test", "--base", "HEAD"}, 3) ==
        Names{"Assumes", "Assumes.RunAlways", "Dotted", "Left", "Renamed", "Right", "VaryingSecret"});

  // A class that the filter misses runs in a second round, although another class has failed.
  const test_config::TestArguments arguments = test_config::parse_arguments({}, sandbox.get_root());
  const execution::Module module =
      execution::configure_modules(msbuild::evaluate_workspace(sandbox.get_root(), arguments.build),
                                   arguments)
          .at(0);
  const std::vector<TestClass> classes{{"Fixtures.Basic", 1, {"FullyQualifiedName=Absent"}},
                                       {"Fixtures.VaryingSecret", 1, {"FullyQualifiedName~VaryingSecret"}}};
  const ModuleResult result =
      execution::run_tests({{&module, classes, classes, environment}}, arguments, {}).at(0);
  for (const TestClass& test_class : classes) {
    CHECK(std::ranges::count(result.tests, test_class.name, &TestResult::class_name) == 1);
  }
}

TEST_CASE(
    "a recording under VSTest serializes data rows, and no excluded test runs if they fail to deserialize",
    "[slow][extended]") {
  SolutionFiles solution_files;
  solution_files.add_project(
      "Xunit2", {"Microsoft.NET.Test.Sdk/18.12.0", "xunit/2.9.3", "xunit.runner.visualstudio/4.0.1"},
      make_xunit_rows("Abstractions"));
  solution_files.add_project(
      "Xunit3",
      {"Microsoft.NET.Test.Sdk/18.12.0", "xunit.v3.mtp-off/4.0.3", "xunit.runner.visualstudio/4.0.1"},
      make_xunit_rows("Sdk"), "<PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>");
  // From 3.10 on, MSTest still serializes each row, but runs the test with the original.
  solution_files.add_project("MSTest3", {"MSTest/3.9.2"}, k_mstest_rows);
  const Sandbox sandbox(solution_files.get_files());
  const Strings record_arguments{"record", "--", "--filter", "Category!=Slow"};
  const Strings test_arguments{"test", "--base", "HEAD", "--", "--filter", "Category!=Slow"};
  check_exit_code(sandbox, record_arguments, 0);

  // Only the deserializers call Decode. Xunit3.Simple is the test that td adds so that one test case always
  // deserializes. xUnit 2 reports no result for a row that changes, so td reruns its project unfiltered.
  sandbox.edit_file("Library/Library.cs", "encoded - 10", "encoded - 11");
  const CommandResult broken_decoder = check_exit_code(sandbox, test_arguments, 3);
  CHECK(broken_decoder.failed == Names{"MSTest.Rows", "Xunit2.Rows", "Xunit3.Rows"});
  CHECK(broken_decoder.executed ==
        Names{"MSTest.Rows", "Xunit2.Simple", "Xunit2.Rows", "Xunit3.Simple", "Xunit3.Rows"});
  sandbox.revert_changes();

  // Only the data sources call Second, and the classes without custom rows do not depend on it.
  sandbox.edit_file("Library/Library.cs", "Second() => 2", "Second() => 7");
  const AffectedPlan plan = get_affected_plan(sandbox, {"--", "--filter", "Category!=Slow"});
  CHECK(plan.selected_classes.contains("Rows"));
  CHECK_FALSE(plan.selected_classes.contains("Simple"));
  sandbox.revert_changes();

  sandbox.edit_file("Xunit3/Tests.cs", "AddValue(\"value\"", "AddValue(\"renamed\"");
  for (const Strings& arguments : {test_arguments, record_arguments}) {
    CHECK(check_exit_code(sandbox, arguments, 0).executed == Names{"Xunit3.Simple"});
  }
}

TEST_CASE("retries, ignored exit codes and MSBuild switches keep their meaning under the platform",
          "[slow][extended]") {
  SolutionFiles solution_files;
  solution_files.add_project("MSTest4", {"MSTest/4.5.3"},
                             R"cs(using Microsoft.VisualStudio.TestTools.UnitTesting;
    [TestClass] public class Retried { static int count;
      [TestMethod, Retry(2)] public void FlakyInMSTest() => Assert.AreEqual(2, ++count + Library.First() - 1); }
    [TestClass] public class Second { [TestMethod] public void Run() => Ran.That("Second", () => Library.Second() == 2); })cs",
                             k_executable);
  solution_files.add_project("TUnit1", {"TUnit/1.87.0"}, R"cs(
    public class Retried { static int count;
      [Test, Retry(2)] public void FlakyInTUnit() { if (++count + Library.First() - 1 != 2) throw new Exception(); } }
    [MethodDataSource(nameof(GetTokens))] public class Client(string token) {
      public static IEnumerable<string> GetTokens() => [Environment.GetEnvironmentVariable("API_TOKEN")];
      [Test] public void Run() => Ran.That("Client", () => token.Length > 0); })cs",
                             k_executable);
  const Sandbox sandbox(solution_files.get_files(k_platform_json));
  const platform::Environment environment{{"API_TOKEN", k_secret}};
  const auto count_in_report = [&](const std::string& text) {
    const std::string report = read_file(sandbox.get_root() / "TestResults/td.xml");
    return (report.size() - replace_all(report, text, "").size()) / text.size();
  };

  check_exit_code(
      sandbox, {"record", "--report-junit", "TestResults/td.xml", "--", "--tl:off", "-clp:ErrorsOnly", "-mt"},
      0, environment);
  CHECK(count_in_report("<testcase ") == 4);
  CHECK(read_file(sandbox.get_root() / ".td/map.db").find(k_secret) == std::string::npos);

  sandbox.edit_file("Library/Library.cs", "First() => 1", "First() => Math.Abs(1)");
  sandbox.edit_file("Library/Library.cs", "Second() => 2", "Second() => 7");
  const CommandResult ignored = check_exit_code(
      sandbox,
      {"test", "--base", "HEAD", "--report-junit", "TestResults/td.xml", "--", "--ignore-exit-code", "8;2"},
      0, environment);
  CHECK(ignored.executed == Names{"Second"});
  CHECK(count_in_report("<testcase ") == 3);
  CHECK(count_in_report("<failure") + count_in_report("<error") == 1);

  // The recording succeeds, and stores the failure: the class runs again although nothing has changed since.
  sandbox.commit_all();
  platform::Environment ignoring_environment = environment;
  ignoring_environment["TESTINGPLATFORM_EXITCODE_IGNORE"] = "2";
  check_exit_code(sandbox, {"record"}, 0, ignoring_environment);
  CHECK(check_exit_code(sandbox, {"test", "--base", "HEAD", "--", "--ignore-exit-code", "8"}, 3, environment)
            .failed == Names{"Second"});
}

TEST_CASE("a recording repeats only the failed tests under --retry-failed-tests", "[extended]") {
  SolutionFiles solution_files;
  solution_files.add_project("Xunit3", {"xunit.v3/4.0.3"}, R"cs(using Xunit;
    public class Tests {
      static int CountAttempts(string file) { File.AppendAllText(file, "x"); return File.ReadAllText(file).Length; }
      [Fact] public void Stable() => Assert.Equal(1, CountAttempts("stable.txt"));
      [Fact] public void Flaky() => Assert.Equal(3, CountAttempts("flaky.txt"));
      [Fact] public void Broken() => Assert.Equal(0, CountAttempts("broken.txt")); })cs",
                             k_executable);
  const Sandbox sandbox(solution_files.get_files(k_platform_json));
  REQUIRE(sandbox.run_program("dotnet", {"build"}).exit_code == 0);
  // The launcher starts the attempts itself, so the project needs no reference to the extension.
  const test_config::TestArguments arguments =
      test_config::parse_arguments({"--retry-failed-tests", "2"}, sandbox.get_root());
  const execution::Module module =
      execution::configure_modules(msbuild::evaluate_workspace(sandbox.get_root(), arguments.build),
                                   arguments)
          .at(0);
  execution::Launcher launcher;
  const std::vector<TestClass> discovered_classes = launcher.discover_tests(module, {});
  const ModuleResult result =
      launcher.run_classes(module, discovered_classes, discovered_classes, {}, Seconds(600));

  CHECK(result.host_failure.empty());
  std::multiset<std::string> outcomes;
  for (const TestResult& test : result.tests) {
    outcomes.insert(test.method + (is_failure(test.outcome) ? " failed" : " passed") +
                    (test.was_retried ? " on a retry" : ""));
  }
  CHECK(outcomes ==
        std::multiset<std::string>{"Broken failed on a retry", "Flaky passed on a retry", "Stable passed"});
  CHECK(read_file(module.target.assembly.parent_path() / "stable.txt") == "x");
}
