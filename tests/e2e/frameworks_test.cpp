// Selection for every supported test framework, under both runners.

#include "frameworks.hpp"

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

constexpr const char* k_prices_source = "Shop/Prices.cs";

// Checks that a recording executes the same tests as `dotnet test`, some in each of `modules`. Returns their
// markers.
Names check_recording(const Sandbox& sandbox, const Names& modules) {
  Names baseline = run_baseline(sandbox);
  for (const std::string& module : modules) {
    REQUIRE_FALSE(filter_by_module(baseline, {module}).empty());
  }
  check_tests(sandbox.run_td({"record"}), baseline);
  CHECK(sandbox.run_git({"status", "--porcelain"}).empty());
  return baseline;
}

// `other_failures` are the markers of the tests that the caller's edit breaks.
void check_library_edits(const Sandbox& sandbox, const Names& baseline, const Names& other_failures = {}) {
  sandbox.edit_file(k_prices_source, "first + second", "first - second");
  Names failures =
      filter_by_class(baseline, {"Tests.Cart+Nested", "Other.Tests.Cart", "Tests.a cart", "Tests.CartSum"});
  failures.insert(other_failures.begin(), other_failures.end());
  check_selection(sandbox, failures, failures, {"--report-junit", "TestResults/td.xml"});
  CHECK_THAT(read_file(sandbox.get_root() / "TestResults/td.xml"),
             Contains("classname=\"Other.Tests.Cart\"") && !Contains("classname=\"\""));

  // Only the data sources call Smallest.
  sandbox.edit_file(k_prices_source, "Smallest() => 10", "Smallest() => 99");
  check_failures(sandbox.run_selected(), filter_by_class(baseline, {"Rows"}));
  sandbox.revert_changes();
}

// Makes three edits that must select disjoint classes: a new test, Prices.Tax, and the assembly's version,
// which every runner reads and no test does.
//
// Tests.Cart is a substring of Tests.CartDiscount and Other.Tests.Cart, which its filter must not match.
// Explicit tests cover Prices.Tax too, and fail if they run.
void check_recompiling_edits(const Sandbox& sandbox, const Names& baseline) {
  sandbox.edit_file("Shared/CartTests.cs", "// More tests go here.",
                    "[Test] public void More() => Witness.Ran(GetType(), true);");
  refactor_tax(sandbox);
  sandbox.edit_file("Directory.Build.props", "<NuGetAudit>", "<Version>2.0.0</Version><NuGetAudit>");
  Names expected = filter_by_class(baseline, k_tax_classes);
  for (const std::string& marker :
       filter_by_class(baseline, {"Tests.Cart+Nested", "Tests.a cart", "Tests.CartSum"})) {
    expected.insert({marker, replace_all(marker, ":Adds:", ":More:")});
  }
  check_tests(sandbox.run_selected({"-v"}), expected);
}

} // namespace

// The edits that recompile every project come last, so that no later step recompiles them all to revert the
// edit.
TEST_CASE("every framework under VSTest runs only the classes that depend on an edit", "[slow][extended]") {
  Sandbox sandbox(make_framework_files("vstest"));
  sandbox.set_processor_count(2);
  const Names baseline = check_recording(
      sandbox, {"Xunit2", "Xunit2@8", "Xunit3", "NUnit5", "MSTest4", "Bridge", "FSharp", "VisualBasic"});

  // This code is compiled only for net8.0.
  sandbox.edit_file(k_prices_source, "price + -1", "price + -2");
  check_tests(sandbox.run_selected({"--", "-f", "net11.0"}), {});
  check_library_edits(sandbox, baseline, {"Xunit2@8:Tests.CartDiscount:Inherited:"});

  sandbox.edit_file(
      "vstest/FSharp/Tests.fs", "// More tests go here.",
      "[<Fact>]\n    member this.``is more``() = Witness.Ran(this.GetType(), true, \"\", \"More\")");
  sandbox.edit_file("vstest/VisualBasic/Tests.vb", "' More tests go here.",
                    "<TestMethod>\nPublic Sub More()\nWitness.Ran(Me.GetType(), True)\nEnd Sub");
  check_recompiling_edits(sandbox, baseline);

  // dotnet test fails a theory that has no rows.
  sandbox.edit_file("Frameworks/Xunit.cs", "[[Prices.Smallest()]]", "[]");
  CHECK(sandbox.run_td({"record", "--", "vstest/Xunit2", "-f", "net11.0"}).exit_code == 3);
}

TEST_CASE("every framework under Microsoft.Testing.Platform runs only the classes that depend on an edit",
          "[slow]") {
  Sandbox sandbox(make_framework_files("platform"));
  sandbox.set_processor_count(2);
  const Names baseline = check_recording(sandbox, {"Xunit3", "NUnit5", "MSTest4", "TUnit1"});
  check_library_edits(sandbox, baseline);
  check_recompiling_edits(sandbox, baseline);
}
