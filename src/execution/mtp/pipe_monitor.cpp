#include "pipe_monitor.hpp"

#include "application_options.hpp"
#include "common/compatibility.hpp"
#include "common/exit_codes.hpp"
#include "common/test_host.hpp"
#include "dotnet_test/coverage_collectors.hpp"
#include "dotnet_test/injection.hpp"
#include "dotnet_test/shim_server.hpp"
#include "pipe_server.hpp"
#include "protocol.hpp"
#include "result_assembler.hpp"
#include "retries.hpp"
#include "td/base/error.hpp"
#include "td/base/files.hpp"
#include "td/base/time.hpp"
#include "td/execution/module.hpp"
#include "td/execution/run_tests.hpp"
#include "td/frameworks/adapter.hpp"
#include "td/model/test_result.hpp"
#include "td/msbuild/tools.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/failure_policy.hpp"
#include "td/test_config/sources.hpp"

#include <algorithm>
#include <future>
#include <iterator>
#include <optional>
#include <utility>

namespace td::execution::mtp {

namespace {

// The minimum time between two lookups of streamed results among the discovered tests.
constexpr Seconds k_resolution_interval{0.2};

std::vector<TestCase> try_discover_tests(const std::function<std::vector<TestCase>()>& discover_tests) {
  try {
    return discover_tests();
  } catch (const Error&) {
    // The module then runs unfiltered, or its results have no class. The test run reports the cause itself.
    return {};
  }
}

class PipeMonitor final : public RunMonitor {
public:
  PipeMonitor(Context context, std::function<std::vector<TestCase>()> discover_tests)
      : m_context(std::move(context)), m_module(*m_context.job.module),
        m_configuration(*m_module.configuration),
        m_assembler(*m_module.adapter, m_configuration.assembly, m_context.on_result),
        m_shim(m_context.loop, m_context.directory), m_pipe(m_context.loop, m_context.directory / "pipe") {
    // If no result will contain its class, the tests are discovered while dotnet is starting.
    const bool needs_discovery =
        m_module.adapter->get_descriptor().result_name_source == frameworks::ResultNameSource::none &&
        !has_platform_before(m_configuration, 9);
    m_discovery = std::async(needs_discovery ? std::launch::async : std::launch::deferred, try_discover_tests,
                             std::move(discover_tests));
  }

  Injection make_injection() override {
    if (m_configuration.runner == TestRunner::platform) {
      return {&m_module, m_shim.make_redirection()};
    }
    if (m_lacks_pipe) {
      report_command(m_configuration);
      return {&m_module};
    }
    // The bridge starts the application itself, and does not use the pipe. It pauses so that td can set the
    // arguments.
    const std::string read_arguments = "$([System.IO.File]::ReadAllText('" +
                                       msbuild::escape_for_msbuild(get_arguments_file().string()) + "'))";
    return {.module = &m_module,
            .assignments = {{"TestingPlatformCommandLineArguments", read_arguments},
                            {"VSTestCLIRunSettings", ""}},
            .pause_command = m_shim.get_pause_command(),
            .report_directory = m_context.directory};
  }

  void process_events() override {
    if (const std::optional<platform::Command> request = m_shim.take_request()) {
      m_configuration.runner == TestRunner::platform ? start_application(*request) : resume_bridge();
    }
    const auto now = std::chrono::system_clock::now();
    if (m_pipe.is_connected()) {
      m_result.started = m_result.started == Timestamp() ? now : m_result.started;
      m_result.duration = now - m_result.started;
    }
    forward_results(/*is_finished=*/false);
  }

  ModuleResult finish_run(const platform::ProcessExit& exit, std::string_view output) override {
    if (m_lacks_pipe) {
      return {
          .notes = {
              "Microsoft.Testing.Platform before 1.7 does not report individual test results to td; dotnet's "
              "exit code determines the result"}};
    }
    forward_results(/*is_finished=*/true);
    const PlatformReport& report = m_pipe.get_report();
    m_assembler.move_results(report.files, m_result);
    // The application has applied the option, so its exit code shows whether the failures are covered.
    if (m_ignores_exit_codes && get_application_exit().value_or(exit).is_success()) {
      ignore_failures(m_result);
    }

    platform::ProcessExit application_exit = get_application_exit().value_or(platform::ProcessExit{});
    // All selected tests may be skipped. run_tests detects a class that has no result.
    application_exit.code =
        (m_context.job.classes || exit.is_success()) && application_exit.code == k_exit_no_tests
            ? 0
            : application_exit.code;
    if (!is_exit_consistent(report, application_exit, m_result)) {
      m_result.host_failure = get_application_exit()
                                  ? describe_exit("the test host", *get_application_exit(), output)
                                  : describe_exit("its tests did not finish: dotnet test", exit, output);
    }
    return std::move(m_result);
  }

private:
  void start_application(const platform::Command& request) {
    Configuration configuration = m_configuration;
    test_config::apply_application_command(configuration, request);
    m_pipe.set_upstream(configuration.options.get_value("dotnet-test-pipe"));
    StringList command{request.program};
    append_strings(command, make_filtered_arguments(configuration));
    m_shim.send_command(command, m_context.job.profiler_variables);
  }

