#include "test_round.hpp"

#include "common/exit_codes.hpp"
#include "common/imports.hpp"
#include "common/test_host.hpp"
#include "dotnet_test/coverage_collectors.hpp"
#include "dotnet_test/injection.hpp"
#include "executor/test_executor.hpp"
#include "executor_factory.hpp"
#include "td/base/files.hpp"
#include "td/base/time.hpp"
#include "td/platform/event_loop.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/command_line.hpp"

#include <algorithm>
#include <memory>
#include <optional>

namespace td::execution {

namespace {

// dotnet's output and the VSTest logger's results go to files, which produce no events.
constexpr Seconds k_file_poll_interval{0.02};

// Forwards complete lines to a Listener, and retains the end of the output for failure messages.
class OutputForwarder {
public:
  explicit OutputForwarder(const Listener& listener) : m_listener(listener) {}

  void append_output(const std::string& text) {
    m_pending += text;
    const std::size_t end = m_pending.rfind('\n') + 1;
    if (end > 0) {
      if (m_listener.on_output) {
        m_listener.on_output(0, m_pending.substr(0, end));
      }
      m_tail += m_pending.substr(0, end);
      m_tail.erase(0, m_tail.size() - std::min(m_tail.size(), k_max_tail_size));
      m_pending.erase(0, end);
    }
  }

  const std::string& flush_output() {
    append_output(m_pending.empty() ? "" : "\n");
    return m_tail;
  }

private:
  static constexpr std::size_t k_max_tail_size = 3000;

  const Listener& m_listener;
  std::string m_pending;
  std::string m_tail;
};

struct MonitoredJob {
  std::unique_ptr<TestExecutor> executor;
  std::unique_ptr<RunMonitor> monitor;
};

MonitoredJob monitor_job(std::size_t job_index, const Job& job, const test_config::TestArguments& arguments,
                         const Listener& listener, platform::EventLoop& loop, const fs::path& directory) {
  RunMonitor::Context context{job, arguments, loop, directory / std::to_string(job_index)};
  fs::create_directory(context.directory);
  context.on_command = [&listener, job_index](const StringList& command) {
    if (listener.on_command) {
      listener.on_command(job_index, test_config::format_masked_command(command));
    }
  };
  context.on_result = [&listener, job_index](const TestResult& result) {
    if (listener.on_result) {
      listener.on_result(job_index, result);
    }
  };
  MonitoredJob monitored{create_executor(*job.module)};
  monitored.monitor = monitored.executor->create_monitor(std::move(context));
  return monitored;
}

// Returns true if `exit` can be a failure only because all selected tests of a module were skipped or
// missing.
bool has_empty_run(const RoundJobs& jobs, const RoundResults& results, const platform::ProcessExit& exit) {
  return std::ranges::any_of(results, [&](const auto& entry) {
    const Job& job = jobs.at(entry.first);
    const TestRunner runner = job.module->configuration->runner;
    // The bridge hides the application's exit code.
    return job.classes &&
           (runner == TestRunner::bridge ||
            (runner == TestRunner::platform && exit.code == k_exit_no_tests)) &&
           std::ranges::all_of(entry.second.tests,
                               [](const TestResult& test) { return test.outcome == TestOutcome::skipped; });
  });
}

// Returns true if `result` accounts for a non-zero exit code of `dotnet test`.
bool has_unignored_failure(const ModuleResult& result) {
  return !result.host_failure.empty() || std::ranges::any_of(result.tests, [](const TestResult& test) {
    return is_failure(test.outcome) && !test.is_failure_ignored;
  });
}

} // namespace

RoundResults run_round(const RoundJobs& jobs, test_config::TestArguments arguments,
                       const Listener& listener) {
  const std::size_t module_count = jobs.begin()->second.module->configuration->scope.test_module_count;
  if (jobs.size() < module_count ||
      std::ranges::any_of(jobs, [](const auto& job) { return job.second.classes.has_value(); })) {
    // The minimum applies only to a run of all tests.
    arguments.options = test_config::remove_options(arguments.options, {"--minimum-expected-tests"});
  }
  if (std::ranges::any_of(jobs, [](const auto& job) { return !job.second.profiler_variables.empty(); })) {
    remove_coverage_arguments(arguments);
  }
  const TemporaryDirectory directory;
  platform::EventLoop loop;
  std::map<std::size_t, MonitoredJob> monitored_jobs;
  std::vector<Injection> injections;
  platform::Environment environment;
  for (const auto& [job_index, job] : jobs) {
    monitored_jobs[job_index] = monitor_job(job_index, job, arguments, listener, loop, directory.get_path());
    injections.push_back(monitored_jobs[job_index].monitor->make_injection());
    environment.insert(job.environment.begin(), job.environment.end());
    // The bridge starts the application with MSBuild's own environment.
    if (job.module->configuration->runner == TestRunner::bridge) {
      environment.insert(job.profiler_variables.begin(), job.profiler_variables.end());
    }
  }
  platform::Command command = make_dotnet_test_command(injections, arguments, directory.get_path());
  command.environment = environment;

  const Timestamp started = std::chrono::system_clock::now();
  platform::Child dotnet(command);
  OutputForwarder output(listener);
  std::optional<platform::ProcessExit> exit;
  const auto process_events = [&] {
    exit = dotnet.wait_for({});
    if (exit) {
      loop.run_ready_handlers();
    }
    for (const auto& [job_index, monitored] : monitored_jobs) {
      monitored.monitor->process_events();
    }
    output.append_output(dotnet.take_output());
    return exit.has_value();
  };
  loop.watch_child(dotnet);
  while (!exit) {
    loop.run_until(process_events, k_file_poll_interval);
  }

  const std::string& tail = output.flush_output();
  RoundResults results;
  for (const auto& [job_index, monitored] : monitored_jobs) {
    results[job_index] = monitored.monitor->finish_run(*exit, tail);
    results[job_index].started = std::max(results[job_index].started, started);
  }
  // The failure is not in the tests: it is in one of the user's targets, or a threshold was missed.
  if (!exit->is_success() && !has_empty_run(jobs, results, *exit) &&
      std::ranges::none_of(results, [](const auto& entry) { return has_unignored_failure(entry.second); })) {
    results.begin()->second.host_failure = describe_exit("dotnet test", *exit, tail);
  }
  return results;
}

} // namespace td::execution
