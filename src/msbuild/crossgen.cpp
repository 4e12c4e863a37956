#include "td/msbuild/crossgen.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/msbuild/tools.hpp"
#include "td/platform/process.hpp"

#include <fmt/core.h>

namespace td::msbuild {

namespace {

constexpr const char* k_download_project = R"xml(<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net8.0</TargetFramework>
    <DisableImplicitFrameworkReferences>true</DisableImplicitFrameworkReferences>
    <NuGetAudit>false</NuGetAudit>
    <CompilerPackage>microsoft.netcore.app.crossgen2.$(NETCoreSdkPortableRuntimeIdentifier)</CompilerPackage>
  </PropertyGroup>
  <ItemGroup>
    <PackageDownload Include="$(CompilerPackage)" Version="[$(CompilerVersion)]" />
  </ItemGroup>
  <Target Name="WritePath">
    <WriteLinesToFile File="path.txt" Lines="$(NuGetPackageRoot)/$(CompilerPackage)/$(CompilerVersion)/tools/crossgen2" />
  </Target>
</Project>)xml";

} // namespace

fs::path restore_crossgen(const fs::path& root, const std::string& runtime_version) {
  constexpr Seconds k_restore_timeout{60};
  const TemporaryDirectory directory;
  const fs::path project = directory.get_path() / "Compiler.csproj";
  write_file(project, k_download_project);
  platform::Child dotnet(
      {.program = "dotnet",
       .arguments = {"msbuild", project.string(), "-restore", "-target:WritePath", "-verbosity:quiet",
                     "-noAutoResponse", "-p:ImportDirectoryBuildProps=false",
                     "-p:ImportDirectoryBuildTargets=false", "-p:ImportDirectoryPackagesProps=false",
                     format_property_argument("CompilerVersion", runtime_version),
                     format_property_argument("RestoreRootConfigDirectory", root.string())},
       .directory = root,
       .may_leave_servers = true});
  if (const std::optional<platform::ProcessExit> exit = dotnet.wait_for(k_restore_timeout);
      !exit || !exit->is_success()) {
    throw Error(fmt::format("cannot restore crossgen2 {}: {}", runtime_version,
                            exit ? std::string(trim(dotnet.take_output()))
                                 : "no response within " + format_duration(k_restore_timeout)));
  }
  return trim(read_text_file(directory.get_path() / "path.txt"));
}

bool compile_image(const fs::path& compiler, const fs::path& assembly,
                   const std::set<fs::path>& reference_directories, const fs::path& image) {
  platform::Command command{compiler.string(), {"--Od", assembly.string(), "--out", image.string()}};
  for (const fs::path& directory : reference_directories) {
    command.arguments.insert(command.arguments.end(), {"--reference", (directory / "*.dll").string()});
  }
  return platform::run_process(command).exit.is_success();
}

} // namespace td::msbuild
