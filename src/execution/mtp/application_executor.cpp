#include "application_executor.hpp"

#include "application_options.hpp"
#include "common/exit_codes.hpp"
#include "common/imports.hpp"
#include "common/test_host.hpp"
#include "pipe_monitor.hpp"
#include "pipe_server.hpp"
#include "protocol.hpp"
#include "result_assembler.hpp"
#include "retries.hpp"
#include "td/base/error.hpp"
#include "td/base/files.hpp"
#include "td/base/time.hpp"
#include "td/model/test_class.hpp"
#include "td/model/test_result.hpp"
#include "td/msbuild/workspace.hpp"
#include "td/platform/event_loop.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/failure_policy.hpp"
#include "td/test_config/platform_options.hpp"

#include <algorithm>
#include <optional>
#include <set>

namespace td::execution::mtp {

namespace {

struct HostOutcome {
  PlatformReport report;
  std::optional<platform::ProcessExit> exit; // Unset if the host was terminated at the timeout.
  std::string output;
};

// Returns the uids that have a failed result, sorted.
StringList get_failed_uids(const PlatformReport& report) {
  std::set<std::string> uids;
  for (const PlatformResult& reported : report.results) {
    if (is_failure(reported.result.outcome)) {
      uids.insert(reported.id);
    }
  }
  return {uids.begin(), uids.end()};
}

// Replaces `result.host_failure` with an error result in each selected class, so that it can be ignored.
void convert_host_failure_to_tests(ModuleResult& result, const Selection& selection) {
  if (result.host_failure.empty()) {
    return;
  }
  for (const TestClass& selected : selection.classes) {
    result.tests.push_back({.class_name = selected.name,
                            .method = "TestHost",
                            .display_name = "Test host",
                            .outcome = TestOutcome::error,
                            .started = result.started,
                            .message = result.host_failure});
  }
  result.host_failure.clear();
}

class ApplicationExecutor final : public TestExecutor {
public:
  explicit ApplicationExecutor(const Module& module) : m_target(module.target), m_adapter(*module.adapter) {}

  std::vector<TestCase> discover_tests(const Configuration& configuration,
                                       const platform::Environment& environment) override {
    return m_adapter.discover_platform_tests(configuration, environment,
                                             std::bind_front(&ApplicationExecutor::run_discovery, this));
  }

  ModuleResult run_isolated(IsolatedRun run) override {
    const TemporaryDirectory directory;
    Configuration configuration = run.configuration;
    m_adapter.apply_platform_selection(configuration, run.selection, run.get_discovered_tests);
    m_adapter.configure_serial_run(configuration, directory.get_path());
    const Timestamp started = std::chrono::system_clock::now();
    HostOutcome outcome = run_with_retries(configuration, run.environment, run.timeout, directory.get_path());
    ModuleResult result{.timed_out = !outcome.exit,
                        .started = started,
                        .duration = std::chrono::system_clock::now() - started};

    ResultAssembler assembler(m_adapter, configuration.assembly);
    for (PlatformResult& reported : outcome.report.results) {
      assembler.add_result(std::move(reported));
    }
    if (assembler.has_unresolved_results()) {
      assembler.resolve_results(run.get_discovered_tests());
    }
    // The attachments are in `directory`, which is removed on return.
    assembler.move_results({}, result);
    for (TestResult& test : result.tests) {
      // A row that discovery did not enumerate has an unknown uid.
      if (test.class_name.empty() && run.selection.classes.size() == 1) {
        test.class_name = run.selection.classes.front().name;
      }
    }

    if (!outcome.exit) {
      result.host_failure = describe_timeout(run.timeout);
    } else if (!is_exit_consistent(
                   outcome.report,
                   outcome.exit->code == k_exit_no_tests ? platform::ProcessExit{} : *outcome.exit, result)) {
      result.host_failure = describe_exit("the test host", *outcome.exit, outcome.output);
    }
    if (outcome.exit && outcome.report.is_complete() &&
        test_config::get_ignored_exit_codes(run.configuration).contains(outcome.exit->code)) {
      convert_host_failure_to_tests(result, run.selection);
      ignore_failures(result);
    }
    return result;
  }

