#pragma once

#include "td/recording/options.hpp"
#include "td/selection/selector.hpp"
#include "td/suite/current_build.hpp"

namespace td::recording {

// The calls do not overlap, but come from several threads. `module` is an index into the suite's modules.
struct Listener {
  // Called once by record_tests, after test discovery and before any test runs.
  std::function<void(const TestPlan& plan)> on_plan;
  std::function<void(std::size_t module, const TestResult& test)> on_result;
  // If set, receives the results of each class, or of one of its methods, after `on_result` has.
  std::function<void(const std::vector<TestResult>& tests)> on_class;
  // If set, receives the results of a class that has failed, before further runs confirm the failure.
  std::function<void(const std::vector<TestResult>& tests)> on_retry;
  // Results of `module` that were already reported will be reported again.
  std::function<void(std::size_t module)> on_rerun;
  // Receives a message that belongs in the reports.
  std::function<void(const std::string& message)> on_note;
};

// The results by module. They are unset for a module of which no test ran.
using Results = std::vector<std::optional<ModuleResult>>;

// Runs the classes of the built `suite` that need a new trace under the tracer, and stores their traces in
// the suite's map file. `options.time_limit` counts from `started`.
Results record_tests(suite::TestSuite& suite, const selection::Policy& policy, const Options& options,
                     Timestamp started, suite::CurrentBuild& build, const Listener& listener, Logger& logger);

} // namespace td::recording
