// Classes whose traces do not prove that they pass, and classes with dependencies that td cannot trace.

#include "mutation.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

TEST_CASE("a class that did not pass in recording, or cannot be traced, always runs") {
  Files files = make_mutation_files();
  files["README.md"] = "";
  // The tracer ignores /proc, so the flag file is not a dependency.
  files["tests/Tests/Outcomes.cs"] =
      R"(static class Failure { public static bool IsEnabled => File.Exists("/proc/self/root" + AppContext.BaseDirectory + "../../../../../../failure-enabled"); })" +
      make_xunit_class("Fails", "!Failure.IsEnabled") +
      make_xunit_class("Crashes",
                       R"({ if (Failure.IsEnabled) Process.GetCurrentProcess().Kill(); return true; })") +
      make_xunit_class("Hangs", "{ if (Failure.IsEnabled) Thread.Sleep(-1); return true; }") +
      make_xunit_class(
          "Untraceable",
          R"({ var start = new ProcessStartInfo("/bin/true"); start.Environment.Clear(); Process.Start(start).WaitForExit(); return true; })") +
      R"(class ConditionalFactAttribute : FactAttribute { public ConditionalFactAttribute() { if (Failure.IsEnabled) Skip = "Not now"; } }
         public class Skips { [ConditionalFact] public void T() => Ran.That("Skips", () => true); }
         class VariableFactAttribute : FactAttribute { public VariableFactAttribute() { if (Environment.GetEnvironmentVariable("SHOP_TOKEN") == null) Skip = "No token"; } }
         public class SkipsByVariable { [VariableFact] public void T() => Ran.That("SkipsByVariable", () => false); }
         class ProgramFactAttribute : FactAttribute { public ProgramFactAttribute() { if (Record.Exception(() => Process.Start("shop-tool").WaitForExit()) != null) Skip = "No tool"; } }
         public class SkipsByProgram { [ProgramFact] public void T() => Ran.That("SkipsByProgram", () => false); }
         public class StaticSkip { [Fact(Skip = "Later")] public void T() { } [Fact] public void U() => Ran.That("StaticSkip", () => true); })";
  const Sandbox sandbox(files);
  write_file(sandbox.get_outside_directory() / "failure-enabled", "");
  const fs::path program = sandbox.get_outside_directory() / "programs/shop-tool";
  platform::Environment environment{
      {"PATH", program.parent_path().string() + ":" + platform::get_variable("PATH").value()}};
  const CommandResult recorded = sandbox.run_td({"record", "--class-limit", "8s"}, environment);
  INFO(recorded);
  CHECK(recorded.exit_code == 3);
  const std::string map_info = sandbox.run_td({"map", "info"}).output;
  CHECK_THAT(map_info, Contains("Fails always runs: it failed") &&
                           Contains("Crashes always runs: its test host crashed") &&
                           Contains("Hangs always runs: it timed out") &&
                           Contains("Untraceable always runs: it starts true") &&
                           Contains("Skips always runs: one of its tests was skipped in the recording, and "
                                    "it accesses a system path in /proc") &&
                           !Contains("SkipsBy"));

  fs::remove(sandbox.get_outside_directory() / "failure-enabled");
  sandbox.write_file("README.md", "More.");
  const Strings arguments{"test", "--base", "HEAD", "--", "--no-build"};
  const CommandResult unchanged = check_tests(sandbox.run_td(arguments, environment),
                                              {"Crashes", "Fails", "Hangs", "Skips", "Untraceable"});
  CHECK_THAT(unchanged.output, !Contains("SkipsBy"));

  // The causes of these two skips are dependencies.
  environment["SHOP_TOKEN"] = "opensesame";
  fs::create_directories(program.parent_path());
  fs::copy_file("/bin/true", program);
  check_failures(sandbox.run_td(arguments, environment), {"SkipsByProgram", "SkipsByVariable"});
}

TEST_CASE("an order-dependent class is reported, and selects all tests of its project") {
  Files files = make_mutation_files();
  files["src/Lib/State.cs"] =
      "public static class State { public static bool IsReady; public static int Two() => 2; }";
  files["tests/Tests/Order.cs"] = R"(using Xunit.Abstractions;
    [assembly: CollectionBehavior(DisableTestParallelization = true), TestCollectionOrderer("ByName", "Tests")]
    public class ByName : ITestCollectionOrderer {
        public IEnumerable<ITestCollection> OrderTestCollections(IEnumerable<ITestCollection> all) => all.OrderBy(one => one.DisplayName); })" +
                                  make_xunit_class("First", "State.IsReady = true") +
                                  make_xunit_class("Second", "State.IsReady && State.Two() > 1");
  const Sandbox sandbox(files);
  CHECK_THAT(sandbox.record_traces().output, Contains("Second is order-dependent"));

  sandbox.edit_file("src/Lib/State.cs", "=> 2", "=> 3");
  check_selection(sandbox, {"First", "Second", "Unaffected"});
}

