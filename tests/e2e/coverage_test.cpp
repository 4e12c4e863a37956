// The coverage report of a partial run. A comment at the end of a source line gives its expected state: "//
// +" for covered, "// -" for uncovered, and "// x" for a line that is not in the report.

#include "checks.hpp"
#include "support/projects.hpp"
#include "td/base/text.hpp"
#include "td/report/coverage_formats.hpp"

#include <sstream>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

constexpr const char* k_cart_path = "src/Shop é/Cart.cs";
constexpr const char* k_cart_source = R"(using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
public static class Cart
{
    static readonly int Limit = 10; // +
    public static int Clamp(int count)
    {
        if (count > 99) // +
            return Tax(count); // -
        return Math.Min(count, Limit); // +
    }
    public static int Parse(string text)
    {
        Console.Write(""); // +
        int.Parse(text); // +
        Console.Write(text); // -
        return 1; // -
    }
    public static int Sum(int count)
    {
        var total = 0; // +
        for (var index = 0; index < count; index++) // +
            total += index < 0 ? Never(index) : Once(index); // +
        return total; // +
    }
    [MethodImpl(MethodImplOptions.AggressiveInlining)] static int Never(int value) => value + 1; // -
    [MethodImpl(MethodImplOptions.AggressiveInlining)] static int Once(int value) => 1; // +
    public static async Task<int> Load()
    {
        await Task.Yield(); // +
        return 2; // +
    }
    static int Tax(int count) => count / 5; // -
    [ExcludeFromCodeCoverage]
    public static async Task Dump<T>(T[] items)
    {
        await Task.Run(() => items.Select(item => 1).Sum()); // x
    }
}
public class Legacy { public int Run() => 1; } // x
)";

SuiteCoverage read_report(const Sandbox& sandbox, const std::string& name) {
  return report::read_cobertura(read_file(sandbox.get_outside_directory() / name));
}

// Checks each line of `path` that has a comment with its expected state.
void check_lines(const Sandbox& sandbox, const SuiteCoverage& suite, const std::string& path) {
  REQUIRE(suite.files.contains(path));
  const std::vector<ExecutableLine>& lines = suite.files.at(path).lines;
  std::istringstream source(read_file(sandbox.get_root() / path));
  std::string text;
  for (std::uint32_t number = 1; std::getline(source, text); ++number) {
    if (text.find("// ") == text.size() - 4 && text.size() > 4) {
      const auto line = std::ranges::find(lines, number, &ExecutableLine::number);
      INFO(text);
      CHECK(text.back() == (line == lines.end() ? 'x' : line->is_covered ? '+' : '-'));
    }
  }
}

std::string make_cart_tests() {
  return make_xunit_class("Clamping", "Cart.Clamp(20) == 10") +
         make_xunit_class("Summing", R"(Cart.Sum(50_000) == 50_000 && Cart.Load().Result == 2 &&
                                        Record.Exception(() => Cart.Parse("a")) is FormatException)");
}

} // namespace

