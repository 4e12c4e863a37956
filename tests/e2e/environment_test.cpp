// Dependencies on environment variables, on files outside the repository and on the runtime.

#include "mutation.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

constexpr const char* k_token = "ghp_0123456789abcdefSECRET";

constexpr const char* k_helpers = R"cs(using Microsoft.Extensions.Configuration;
public class Limits { public int Max { get; set; } }
public class DerivedSource : Microsoft.Extensions.Configuration.Json.JsonConfigurationSource {
  public override IConfigurationProvider Build(IConfigurationBuilder builder) => new DerivedProvider(this);
}
public class DerivedProvider(DerivedSource source) : Microsoft.Extensions.Configuration.Json.JsonConfigurationProvider(source) {
  public override void Load(Stream stream) => Set("Length", stream.Length.ToString());
}
public static class Host {
  public static Microsoft.Extensions.FileProviders.PhysicalFileProvider Files() => new(Outside("repo"));
  public static IConfigurationRoot LoadJson() => new ConfigurationBuilder().AddJsonFile(Files(), "settings.json", false, true).AddEnvironmentVariables().Build();
  public static string Get(string name) => Environment.GetEnvironmentVariable(name);
  public static IConfiguration Load(string prefix = "") => new ConfigurationBuilder().AddEnvironmentVariables(prefix).Build();
  public static string Outside(string name) => Path.GetFullPath(AppContext.BaseDirectory + "../../../../../../" + name);
  public static string Run(string program, params string[] arguments) {
    using var child = Process.Start(new ProcessStartInfo(program, arguments) { RedirectStandardOutput = true });
    return child.StandardOutput.ReadToEnd().Trim();
  }
}
)cs";

platform::Environment make_ci_variables(const std::string& run_id, bool is_pull_request) {
  platform::Environment variables{
      {"GITHUB_RUN_ID", run_id},
      {"GITHUB_SHA", std::string(40, run_id[0])},
      {"RUNNER_NAME", "runner " + run_id},
      {"GITHUB_REF", is_pull_request ? "refs/pull/1/merge" : "refs/heads/main"},
      {"BUILD_BUILDID", run_id},
      {"HOSTNAME", "host" + run_id},
      {"INVOCATION_ID", run_id},
      {"PATH", "/opt/run-" + run_id + ":" + platform::get_variable("PATH").value()},
      {"API_TOKEN", k_token + run_id},
      {"SHOP_MODE", "a"},
      {"Shop__Limits__Max", "1"},
      {"APP_Color", "red"},
      {"SHOP_HOME", "/a"},
      {"SHELL_MODE", "a"},
      {"SHOP_UNREAD", "1"}};
  if (is_pull_request) {
    variables["SYSTEM_PULLREQUEST_PULLREQUESTID"] = run_id;
  }
  return variables;
}

CommandResult check_with_variables(const Sandbox& sandbox, const platform::Environment& variables,
                                   const Names& executed, const Names& failed) {
  return check_tests(sandbox.run_td({"test", "--base", "HEAD", "-v"}, variables), executed, failed);
}

} // namespace

