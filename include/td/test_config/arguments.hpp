#pragma once

#include "td/base/files.hpp"
#include "td/msbuild/workspace.hpp"
#include "td/platform/process.hpp"

#include <map>
#include <string>
#include <vector>

namespace td::test_config {

// The user's `dotnet test` arguments, which follow the first `--` on td's command line.
struct TestArguments {
  msbuild::BuildOptions build;
  bool no_build = false;

  bool platform_mode = false;        // `dotnet test` runs in Microsoft.Testing.Platform mode.
  std::vector<std::string> options;  // Verbatim, without the solution or project and without `trailing`.
  std::vector<std::string> trailing; // The arguments after dotnet's `--`.
  std::vector<std::string> application_arguments; // The options that dotnet forwards to test applications.
  // Global properties that only the test run reads, such as VSTestTestCaseFilter, by lower-case name.
  std::map<std::string, std::string> test_properties;
  platform::Environment environment; // The variables from -e.
  bool uses_launch_profile = true;
  bool uses_launch_profile_arguments = true;
};

// Parses `command_line` as `dotnet test` would in `directory`. Throws a UsageError that names an invalid
// option.
TestArguments parse_arguments(const std::vector<std::string>& command_line, const fs::path& directory);

} // namespace td::test_config
