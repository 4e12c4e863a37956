// Build inputs that a diff does not show, and builds that td did not run.

#include "shop.hpp"
#include "td/base/text.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

constexpr const char* k_pruned_reason = "no changed file affects it";

// Returns the test project Tests and the library Lib, whose project file contains `library_xml`.
Files make_files(const std::string& library_xml) {
  return {{"README.md", "Text.\n"},
          {"All.slnx", make_solution({"Lib/Lib.csproj", "Tests/Tests.csproj"})},
          {"Lib/Lib.csproj", make_project({}, library_xml)},
          {"Lib/Limit.cs",
           "public static class Limit { public static int Get() =>\n#if STRICT\n2;\n#else\n1;\n#endif\n}"},
          {"Tests/Tests.csproj", make_xunit_project({"../Lib/Lib.csproj"})},
          {"Tests/Tests.cs", make_xunit_class("LimitTests", "Limit.Get() == 1")}};
}

constexpr const char* k_flavor_xml =
    R"xml(<PropertyGroup><DefineConstants Condition="'$(FLAVOR)' != ''">STRICT</DefineConstants></PropertyGroup>)xml";

// Returns true if td prunes Tests under `environment`. With --no-build, td may instead reject the stale build
// of a project that it does not prune.
bool is_pruned(const Sandbox& sandbox, const platform::Environment& environment = {}) {
  const CommandResult result =
      sandbox.run_td({"affected", "--base", "HEAD", "--", "--no-build"}, environment);
  UNSCOPED_INFO(result);
  const bool has_pruned_reason = result.output.find(k_pruned_reason) != std::string::npos;
  CHECK((result.exit_code == 0 || (result.exit_code == 1 && !has_pruned_reason)));
  return has_pruned_reason;
}

} // namespace

TEST_CASE("ignored inputs, variables and files under an ignore negation prevent pruning") {
  Files files =
      make_files(std::string(k_flavor_xml) +
                 R"(<ItemGroup><None Update="local.json" CopyToOutputDirectory="Always" /></ItemGroup>)");
  files[".gitignore"] = "bin/\nobj/\n*.g.cs\nlocal.json\n*.log\n[Ll]ogs/\n!db/Logs/\n*.sql\n";
  files["db/.gitignore"] = "!seed.sql\n";
  const Sandbox sandbox(files);
  sandbox.record_traces();
  sandbox.write_file("README.md", "Edited.\n");
  sandbox.write_file("Lib/build.log", "");
  CHECK(is_pruned(sandbox));
  for (const char* path : {"Lib/Deep/Local.g.cs", "Lib/local.json", "db/Logs/table.txt", "db/seed.sql"}) {
    INFO(path);
    sandbox.write_file(path, "");
    CHECK_FALSE(is_pruned(sandbox));
    fs::remove(sandbox.get_root() / path);
  }
  sandbox.write_file("deploy/app/Dockerfile", "");
  CHECK_THAT(sandbox.run_td({"affected", "--base", "HEAD", "--", "--no-build"}).output,
             Contains("accounts for deploy/app/Dockerfile") && Contains(R"("noBuild": ["deploy"])"));
  fs::remove_all(sandbox.get_root() / "deploy");
  CHECK(is_pruned(sandbox));
  CHECK_FALSE(is_pruned(sandbox, {{"FLAVOR", "strict"}}));
  check_failures(sandbox.run_selected({"--", "-e", "FLAVOR=strict"}), {"LimitTests"});
}

