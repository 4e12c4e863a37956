#pragma once

#include "td/base/files.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/conventions.hpp"
#include "td/test_config/json.hpp"
#include "td/test_config/platform_options.hpp"
#include "td/test_config/run_settings.hpp"

#include <optional>
#include <string>

namespace td::test_config {

enum class TestRunner {
  vstest,
  platform, // Microsoft.Testing.Platform, selected in global.json or by DOTNET_TEST_RUNNER.
  bridge    // The same, started by `dotnet test` in VSTest mode through TestingPlatformDotnetTestSupport.
};

// The solution or project that the user's command runs.
struct CommandScope {
  fs::path path;
  fs::path solution; // Empty if `path` is a project.
  std::size_t test_project_count = 0;
  std::size_t test_module_count = 0;
};

// Describes how the user's command runs the tests of one module.
struct Configuration {
  TestRunner runner = TestRunner::vstest;
  FrameworkConventions conventions;
  CommandScope scope;
  fs::path assembly;

  std::string filter; // The conjunction of the filters from all sources, in VSTest syntax.
  fs::path settings_file;
  RunSettings settings; // Includes the overrides from the command line.
  platform::Environment environment;

  // Set only under VSTest.
  fs::path console;
  // Set only under Microsoft.Testing.Platform.
  std::string program;
  PlatformOptions options;
  fs::path directory;
  std::string launch_profile;

  StringList hooks; // The result of find_test_hooks.
};

// Returns the path of the testconfig.json that applies under `configuration`, if there is one.
std::optional<fs::path> find_test_config_file(const Configuration& configuration);
// Returns the content of that file, or null if there is none. Throws Error if it is malformed.
Json read_test_config(const Configuration& configuration);
// Returns the value of the platform option `name` from the command line, else from testconfig.json, else "".
std::string get_option_value(const Configuration& configuration, const char* name);
// Returns the platform arguments that affect tests, except --filter and those that name a configuration file.
StringList get_test_arguments(const Configuration& configuration);

// Returns the variables that `configuration` sets for the test host in addition to td's environment.
platform::Environment get_host_variables(const Configuration& configuration);
// Returns the value of `name` in `variables`, else in td's environment, else "".
std::string get_effective_variable(const platform::Environment& variables, const std::string& name);

// Returns true if the platform option `name` filters tests.
bool is_filter_option(std::string_view name);
bool has_filter(const Configuration& configuration);
// Returns `configuration` without any test filter.
Configuration remove_filters(Configuration configuration);
// Returns the platform filter of `configuration` that cannot be combined with a class filter, or "".
std::string find_exclusive_platform_filter(const Configuration& configuration);

} // namespace td::test_config
