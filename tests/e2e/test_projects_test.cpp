// The projects that `dotnet test` runs, and the fallback when td cannot determine them.

#include "shop.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

// Returns a project with the items `items` and the VSTest target of Microsoft.Build.Traversal.
std::string make_traversal_project(const std::string& items) {
  return R"(<Project DefaultTargets="Build">
  <PropertyGroup><IsTraversal>true</IsTraversal><EnableDefaultItems>false</EnableDefaultItems></PropertyGroup>
  <Import Project="Sdk.props" Sdk="Microsoft.NET.Sdk" />
  <ItemGroup>)" +
         items + R"xml(</ItemGroup>
  <Import Project="Sdk.targets" Sdk="Microsoft.NET.Sdk" />
  <Target Name="Build"><MSBuild Projects="@(ProjectReference)" /></Target>
  <Target Name="VSTest">
    <MSBuild Projects="@(ProjectReference)" Targets="VSTest" Condition="'%(ProjectReference.Test)' != 'false'" />
  </Target>
</Project>)xml";
}

} // namespace

TEST_CASE("a traversal project selects among the projects that it tests", "[extended]") {
  const Sandbox sandbox(
      {{"dirs.proj", make_traversal_project(R"(<ProjectReference Include="tests/tests.proj" />)")},
       {"tests/tests.proj", make_traversal_project(R"(<ProjectReference Include="*/*.csproj" />
           <ProjectReference Update="Excluded/Excluded.csproj" Test="false" />)")},
       {"tests/One/One.csproj", make_xunit_project({})},
       {"tests/One/Tests.cs", make_xunit_class("First", "1 == 1") + make_xunit_class("Second", "2 == 2")},
       {"tests/Excluded/Excluded.csproj", make_xunit_project({})},
       {"tests/Excluded/Tests.cs", make_xunit_class("Excluded", "false")},
       {"td.json", R"({"alwaysRun": ["Former"]})"}});
  const CommandResult recorded = sandbox.record_traces();
  CHECK(recorded.executed == Names{"First", "Second"});
  CHECK_THAT(recorded.output, Contains("\"Former\" in alwaysRun matches no test class"));

  sandbox.edit_file("tests/One/Tests.cs", "2 == 2", "2 == 3");
  const CommandResult tested = sandbox.run_selected();
  check_tests(tested, {"Second"}, {"Second"});
  CHECK_THAT(tested.output, Contains("\"Former\" in alwaysRun matches no test class"));
}

TEST_CASE("the user's command runs unchanged where dotnet may see other test projects than td") {
  const Sandbox sandbox({{"All.slnx", make_solution({"Tests/Tests.csproj", "Other/Other.csproj"})},
                         {"Tests/Tests.csproj", make_xunit_project({})},
                         {"Tests/Tests.cs", make_xunit_class("Passing", "true")},
                         {"Other/Other.csproj", make_project()}});
  const auto check_fallback = [&](const std::string& reason, const Strings& arguments = {},
                                  const platform::Environment& environment = {}) {
    CHECK_THAT(
        get_affected_plan(sandbox, concatenate_strings({"--"}, arguments), environment).fallback_reason,
        Contains(reason));
  };
  check_fallback("found no test project", {"Other"});
  check_fallback("is a VSTest project", {}, {{"DOTNET_TEST_RUNNER", "Microsoft.Testing.Platform"}});
  const std::map<std::string, std::string> projects_by_reason{
      {"has no VSTest target", "<Project />"},
      {"cannot be evaluated", R"(<Project><Import Project="Missing.props" /></Project>)"},
      {"other than true or false",
       make_project({}, "<PropertyGroup><IsTestProject>yes</IsTestProject></PropertyGroup>")},
      {"sets IsTestProject in the target", make_project({}, R"(<Target Name="Mark" BeforeTargets="VSTest">
           <PropertyGroup><IsTestProject>true</IsTestProject></PropertyGroup></Target>)")},
      {"its target Lint runs with VSTest",
       make_project({}, R"(<Target Name="Lint" AfterTargets="VSTest"><Error /></Target>)")}};
  for (const auto& [reason, text] : projects_by_reason) {
    sandbox.write_file("Other/Other.csproj", text);
    check_fallback(reason, {"--no-restore"});
  }

  sandbox.write_file("Other/Other.csproj", R"xml(<Project><Target Name="VSTest">
      <Error Condition="'$(Fail)' == 'true'" Text="A script test failed" /></Target></Project>)xml");
  const CommandResult recorded = sandbox.record_traces();
  CHECK(recorded.executed == Names{"Passing"});
  CHECK_THAT(recorded.output, Contains("overrides the VSTest target"));
  std::multiset<int> exit_codes;
  for (const char* shard : {"1/2", "2/2"}) {
    exit_codes.insert(sandbox.run_selected({"--shard", shard, "--", "--no-build", "-p:Fail=true"}).exit_code);
  }
  CHECK(exit_codes == std::multiset{0, 3});
  CHECK_THAT(sandbox.run_td({"doctor", "--", "--no-restore"}).output,
             Contains("problem  projects: Other/Other.csproj overrides"));
}

TEST_CASE("DOTNET_TEST_RUNNER decides whether a platform application runs or is rejected") {
  const Sandbox sandbox(
      {{"Tests/Tests.csproj",
        make_test_project({"xunit.v3/4.0.3"}, R"(<PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>
            <ItemGroup><Using Include="Xunit" /></ItemGroup>)")},
       {"Tests/Tests.cs", make_xunit_class("Failing", "false")}});
  const CommandResult mtp =
      sandbox.run_td({"test", "--", "Tests"}, {{"DOTNET_TEST_RUNNER", "Microsoft.Testing.Platform"}});
  check_failures(mtp, {"Failing"});
  CHECK_THAT(mtp.output, !Contains("unchanged"));
  const CommandResult vstest = sandbox.run_selected({"--", "Tests", "--no-build"});
  CHECK(vstest.exit_code == 3);
  CHECK_THAT(vstest.output, Contains("but the test runner is VSTest"));
}