TEST_CASE("unpinned versions and file property functions prevent pruning, and a locked restore does not") {
  Files files = make_files("");
  const std::map<std::string, std::string> xml_by_name{
      {"Pinned",
       R"(<ItemGroup><PackageReference Include="Newtonsoft.Json" Version="[13.0.3,13.9]" /></ItemGroup>)"},
      {"Floating", R"(<ItemGroup><PackageReference Include="Newtonsoft.Json" Version="13.*" /></ItemGroup>)"},
      {"Locked", R"(<ItemGroup><PackageReference Include="Newtonsoft.Json" Version="13.*" /></ItemGroup>
           <PropertyGroup><RestorePackagesWithLockFile>true</RestorePackagesWithLockFile>
           <RestoreLockedMode>true</RestoreLockedMode></PropertyGroup>)"},
      {"Reading",
       R"xml(<PropertyGroup><Title>$([System.IO.File]::ReadAllText('$(MSBuildThisFileDirectory)../README.md').Trim())</Title></PropertyGroup>)xml"}};
  Strings projects;
  for (const auto& [name, xml] : xml_by_name) {
    projects.push_back(name + "/" + name + ".csproj");
    files[projects.back()] = make_xunit_project({}, xml);
    files[name + "/Tests.cs"] = make_xunit_class(name, "true");
  }
  files["All.slnx"] = make_solution(projects);
  const Sandbox sandbox(files);
  REQUIRE(sandbox.run_program("dotnet", {"restore", "Locked"}).exit_code == 0);
  sandbox.commit_all();
  sandbox.record_traces();
  Names pruned;
  for (const auto& [project, reason] : get_affected_plan(sandbox, {"--", "--no-build"}).project_reasons) {
    if (reason.ends_with(k_pruned_reason)) {
      pruned.insert(fs::path(project).stem());
    }
  }
  CHECK(pruned == Names{"Locked", "Pinned"});
}

TEST_CASE("with --no-build, td compares each kind of input under a PathMap and long checksums") {
  Files files = make_files(R"xml(<PropertyGroup><PathMap>$(MSBuildProjectDirectory)=C:\mapped</PathMap>
      <ChecksumAlgorithm>SHA512</ChecksumAlgorithm><DefineConstants>ONE</DefineConstants></PropertyGroup>
      <ItemGroup><EmbeddedResource Include="embedded.txt" />
      <None Update="copied.txt" Link="data/renamed.txt" CopyToOutputDirectory="PreserveNewest" /></ItemGroup>)xml");
  files["Lib/embedded.txt"] = "ONE";
  files["Lib/copied.txt"] = "ONE";
  files["Lib/Text.resx"] = R"(<root><data name="Key"><value>ONE</value></data></root>)";
  files["Lib/Deep/Limit.cs"] = "class ONE { }";
  const Sandbox sandbox(files);
  sandbox.record_traces();
  const auto run_affected = [&] {
    return sandbox.run_td({"affected", "--all", "--base", "HEAD", "--", "--no-build"});
  };
  const auto check_stale_build = [&](const std::string& expected_text) {
    const CommandResult result = run_affected();
    CHECK(result.exit_code == 1);
    CHECK_THAT(result.output, Contains(expected_text));
  };
  const auto set_write_times = [&](std::chrono::hours offset) {
    for (const std::string& path : split(sandbox.run_git({"ls-files"}), '\n')) {
      fs::last_write_time(sandbox.get_root() / path, fs::file_time_type::clock::now() + offset);
    }
  };
  // Simulates a fresh checkout with a build from an artifact, where only file contents reveal a change.
  set_write_times(std::chrono::hours(1));
  const CommandResult fresh_checkout = run_affected();
  INFO(fresh_checkout);
  CHECK(fresh_checkout.exit_code == 0);
  for (const char* path :
       {"Lib/Deep/Limit.cs", "Lib/embedded.txt", "Lib/copied.txt", "Lib/Text.resx", "Lib/Lib.csproj"}) {
    sandbox.edit_file(path, "ONE", "TWO");
    check_stale_build(std::string("does not match the sources: ") + path);
    sandbox.edit_file(path, "TWO", "ONE");
  }
  set_write_times(std::chrono::hours(-1));
  sandbox.write_file("Directory.Build.props", make_build_props("<!-- Edited. -->"));
  check_stale_build("Directory.Build.props is newer than");
}

TEST_CASE("td's builds and the user's alternate in a checkout that is entered through a symbolic link",
          "[extended]") {
  const Sandbox sandbox(make_files(""));
  const fs::path link = sandbox.get_outside_directory() / "link";
  fs::create_directory_symlink(sandbox.get_root(), link);
  const platform::Environment environment{{"PWD", link.string()}};
  const Names classes{"LimitTests"};
  check_tests(sandbox.run_td({"record"}, environment), classes);
  check_tests(sandbox.run_program("dotnet", {"test"}, environment), classes);
  sandbox.edit_file("Lib/Limit.cs", "1;", "3;");
  CHECK_THAT(check_failures(sandbox.run_td({"test", "--base", "HEAD"}, environment), classes).output,
             Contains("Lib/Limit.cs:"));
  const CommandResult baseline = sandbox.run_program("dotnet", {"test"}, environment);
  CHECK(baseline.exit_code == 1);
  CHECK(baseline.failed == classes);
}