TEST_CASE("a partial run reports the coverage of the whole suite, and gates the changed lines") {
  const Sandbox sandbox(
      {{"All.slnx", make_solution({"src/Shop é/Shop.csproj", "tests/Shop.Tests/Shop.Tests.csproj"})},
       {"src/Shop é/Shop.csproj", make_project()},
       {k_cart_path, k_cart_source},
       {"tests/Shop.Tests/Shop.Tests.csproj",
        make_xunit_project({"../../src/Shop é/Shop.csproj", "coverlet.collector/10.1.1"},
                           "<PropertyGroup><RunSettingsFilePath>$(MSBuildThisFileDirectory)a.runsettings"
                           "</RunSettingsFilePath></PropertyGroup>")},
       {"tests/Shop.Tests/a.runsettings", R"(<RunSettings><DataCollectionRunSettings><DataCollectors>
          <DataCollector friendlyName="XPlat code coverage"><Configuration><Exclude>[*]Legacy</Exclude></Configuration></DataCollector>
          </DataCollectors></DataCollectionRunSettings></RunSettings>)"},
       {"tests/Shop.Tests/Tests.cs", make_cart_tests()}});
  const auto get_path = [&](const char* name) { return (sandbox.get_outside_directory() / name).string(); };
  sandbox.record_traces({"--report-coverage", get_path("recorded.xml")});
  const SuiteCoverage recorded = read_report(sandbox, "recorded.xml");
  check_lines(sandbox, recorded, k_cart_path);
  CHECK(recorded.files.size() == 1);
  CHECK(compute_coverage_totals(recorded).branches == CoverageRatio{4, 6});

  // The project is pruned.
  check_tests(sandbox.run_selected({"--report-coverage", get_path("pruned.xml"), "--min-diff-coverage", "100",
                                    "--", "--no-build"}),
              {});
  CHECK(read_report(sandbox, "pruned.xml").files.at(k_cart_path).lines ==
        recorded.files.at(k_cart_path).lines);

  // The first two edits leave the trace of Clamping valid, and move its lines.
  sandbox.edit_file(k_cart_path, "    static readonly",
                    "    static readonly int Unused = 3; // +\n    static readonly");
  sandbox.edit_file(k_cart_path, "return Tax(count); // -",
                    "if (count < 999) // -\n return Tax(count + 1); // -");
  sandbox.edit_file(k_cart_path, "return 2; // +", "Console.Write(2); // +\n return 2; // +");
  const CommandResult partial =
      sandbox.run_selected({"--report-coverage", get_path("partial.xml"), "--min-diff-coverage", "80", "--",
                            "--collect", "XPlat Code Coverage"});
  INFO(partial);
  CHECK(partial.executed == Names{"Summing"});
  CHECK(partial.exit_code == 4);
  CHECK_THAT(partial.output, Contains("60.0% (3 of 5)") && Contains("src/Shop é/Cart.cs:10-11\n"));
  const SuiteCoverage partial_suite = read_report(sandbox, "partial.xml");
  check_lines(sandbox, partial_suite, k_cart_path);

  // Each class runs in one of the shards, none of which applies the gate.
  Names executed;
  for (const std::string index : {"1", "2"}) {
    CommandResult shard =
        sandbox.run_selected({"--all", "--shard", index + "/2", "--min-diff-coverage", "80",
                              "--report-coverage", get_path("shard") + index, "--", "--no-build"});
    CHECK(shard.exit_code == 0);
    executed.merge(shard.executed);
  }
  CHECK(executed == Names{"Clamping", "Summing"});
  CHECK(sandbox.run_td({"report", get_path("shard1")}).exit_code == 1);
  CHECK(sandbox
            .run_td({"report", get_path("shard1"), get_path("shard2"), "--base", "HEAD",
                     "--min-diff-coverage", "60", "--report-coverage", get_path("all.xml")})
            .exit_code == 0);
  CHECK(read_report(sandbox, "all.xml").files.at(k_cart_path).lines ==
        partial_suite.files.at(k_cart_path).lines);

  // Summing has no valid trace, and td coverage does not run it.
  const CommandResult stale =
      sandbox.run_td({"coverage", "--base", "HEAD", "--min-diff-coverage", "50", "--report-coverage",
                      get_path("stale.xml"), "--", "--no-build"});
  CHECK(stale.executed.empty());
  CHECK(stale.exit_code == 4);
  CHECK_THAT(stale.output, Contains("Shop.csproj: Summing in") && Contains("it is unknown whether"));
  CHECK(read_report(sandbox, "stale.xml").files.empty());
}

TEST_CASE(
    "coverage is exact for optimized code under Microsoft.Testing.Platform, and unknown without a PDB") {
  const Sandbox sandbox(
      {{"global.json", R"({"test": {"runner": "Microsoft.Testing.Platform"}})"},
       {"All.slnx", make_solution({"Tests/Tests.csproj"})},
       {"src/Shop é/Shop.csproj",
        make_project({}, "<PropertyGroup><Optimize>true</Optimize><PathMap>$(MSBuildProjectDirectory)=X:/"
                         "mapped</PathMap></PropertyGroup>")},
       {k_cart_path, k_cart_source},
       {"Mail/Mail.csproj", make_project({}, "<PropertyGroup><DebugType>none</DebugType></PropertyGroup>")},
       {"Mail/Mail.cs", "public class Mail { public int Send() => 1; }\n"},
       {"Tests/Tests.csproj", make_test_project({"xunit.v3/4.0.3", "coverlet.MTP/10.1.1",
                                                 "../src/Shop é/Shop.csproj", "../Mail/Mail.csproj"},
                                                R"(<PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>
                             <ItemGroup><Using Include="Xunit" /></ItemGroup>)")},
       {"Tests/Tests.cs", make_cart_tests() + make_xunit_class("ReadingIl", R"(new Legacy().Run() == 1 &&
            typeof(Legacy).GetMethod("Run").GetMethodBody().GetILAsByteArray().Length == 2)")}});
  sandbox.edit_file("Mail/Mail.cs", "=> 1", "=> 2");
  // The loop in Cart.Sum runs long enough for the runtime to compile it again while it runs.
  const CommandResult result = sandbox.run_selected(
      {"--report-coverage", (sandbox.get_outside_directory() / "all.xml").string(), "--min-diff-coverage",
       "1", "--", "--coverlet", "--coverlet-exclude", "[*]Legacy"});
  INFO(result);
  CHECK(result.executed == Names{"Clamping", "ReadingIl", "Summing"});
  CHECK(result.exit_code == 4);
  const SuiteCoverage suite = read_report(sandbox, "all.xml");
  check_lines(sandbox, suite, k_cart_path);
  CHECK(suite.unknown_projects == std::set<UnknownCoverage>{{"Mail/Mail.csproj", "it has no portable PDB"}});
}
