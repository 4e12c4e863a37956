#pragma once

#include "td/execution/module.hpp"

namespace td::execution {

// An option or setting of the user's that takes effect only if `dotnet test` runs the tests, and not if
// Launcher does: a logger, a collector or a report extension.
struct RunnerOutput {
  std::string description; // Such as "your logger trx". It has no parameter, since that may be a secret.
  bool may_overwrite_file = false; // A second run may replace the file that the first one wrote.
};

std::vector<RunnerOutput> find_runner_outputs(const Module& module,
                                              const test_config::TestArguments& arguments);

} // namespace td::execution
