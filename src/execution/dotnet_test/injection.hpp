#pragma once

// td runs the user's `dotnet test` command with one more targets file, which MSBuild imports after all of the
// user's. So dotnet still controls the order, the parallelism and the result files, and td extends each
// property after the user's targets have set it.

#include "common/imports.hpp"
#include "td/base/files.hpp"
#include "td/execution/module.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/arguments.hpp"
#include "td/test_config/sources.hpp"

#include <string>
#include <vector>

namespace td::execution {

// The MSBuild actions that td adds to one module, immediately before its tests start.
struct Injection {
  // Sets `property` to the MSBuild `expression`, in which literal text must be escaped. `condition` is
  // optional.
  struct Assignment {
    std::string property;
    std::string expression;
    std::string condition;
  };

  const Module* module = nullptr;
  std::vector<Assignment> assignments;
  // If set, the target writes the test properties to files in `report_directory` and runs this command,
  // before it applies `assignments`.
  StringList pause_command;
  fs::path report_directory;
  bool runs_tests = true;
};

// Returns the properties that a paused module has written to `report_directory`.
test_config::PropertyLookup read_reported_properties(const fs::path& report_directory);

// Returns the user's command, restricted to the modules of `injections`. Writes its files to `directory`.
platform::Command make_dotnet_test_command(const std::vector<Injection>& injections,
                                           const test_config::TestArguments& arguments,
                                           const fs::path& directory);

} // namespace td::execution
