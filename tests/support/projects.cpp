#include "projects.hpp"

#include <fmt/core.h>

namespace td::testing {

std::string make_build_props(const std::string& extra_xml) {
  return fmt::format(R"(<Project>
  <PropertyGroup>
    <TargetFramework>{}</TargetFramework>
    <ImplicitUsings>enable</ImplicitUsings>
    <NuGetAudit>false</NuGetAudit>
    <RunAnalyzers>false</RunAnalyzers>
    <SatelliteResourceLanguages>en;fr</SatelliteResourceLanguages>
  </PropertyGroup>
  {}
</Project>
)",
                     platform::get_variable("TD_TEST_FRAMEWORK").value_or("net11.0"), extra_xml);
}

std::string make_solution(const Strings& project_paths) {
  std::string text = "<Solution>\n";
  for (const std::string& path : project_paths) {
    text += fmt::format("  <Project Path=\"{}\" />\n", path);
  }
  return text + "</Solution>\n";
}

std::string make_project(const Strings& references, const std::string& extra_xml, const std::string& sdk) {
  std::string items;
  for (const std::string& reference : references) {
    const std::size_t slash_index = reference.find('/');
    items += reference.ends_with("proj")
                 ? fmt::format("    <ProjectReference Include=\"{}\" />\n", reference)
                 : fmt::format("    <PackageReference Include=\"{}\" Version=\"{}\" />\n",
                               reference.substr(0, slash_index), reference.substr(slash_index + 1));
  }
  return fmt::format("<Project Sdk=\"{}\">\n  <ItemGroup>\n{}  </ItemGroup>\n  {}\n</Project>\n", sdk, items,
                     extra_xml);
}

std::string make_test_project(const Strings& references, const std::string& extra_xml) {
  return make_project(
      references,
      R"xml(<ItemGroup><Compile Include="$([MSBuild]::GetPathOfFileAbove('Ran.cs'))" /></ItemGroup>)xml" +
          extra_xml);
}

std::string make_xunit_project(const Strings& references, const std::string& extra_xml) {
  const Strings all_references = concatenate_strings(
      {"Microsoft.NET.Test.Sdk/18.12.0", "xunit/2.9.3", "xunit.runner.visualstudio/4.0.1"}, references);
  return make_test_project(all_references, R"(<ItemGroup><Using Include="Xunit" /></ItemGroup>)" + extra_xml);
}

std::string make_xunit_class(const std::string& name, const std::string& condition) {
  return fmt::format("public class {0} {{ [Fact] public void Run() => Ran.That(\"{0}\", () => {1}); }}\n",
                     name, condition);
}

} // namespace td::testing
