#pragma once

#include "td/msbuild/workspace.hpp"
#include "td/test_config/arguments.hpp"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace td::test_config {
struct Configuration;
}

namespace td::frameworks {
class FrameworkAdapter;
}

namespace td::execution {

// One test project for one target framework, under the user's test configuration.
struct Module {
  msbuild::Target target;
  std::string name;        // The project's path, relative to the repository's root.
  std::string description; // The test framework and the test runner: "FRAMEWORK under VSTest".
  std::string unsupported; // If set, the reason why td cannot record the module. It then runs unfiltered.
  // If set, the user's filter that cannot be combined with a class filter. The module runs under that filter
  // alone, and Launcher cannot run its classes individually.
  std::string unjoinable;
  std::vector<std::string> kept; // The result of test_config::summarize_configuration.
  std::map<std::string, std::string> configuration_digests; // The result of test_config::compute_digests.
  // The effective Microsoft.Testing.Platform arguments, from all sources.
  std::vector<std::string> platform_arguments;

  const frameworks::FrameworkAdapter* adapter = nullptr;
  std::shared_ptr<const test_config::Configuration> configuration;
  std::shared_ptr<void> paused_run; // See prepare_recording.
};

// Returns the modules of `workspace` that `arguments` would run. Needs no build and starts no process.
// Throws an Error that names a malformed file or filter.
std::vector<Module> configure_modules(const msbuild::Workspace& workspace,
                                      const test_config::TestArguments& arguments);

} // namespace td::execution