TEST_CASE("a variable or an external file selects the classes that read it, and a new CI run selects none",
          "[slow]") {
  Files files = make_mutation_files();
  files["tests/Tests/Tests.csproj"] = make_xunit_project(
      {"../../src/Lib/Lib.csproj"},
      R"(<ItemGroup><FrameworkReference Include="Microsoft.AspNetCore.App" /></ItemGroup>)");
  files["tests/Tests/Readers.cs"] =
      k_helpers + make_xunit_class("Direct", R"(Host.Get("SHOP_MODE") == "a")") +
      make_xunit_class(
          "AfterSet",
          R"({ Environment.SetEnvironmentVariable("OTHER", "1"); return Host.Get("SHOP_ABSENT") == null; })") +
      make_xunit_class("ByLibrary", R"(Environment.ExpandEnvironmentVariables("%SHOP_HOME%") == "/a")") +
      make_xunit_class("Enumerates", R"(Environment.GetEnvironmentVariables()["SHOP_MODE"] is "a")") +
      make_xunit_class("InChild", R"(Host.Run("sh", "-c", "echo $SHELL_MODE") == "a")") +
      make_xunit_class("Bound", R"(Host.Load().GetSection("shop:limits").Get<Limits>().Max == 1)") +
      make_xunit_class("Prefixed", R"(Host.Load("APP_")["color"] == "red")") +
      make_xunit_class("Children", R"(!Host.Load().GetSection("Flags").GetChildren().Any())") +
      make_xunit_class("OtherKey", R"(Host.Load()["Unrelated"] == null)") +
      make_xunit_class("JsonKey", R"(Host.LoadJson()["GRÖSSE"] == "1")") +
      make_xunit_class("JsonRootBound", R"(Host.LoadJson().Get<Limits>().Max == 5)") +
      make_xunit_class("JsonArray", R"(Host.LoadJson().GetSection("Hosts").Get<string[]>().Length == 1)") +
      make_xunit_class(
          "JsonSize",
          R"(Host.LoadJson()["Max"] == "5" && Host.Files().GetFileInfo("settings.json").Length < 90)") +
      make_xunit_class(
          "JsonDerived",
          R"(new ConfigurationBuilder().Add(new DerivedSource { FileProvider = Host.Files(), Path = "settings.json" }).Build().GetValue<int>("Length") < 90)") +
      make_xunit_class(
          "JsonData", R"(typeof(ConfigurationProvider).GetProperty("Data", (System.Reflection.BindingFlags)36)
        .GetValue(Host.LoadJson().Providers.First()) is IDictionary<string, string> { Count: 4 })") +
      make_xunit_class("RunId", R"(Host.Get("GITHUB_RUN_ID") != null)") +
      make_xunit_class(
          "Secret",
          R"(!File.Exists("cache-" + Host.Get("API_TOKEN")) && Type.GetType(Host.Get("API_TOKEN") + ", Lib") == null)") +
      make_xunit_class("OutsideFile", R"(File.ReadAllText(Host.Outside("rates.txt")) == "1")") +
      make_xunit_class("OutsideAbsent", R"(!File.Exists(Host.Outside("override.txt")))") +
      make_xunit_class(
          "TemporaryFiles",
          R"({ var file = Path.GetTempFileName(); var directory = Directory.CreateTempSubdirectory();
        File.Copy(file, directory + "/copy"); File.Delete(file); var count = directory.GetFiles().Length; directory.Delete(true);
        return count == 1 && !File.Exists(Path.GetTempPath() + Guid.NewGuid().ToString("N")); })");
  files["settings.json"] = R"({"Max": 5, "Grösse": 1, "Hosts": ["a"], "Password": "tracked"})";
  const Sandbox sandbox(files);
  write_file(sandbox.get_outside_directory() / "rates.txt", "1");
  const CommandResult recorded = sandbox.run_td({"record"}, make_ci_variables("1", false));
  INFO(recorded);
  REQUIRE(recorded.exit_code == 0);
  CHECK_THAT(read_file(sandbox.get_root() / ".td/map.db"),
             !Contains("0123456789abcdef") && !Contains(sandbox.get_outside_directory().string()));

  platform::Environment variables = make_ci_variables("2", true);
  check_with_variables(sandbox, variables, {}, {});

  // A pipeline file may set a secret, whose value is not stored. It selects no other reader.
  sandbox.write_file(".github/workflows/ci.yml", "");
  check_plan(sandbox, {"Enumerates", "InChild", "Secret"}, {"--", "--no-build"}, variables);
  sandbox.revert_changes();

  // A recording repeats the classes that td test would run.
  variables["SHOP_UNREAD"] = "2";
  check_tests(sandbox.run_td({"record", "--", "--no-build"}, variables), {"Enumerates", "InChild"});

  for (const auto& [name, value] : platform::Environment{{"SHOP_MODE", "b"},
                                                         {"SHOP_ABSENT", "b"},
                                                         {"SHOP_HOME", "/b"},
                                                         {"SHELL_MODE", "b"},
                                                         {"Shop__Limits__Max", "2"},
                                                         {"APP_Color", "blue"},
                                                         {"FLAGS__NEW", "1"}}) {
    variables[name] = value;
  }
  write_file(sandbox.get_outside_directory() / "rates.txt", "2");
  write_file(sandbox.get_outside_directory() / "override.txt", "");
  sandbox.edit_file("settings.json", R"(1, "Hosts": ["a"])",
                    R"(2, "Hosts": ["a", "b",], /* No class reads it. */ "Unread": true)");
  const Names affected_classes{"JsonArray",  "JsonData", "JsonDerived",   "JsonKey",     "JsonSize",
                               "AfterSet",   "Bound",    "ByLibrary",     "Children",    "Direct",
                               "Enumerates", "InChild",  "OutsideAbsent", "OutsideFile", "Prefixed"};
  Names selected_classes = affected_classes;
  selected_classes.insert("Secret"); // settings.json belongs to no project.
  CHECK_THAT(check_with_variables(sandbox, variables, selected_classes, affected_classes).output,
             Contains("SHOP_MODE changed") && Contains("../rates.txt changed"));

  fs::create_directories(sandbox.get_outside_directory() / "dotnet/shared/Microsoft.NETCore.App/11.0.99");
  for (const auto& [name, value, configuration_key] :
       {std::tuple("DOTNET_ROOT_X64", (sandbox.get_outside_directory() / "dotnet").string(), "runtime"),
        {"DOTNET_gcServer", "1", "variable DOTNET_gcServer"}}) {
    CHECK_THAT(sandbox.run_td({"affected", "--base", "HEAD", "--", "--no-build"}, {{name, value}}).output,
               Contains(std::string("recorded under another test configuration: ") + configuration_key));
  }
}