TEST_CASE(
    "a path outside every project selects the classes that connect or read a secret, and td.json adds more") {
  Files files = make_mutation_files();
  files["tests/Tests/Outside.cs"] =
      "using System.Net; using System.Net.Sockets; using Microsoft.Extensions.Configuration;\n" +
      make_xunit_class(
          "Configured",
          R"(new ConfigurationBuilder().AddEnvironmentVariables().Build()["SHOP_KEY"] != "wrong")") +
      make_xunit_class("OnlyLoads", "typeof(EnvironmentVariablesExtensions).Assembly.GetTypes().Length > 0") +
      make_xunit_class("Variable", R"(Environment.GetEnvironmentVariable("SHOP_KEY") != "wrong")") +
      // A socket that is bound but not listening refuses connections immediately.
      make_xunit_class(
          "Server",
          R"({ using var closed = new Socket(SocketType.Stream, ProtocolType.Tcp); closed.Bind(new IPEndPoint(IPAddress.Loopback, 0));
                                return Record.Exception(() => new TcpClient().Connect(IPAddress.Loopback, ((IPEndPoint)closed.LocalEndPoint).Port)) != null; })") +
      make_xunit_class(
          "LocalServer",
          R"({ var listener = new TcpListener(IPAddress.Loopback, 0); listener.Start(); new TcpClient().Connect((IPEndPoint)listener.LocalEndpoint); return true; })") +
      make_xunit_class("Declared", "true") + make_xunit_class("Always", "true");
  files["tests/Tests/Tests.csproj"] = make_xunit_project(
      {"../../src/Lib/Lib.csproj"},
      R"(<ItemGroup><FrameworkReference Include="Microsoft.AspNetCore.App" /></ItemGroup>)");
  const Sandbox sandbox(files);
  REQUIRE(sandbox.run_td({"record"}, {{"SHOP_KEY", "opensesame"}}).exit_code == 0);
  CHECK_THAT(read_file(sandbox.get_root() / ".td/map.db"), !Contains("opensesame"));

  sandbox.write_file("src/Lib/New.cs", "class New { }");
  check_tests(sandbox.run_td({"test", "--base", "HEAD"}, {{"SHOP_KEY", "other"}}), {});

  sandbox.write_file(".github/workflows/ci.yml", "env: { SHOP_KEY: wrong }");
  check_tests(sandbox.run_td({"test", "--base", "HEAD"}, {{"SHOP_KEY", "wrong"}}),
              {"Configured", "Server", "Variable"}, {"Configured", "Variable"});
  sandbox.revert_changes();

  sandbox.write_file(
      "td.json",
      "\xEF\xBB\xBF{ // As an editor saves it.\r\n"
      R"("AlwaysRun": ["Alw*"], "links": [{"paths": ["db/**/*.sql"], "tests": ["Declared"]}], "noBuild": ["design"] })");
  sandbox.commit_all();
  sandbox.write_file("design/logo.psd", "");
  const auto check_classes = [&](const Names& classes) {
    check_plan(sandbox, classes, {"--", "--no-build"}, {{"SHOP_KEY", "other"}});
  };
  REQUIRE(sandbox.run_td({"record"}, {{"SHOP_KEY", "opensesame"}}).exit_code == 0);
  check_classes({"Always"});
  sandbox.write_file("db/init.sql", "");
  check_classes({"Always", "Configured", "Declared", "Server", "Variable"});
}

TEST_CASE("a new hook of the test framework selects the classes that it breaks", "[slow]") {
  const std::string executable_xml = "<PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>";
  const std::string state_source = "static class State { public static bool IsPolluted; }\n";
  // These versions are older than in the other tests, because users have them too.
  const Sandbox sandbox(
      {{"All.slnx", make_solution({"N/N.csproj", "M/M.csproj", "X/X.csproj"})},
       {"N/N.csproj",
        make_test_project({"Microsoft.NET.Test.Sdk/18.0.1", "NUnit/4.4.0", "NUnit3TestAdapter/5.2.0"})},
       {"N/T.cs",
        state_source +
            R"(public class T { [NUnit.Framework.Test] public void Run() => Ran.That("NUnit", () => !State.IsPolluted); })"},
       {"M/M.csproj", make_test_project({"MSTest/4.3.3"})},
       {"M/T.cs",
        state_source +
            R"([TestClass] public class T { [TestMethod] public void Run() => Ran.That("MSTest", () => !State.IsPolluted); }
                                               [TestClass] public class Other { [TestMethod] public void Run() { } })"},
       {"X/X.csproj", make_test_project({"Microsoft.NET.Test.Sdk/18.0.1", "xunit.v3/3.2.2",
                                         "xunit.runner.visualstudio/3.1.5"},
                                        executable_xml)},
       {"X/T.cs",
        state_source +
            R"(public class T { [Xunit.Fact] public void Run() => Ran.That("xUnit", () => !State.IsPolluted); })"}});
  sandbox.record_traces();
  sandbox.write_file("N/Hook.cs", "using NUnit.Framework; [SetUpFixture] public class Hook { [OneTimeSetUp] "
                                  "public void Start() => State.IsPolluted = true; }");
  sandbox.edit_file("M/T.cs", "class Other {",
                    "class Other { [AssemblyInitialize] public static void Start(TestContext _) => "
                    "State.IsPolluted = true;");
  sandbox.write_file("X/Hook.cs",
                     "[assembly: Xunit.AssemblyFixture(typeof(Hook))] public class Hook { public "
                     "Hook() => State.IsPolluted = true; }");
  const Names frameworks{"MSTest", "NUnit", "xUnit"};
  check_failures(sandbox.run_selected(), frameworks);

  // The code of a recorded hook is a dependency of every class that the hook applies to.
  const Strings hook_files{"N/Hook.cs", "M/T.cs", "X/Hook.cs"};
  for (const std::string& file : hook_files) {
    sandbox.edit_file(file, "= true", "= false");
  }
  sandbox.commit_all();
  sandbox.record_traces();
  for (const std::string& file : hook_files) {
    sandbox.edit_file(file, "= false", "= true");
  }
  check_failures(sandbox.run_selected(), frameworks);
}