  std::unique_ptr<RunMonitor> create_monitor(RunMonitor::Context context) override {
    const Configuration& configuration = *context.job.module->configuration;
    return create_pipe_monitor(std::move(context),
                               [this, &configuration] { return discover_tests(configuration, {}); });
  }

private:
  // The retry extension would double the processes of every class, so its attempts are started here, and
  // only after a failure. Its thresholds apply to a complete module, and so not to one class.
  HostOutcome run_with_retries(Configuration configuration, const platform::Environment& environment,
                               Seconds timeout, const fs::path& directory) const {
    const Stopwatch stopwatch;
    const test_config::RetryPolicy policy = test_config::get_retry_policy(configuration);
    HostOutcome outcome = run_application(configuration, environment, timeout, directory);
    outcome.report.results = remove_superseded_results(std::move(outcome.report.results));
    // If testconfig.json enables the extension, it has made the attempts itself.
    const int retry_count =
        configuration.options.has_option("retry-failed-tests") && outcome.report.sessions_started == 1
            ? policy.max_retry_count
            : 0;
    for (int retry = 1; retry <= retry_count; ++retry) {
      const StringList failed_uids = get_failed_uids(outcome.report);
      if (!outcome.exit || outcome.exit->code != k_exit_failed_tests || failed_uids.empty()) {
        break;
      }
      platform::EventLoop().run_for_duration(
          std::min({policy.delay, timeout, Seconds(std::chrono::days(1))}));
      m_adapter.select_by_uid(configuration.options, failed_uids);
      const fs::path attempt_directory = directory / std::to_string(retry);
      fs::create_directory(attempt_directory);
      HostOutcome attempt =
          run_application(configuration, environment, timeout - stopwatch.get_elapsed(), attempt_directory);
      if (attempt.exit && attempt.exit->code == k_exit_no_tests) {
        break;
      }
      std::vector<PlatformResult> results = std::move(outcome.report.results);
      for (PlatformResult& reported : attempt.report.results) {
        reported.session = retry + 1;
        // A filter can select more than the uids that it names.
        if (std::ranges::binary_search(failed_uids, reported.id)) {
          results.push_back(std::move(reported));
        }
      }
      outcome = std::move(attempt);
      outcome.report.results = remove_superseded_results(std::move(results));
    }
    return outcome;
  }

  std::vector<TestCase> run_discovery(const Configuration& configuration,
                                      const platform::Environment& environment) const {
    const TemporaryDirectory directory;
    Configuration discovery = configuration;
    discovery.options.add_option("list-tests");
    HostOutcome outcome = run_application(discovery, environment, k_discovery_timeout, directory.get_path());
    if (!outcome.exit) {
      throw Error("test discovery failed: " + describe_timeout(k_discovery_timeout));
    }
    if (!outcome.report.is_complete() ||
        (!outcome.exit->is_success() && outcome.exit->code != k_exit_no_tests)) {
      throw Error("test discovery failed: " + describe_exit("the test host", *outcome.exit, outcome.output));
    }
    return std::move(outcome.report.discovered);
  }

  // Runs the application until it exits or `timeout` expires. Its socket and its files go into `directory`.
  HostOutcome run_application(Configuration configuration, const platform::Environment& tracer,
                              Seconds timeout, const fs::path& directory) const {
    platform::Environment environment = make_host_environment(configuration, m_target, tracer);
    environment.emplace("TESTINGPLATFORM_TELEMETRY_OPTOUT", "1");
    const platform::Environment& framework_variables = m_adapter.get_descriptor().recording_variables;
    environment.insert(framework_variables.begin(), framework_variables.end());
    // The real exit code decides what the map stores. The variable overrides every other source of the list.
    if (!test_config::get_ignored_exit_codes(configuration).empty()) {
      environment[test_config::k_ignored_exit_codes_variable] = "0";
    }
    // To set the variables in its settings, the platform would start a second process.
    configuration.settings.set_variables({});
    configuration.settings.remove_reporting_settings(configuration.conventions);
    if (!configuration.settings_file.empty() ||
        !configuration.settings.get_test_settings(configuration.conventions).empty()) {
      use_settings_copy(configuration, directory);
    }
    test_config::PlatformOptions& options = configuration.options;
    options.remove_options_if([&](std::string_view name) {
      return test_config::is_reporting_option(name, configuration.conventions);
    });
    options.add_option("results-directory", {(directory / "results").string()});
    platform::EventLoop loop;
    PipeServer pipe(loop, directory / "pipe");
    pipe.set_pipe_options(options);

    platform::Child host(
        {configuration.program, make_command_line(options, directory), configuration.directory, environment});
    std::optional<platform::ProcessExit> exit;
    loop.watch_child(host);
    loop.run_until([&] { return (exit = host.wait_for({})).has_value(); }, timeout);
    loop.run_ready_handlers();
    return {std::move(pipe.get_report()), exit, host.take_output()};
  }

  const msbuild::Target& m_target;
  const FrameworkAdapter& m_adapter;
};

} // namespace

std::unique_ptr<TestExecutor> create_application_executor(const Module& module) {
  return std::make_unique<ApplicationExecutor>(module);
}

} // namespace td::execution::mtp
