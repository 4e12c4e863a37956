#pragma once

#include "common/imports.hpp"
#include "dotnet_test/injection.hpp"
#include "td/base/files.hpp"
#include "td/base/time.hpp"
#include "td/execution/run_tests.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/model/test_result.hpp"
#include "td/platform/event_loop.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/arguments.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace td::execution {

// Restricts one job of a `dotnet test` run to its selection, and collects its results.
class RunMonitor {
public:
  struct Context {
    const Job& job;
    const test_config::TestArguments& arguments;
    platform::EventLoop& loop; // Runs until `dotnet test` exits.
    fs::path directory;        // An empty directory for this monitor.
    // Receives a command that runs the same tests without td.
    std::function<void(const StringList&)> on_command;
    std::function<void(const TestResult&)> on_result;
  };

  virtual ~RunMonitor() = default;

  // Returns the MSBuild actions for the job. It is called once, before `dotnet test` starts.
  virtual Injection make_injection() = 0;
  // Handles the requests and results that have been received. It does not block.
  virtual void process_events() = 0;
  // Returns the job's result after `dotnet test` has exited with `exit`. `output` is the end of its output.
  virtual ModuleResult finish_run(const platform::ProcessExit& exit, std::string_view output) = 0;
};

// The parameters of a run in a test host that td starts without MSBuild.
struct IsolatedRun {
  const Configuration& configuration;
  const Selection& selection;
  std::optional<Json> test_cases; // Under VSTest, these replace the class filter if they are set.
  const frameworks::TestCaseProvider& get_discovered_tests;
  const platform::Environment& environment; // Additional variables, which only the test host gets.
  Seconds timeout;
};

// Discovers and runs the tests of one module through the protocol of one test runner. Each `configuration` is
// the module's configuration or a variant of it.
class TestExecutor {
public:
  virtual ~TestExecutor() = default;

  // Discovers the tests in a new host, which gets the additional variables in `environment`. Throws Error on
  // failure.
  virtual std::vector<TestCase> discover_tests(const Configuration& configuration,
                                               const platform::Environment& environment) = 0;
  // Runs `run.selection` in a new host, one test at a time. This is how classes are recorded.
  virtual ModuleResult run_isolated(IsolatedRun run) = 0;
  // Returns a monitor for the module's part of the user's `dotnet test`. It must not outlive this executor.
  virtual std::unique_ptr<RunMonitor> create_monitor(RunMonitor::Context context) = 0;
};

} // namespace td::execution
