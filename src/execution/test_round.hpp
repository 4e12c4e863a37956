#pragma once

#include "td/execution/run_tests.hpp"
#include "td/model/test_result.hpp"
#include "td/test_config/arguments.hpp"

#include <map>

namespace td::execution {

// The jobs of one `dotnet test` invocation and their results, by index in the caller's list of jobs.
using RoundJobs = std::map<std::size_t, Job>;
using RoundResults = std::map<std::size_t, ModuleResult>;

// Runs `jobs`, which must not be empty, in one `dotnet test` invocation.
RoundResults run_round(const RoundJobs& jobs, test_config::TestArguments arguments, const Listener& listener);

} // namespace td::execution
