#pragma once

// Reads a module's filters, settings and arguments from all their sources, with dotnet's precedence. These
// functions throw an Error that names a malformed file, option or filter.

#include "td/base/files.hpp"
#include "td/msbuild/workspace.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/arguments.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/configuration.hpp"
#include "td/test_config/conventions.hpp"

#include <functional>
#include <optional>
#include <string>

namespace td::test_config {

// Returns the value that the MSBuild property `name` has when the tests start.
using PropertyLookup = std::function<std::string(const std::string& name)>;

// Returns the properties of `target`, overridden by `arguments`. Both must outlive the result.
PropertyLookup get_test_properties(const msbuild::Target& target, const TestArguments& arguments);

// Returns the configuration under which `arguments` run `target`, without its `scope` and `hooks`.
Configuration read_configuration(const msbuild::Target& target, const TestArguments& arguments,
                                 FrameworkConventions conventions);
// Updates the filter, the settings and the host's command in `configuration` from `get_property`.
void apply_properties(Configuration& configuration, const msbuild::Target& target,
                      const PropertyLookup& get_property, const TestArguments& arguments);
// Updates them from `command`, with which dotnet starts a Microsoft.Testing.Platform application.
void apply_application_command(Configuration& configuration, const platform::Command& command);

CommandScope get_command_scope(const msbuild::Workspace& workspace);
// Returns the XML of all targets in each build file of `project` that hooks the test run.
StringList find_test_hooks(const msbuild::Workspace& workspace, const msbuild::Project& project);
// Returns the path of the launch settings of `project`, if it has any.
std::optional<fs::path> find_launch_settings_file(const fs::path& project);

} // namespace td::test_config