  fs::path get_arguments_file() const { return m_context.directory / "arguments"; }

  void resume_bridge() {
    Configuration configuration = m_configuration;
    test_config::apply_properties(configuration, m_module.target,
                                  read_reported_properties(m_context.directory), m_context.arguments);
    StringList command_line = make_filtered_arguments(configuration);
    // The bridge prepends `exec ASSEMBLY` itself.
    command_line.erase(command_line.begin(),
                       command_line.begin() + std::ssize(configuration.options.get_values("")));
    write_file(get_arguments_file(), test_config::join_command_line(command_line));
    m_shim.send_command({});
  }

  // Returns std::nullopt under the bridge, which does not report the application's exit status.
  std::optional<platform::ProcessExit> get_application_exit() {
    return m_configuration.runner == TestRunner::platform ? m_shim.get_exit_status() : std::nullopt;
  }

  StringList make_filtered_arguments(Configuration& configuration) {
    m_ignores_exit_codes = !test_config::get_ignored_exit_codes(configuration).empty();
    m_may_retry = test_config::get_retry_policy(configuration).max_retry_count > 0;
    const Job& job = m_context.job;
    const FrameworkAdapter& adapter = *m_module.adapter;
    bool has_modified_settings = false;
    // A target may have added a filter that evaluation did not show.
    if (const std::string filter = find_unjoinable_filter(adapter, configuration);
        job.classes && !filter.empty()) {
      m_result.notes.push_back("td cannot combine a class filter with " + filter +
                               ", so the project ran under that filter alone");
    } else if (job.classes) {
      adapter.apply_platform_selection(configuration, {job.discovered_classes, *job.classes},
                                       [&]() -> const auto& { return m_discovery.get(); });
      has_modified_settings = !adapter.get_descriptor().filter_settings.empty();
    }
    if (!job.profiler_variables.empty()) {
      remove_coverage_options(configuration.options);
    }
    report_command(configuration);
    if (has_modified_settings) {
      use_settings_copy(configuration, m_context.directory);
    }
    m_pipe.set_pipe_options(configuration.options);
    return make_command_line(configuration.options, m_context.directory);
  }

  // Reports the application's command line, because `dotnet test` cannot remove a filter that the project
  // sets.
  void report_command(Configuration configuration) const {
    configuration.options.remove_option("server");
    configuration.options.remove_option("dotnet-test-pipe");
    StringList command;
    for (const auto& [name, value] : configuration.environment) {
      append_strings(command, command.empty() ? StringList{"env", name + "=" + value}
                                              : StringList{name + "=" + value});
    }
    command.push_back(configuration.program);
    append_strings(command, configuration.options.to_arguments());
    m_context.on_command(command);
  }

  // Returns the new results that no retry can replace.
  std::vector<PlatformResult> take_final_results(bool is_finished) {
    std::vector<PlatformResult> received = std::exchange(m_pipe.get_report().results, {});
    if (!m_may_retry) {
      return received;
    }
    std::vector<PlatformResult> results;
    for (PlatformResult& reported : received) {
      if (std::optional<PlatformResult> final_result = m_retry_filter.add_result(std::move(reported))) {
        results.push_back(std::move(*final_result));
      }
    }
    if (is_finished) {
      std::ranges::move(m_retry_filter.take_buffered_results(), std::back_inserter(results));
    }
    return results;
  }

  // A discovery must not run concurrently with the tests, so unless one has already finished, the results
  // that need it are forwarded at the end.
  void forward_results(bool is_finished) {
    for (PlatformResult& reported : take_final_results(is_finished)) {
      m_assembler.add_result(std::move(reported));
    }
    const bool is_discovered = m_discovery.wait_for(Seconds()) == std::future_status::ready;
    if (m_assembler.has_unresolved_results() &&
        (is_finished || (is_discovered && m_since_resolution.get_elapsed() > k_resolution_interval))) {
      m_assembler.resolve_results(m_discovery.get());
      m_since_resolution = {};
    }
  }

  Context m_context;
  const Module& m_module;
  const Configuration& m_configuration;
  bool m_lacks_pipe = m_configuration.runner == TestRunner::bridge && has_platform_before(m_configuration, 7);
  ResultAssembler m_assembler;
  ShimServer m_shim;
  PipeServer m_pipe;
  bool m_ignores_exit_codes = false;
  bool m_may_retry = false;
  RetryFilter m_retry_filter;
  Stopwatch m_since_resolution;
  ModuleResult m_result;
  std::shared_future<std::vector<TestCase>> m_discovery;
};

} // namespace

std::unique_ptr<RunMonitor> create_pipe_monitor(RunMonitor::Context context,
                                                std::function<std::vector<TestCase>()> discover_tests) {
  return std::make_unique<PipeMonitor>(std::move(context), std::move(discover_tests));
}

} // namespace td::execution::mtp
