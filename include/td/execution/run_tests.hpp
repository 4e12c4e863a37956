#pragma once

#include "td/execution/module.hpp"
#include "td/model/test_class.hpp"
#include "td/model/test_result.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/arguments.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace td::execution {

struct Job {
  const Module* module = nullptr;
  std::vector<TestClass> discovered_classes;
  std::optional<std::vector<TestClass>> classes; // If unset, the module runs without a class filter.
  platform::Environment environment; // Set for `dotnet test`, and therefore for all jobs of the run.
  // The variables that attach td's coverage profiler to the job's test host. They must be the same for all
  // jobs that have any. If a job has them, the user's coverage collectors are disabled.
  platform::Environment profiler_variables;
};

// The callbacks are never called concurrently. `job` is an index into the list of jobs.
struct Listener {
  // Receives a shell command that runs the job's tests without td. Secrets are masked.
  std::function<void(std::size_t job, const std::string& command)> on_command;
  // Receives complete lines of dotnet's output. That is one stream for all jobs, so `job` is always 0.
  std::function<void(std::size_t job, const std::string& text)> on_output;
  // Receives the result of each test when it finishes.
  std::function<void(std::size_t job, const TestResult& result)> on_result;
};

// Runs the built modules of `jobs` in one `dotnet test --no-build` with the user's `arguments`, and returns
// one result per job. If a class filter misses a selected test, the module runs again without it.
std::vector<ModuleResult> run_tests(const std::vector<Job>& jobs, const test_config::TestArguments& arguments,
                                    const Listener& listener);

} // namespace td::execution
