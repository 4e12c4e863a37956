#pragma once

#include "imports.hpp"
#include "td/base/time.hpp"
#include "td/model/test_result.hpp"
#include "td/msbuild/workspace.hpp"
#include "td/platform/process.hpp"

#include <string>

namespace td::execution {

inline constexpr Seconds k_discovery_timeout = std::chrono::minutes(10);

// Adds the runtime settings that shorten the startup of a process to `environment`, unless the user has set
// them. They affect only its speed.
void add_startup_variables(platform::Environment& environment);

// Returns the variables for a test host of `target`: those of `configuration`, overridden by those in
// `tracer`, plus those with which an executable finds the SDK's runtime.
platform::Environment make_host_environment(const Configuration& configuration, const msbuild::Target& target,
                                            const platform::Environment& tracer);

// Returns true if the host or a test of `result` has failed.
bool has_failure(const ModuleResult& result);

// Returns a message such as "the test host exited with code 3" for `process_name`, followed by `output`,
// which is abridged if it is long.
std::string describe_exit(std::string_view process_name, const platform::ProcessExit& exit,
                          std::string_view output);
std::string describe_timeout(Seconds timeout);

} // namespace td::execution
