#pragma once

// The user's options that determine what happens after a test fails.

#include "td/base/time.hpp"
#include "td/test_config/arguments.hpp"
#include "td/test_config/configuration.hpp"

#include <set>

namespace td::test_config {

inline constexpr const char* k_ignored_exit_codes_variable = "TESTINGPLATFORM_EXITCODE_IGNORE";

// Returns the exit codes that the test application replaces with 0. A non-empty
// TESTINGPLATFORM_EXITCODE_IGNORE overrides --ignore-exit-code.
std::set<int> get_ignored_exit_codes(const Configuration& configuration);

// The options of Microsoft.Testing.Platform's retry extension.
struct RetryPolicy {
  int max_retry_count = 0;
  Seconds delay{};
};

// Throws an Error that names the option if its value is malformed.
RetryPolicy get_retry_policy(const Configuration& configuration);

// Returns true if an option of the test runner stops the run at a failure, before all selected tests have
// run.
bool has_failure_limit(const Configuration& configuration, const TestArguments& arguments);

} // namespace td::test_config
