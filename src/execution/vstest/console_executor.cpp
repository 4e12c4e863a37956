#include "console_executor.hpp"

#include "common/imports.hpp"
#include "common/test_host.hpp"
#include "console.hpp"
#include "logger_monitor.hpp"
#include "messages.hpp"
#include "td/base/error.hpp"
#include "td/base/files.hpp"
#include "td/base/text.hpp"
#include "td/base/time.hpp"
#include "td/model/test_result.hpp"
#include "td/msbuild/tools.hpp"
#include "td/msbuild/workspace.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/filter.hpp"
#include "td/test_config/run_settings.hpp"

#include <algorithm>
#include <optional>

namespace td::execution::vstest {

namespace {

// The times for which td waits for the console to forward the last results of a host that has exited.
constexpr Seconds k_completion_timeout{3};
constexpr Seconds k_crash_timeout{0.02};
// The time that vstest.console gives a host to exit.
constexpr Seconds k_exit_timeout{0.1};

Json make_request(const Configuration& configuration, const test_config::RunSettings& settings,
                  const std::string& filter) {
  return {{"Sources", Json::array({configuration.assembly.string()})},
          {"RunSettings", settings.to_xml()},
          {"TestPlatformOptions", {{"TestCaseFilter", filter.empty() ? Json() : Json(filter)}}}};
}

// Returns the command in the CustomTestHostLaunch payload `start_info`. `environment` overrides its
// variables.
platform::Command make_host_command(const Json& start_info, platform::Environment environment) {
  for (const auto& variable : get_member(start_info, "EnvironmentVariables").items()) {
    if (variable.value().is_string()) {
      environment.emplace(variable.key(), variable.value().get<std::string>());
    }
  }
  return {get_string(start_info, "FileName"),
          test_config::split_command_line(get_string(start_info, "Arguments")),
          get_string(start_info, "WorkingDirectory"), environment};
}

class ConsoleExecutor final : public TestExecutor {
public:
  explicit ConsoleExecutor(const Module& module) : m_target(module.target), m_adapter(*module.adapter) {}

  std::vector<TestCase> discover_tests(const Configuration& configuration,
                                       const platform::Environment& environment) override {
    test_config::RunSettings settings = make_settings(configuration);
    settings.remove_element("DataCollectionRunSettings");
    // A discovery reads its filter from the settings only, and a run from the request only.
    if (!configuration.filter.empty()) {
      settings.set_value(test_config::k_filter_setting, configuration.filter);
    }
    settings.set_value("RunConfiguration.DesignMode",
                       m_adapter.get_descriptor().requires_design_mode_discovery ? "true" : "false");
    // The protocol does not let td start a discovery host, so its variables go into the settings.
    platform::Environment variables = make_host_environment(configuration, m_target, environment);
    std::erase_if(variables, [&](const auto& variable) {
      return !environment.contains(variable.first) && !settings.get_variables().contains(variable.first);
    });
    settings.set_variables(variables);
    try {
      get_console(configuration)
          .send_message("TestDiscovery.Start", make_request(configuration, settings, ""));
      return read_discovery();
    } catch (const Error& error) {
      m_console.reset();
      throw Error(std::string("test discovery failed: ") + error.what());
    }
  }

  ModuleResult run_isolated(IsolatedRun run) override {
    Configuration configuration = run.configuration;
    configuration.settings.apply_overrides(m_adapter.get_descriptor().filter_settings);
    m_adapter.configure_serial_run(configuration, get_results_directory());
    const bool has_test_cases = run.test_cases.has_value();
    Json payload = make_request(
        configuration, make_settings(configuration),
        has_test_cases
            ? ""
            : test_config::combine_filters(configuration.filter, m_adapter.make_class_filter(run.selection)));
    if (has_test_cases) {
      payload.erase("Sources");
      payload["TestCases"] = std::move(*run.test_cases);
    }
    ResultCollector collector(m_adapter, configuration.assembly);
    ModuleResult& result = collector.get_result();
    result.started = std::chrono::system_clock::now();
    try {
      get_console(configuration)
          .send_message(std::string("TestExecution.GetTestRunnerProcessStartInfoForRun") +
                            (has_test_cases ? "Selected" : "All"),
                        payload);
      read_run(collector, make_host_environment(configuration, m_target, run.environment), run.timeout);
    } catch (const Error& error) {
      m_console.reset();
      result.host_failure = error.what();
    }
    result.duration = std::chrono::system_clock::now() - result.started;
    return std::move(result);
  }

  std::unique_ptr<RunMonitor> create_monitor(RunMonitor::Context context) override {
    return create_logger_monitor(std::move(context));
  }

private:
  const fs::path& get_results_directory() {
    return (m_results_directory ? *m_results_directory : m_results_directory.emplace()).get_path();
  }

  Console& get_console(const Configuration& configuration) {
    if (!m_console) {
      Configuration console_configuration = configuration;
      console_configuration.settings.set_variables({});
      m_uses_proxy_process = !make_settings(configuration).has_element("DataCollectionRunSettings");
      if (m_uses_proxy_process) {
        console_configuration.environment["VSTEST_TESTHOST_SHUTDOWN_TIMEOUT"] = "0";
      }
      add_startup_variables(console_configuration.environment);
      m_console.emplace(platform::Command{msbuild::get_dotnet_executable(m_target).string(),
                                          {"exec", configuration.console.string()},
                                          m_target.project.parent_path(),
                                          make_host_environment(console_configuration, m_target, {})});
    }
    return *m_console;
  }

  test_config::RunSettings make_settings(const Configuration& configuration) {
    test_config::RunSettings settings = configuration.settings;
    settings.remove_reporting_settings(configuration.conventions);
    settings.remove_coverage_collectors();
    settings.set_value("RunConfiguration.ResultsDirectory", get_results_directory().string());
    settings.set_value("RunConfiguration.TargetFrameworkVersion",
                       m_target.get_property("TargetFrameworkMoniker"));
    if (const std::string platform = m_target.get_property("PlatformTarget");
        !platform.empty() && !equals_ignoring_case(platform, "AnyCPU")) {
      settings.set_value("RunConfiguration.TargetPlatform", platform);
    }
    // Design mode enables these, and adapters then behave as under an IDE.
    settings.set_value("RunConfiguration.DesignMode", "false");
    settings.set_value("RunConfiguration.CollectSourceInformation", "false");
    settings.set_value("RunConfiguration.DisableAppDomain", "true");
    return settings;
  }

  std::vector<TestCase> read_discovery() {
    std::vector<TestCase> cases;
    StringList errors;
    const Stopwatch stopwatch;
    while (const std::optional<Json> message =
               m_console->receive_message(k_discovery_timeout - stopwatch.get_elapsed())) {
      const std::string type = get_string(*message, "MessageType");
      const Json& payload = get_member(*message, "Payload");
      if (is_discovery_failure(*message)) {
        errors.push_back(get_string(payload, "Message"));
      }
      for (const Json& test :
           type == "TestDiscovery.TestFound" ? payload : get_member(payload, "LastDiscoveredTests")) {
        cases.push_back(read_test_case(test));
      }
      if (type == "TestDiscovery.Completed") {
        if (!errors.empty() || get_member(payload, "IsAborted") == true) {
          throw Error(errors.empty() ? "the test host stopped" : join(errors, "\n"));
        }
        return cases;
      }
    }
    throw Error(describe_timeout(k_discovery_timeout));
  }

  // Starts the host with `environment` when the console requests it, and passes the run's messages to
  // `collector`. Throws Error if the host exits before the run is complete, or if `timeout` expires.
  void read_run(ResultCollector& collector, const platform::Environment& environment, Seconds timeout) {
    ModuleResult& result = collector.get_result();
    std::optional<platform::Child> host;
    std::optional<platform::Child> proxy;
    std::optional<platform::ProcessExit> exit;
    for (const Stopwatch stopwatch; !collector.is_complete();) {
      const Seconds remaining = timeout - stopwatch.get_elapsed();
      if (remaining <= Seconds::zero()) {
        result.timed_out = true;
        throw Error(describe_timeout(timeout));
      }
      const Seconds exit_timeout = exit && exit->is_success() ? k_completion_timeout : k_crash_timeout;
      const std::optional<Json> message =
          exit ? m_console->receive_message(std::min(remaining, exit_timeout))
               : m_console->receive_message(remaining, host ? &*host : nullptr);
      if (message && get_string(*message, "MessageType") == "TestExecution.CustomTestHostLaunch") {
        result.started = std::chrono::system_clock::now();
        m_console->watch_child(host.emplace(make_host_command(get_member(*message, "Payload"), environment)));
        exit.reset();
        const int id = m_uses_proxy_process ? proxy.emplace(platform::Command{"sleep", {"infinity"}}).get_id()
                                            : host->get_id();
        m_console->send_message("TestExecution.CustomTestHostLaunchCallback", {{"HostProcessId", id}});
      } else if (message) {
        collector.read_message(*message);
      } else if (exit && exit_timeout < remaining) {
        throw Error(describe_exit("the test host", *exit, host->take_output()));
      } else if (host) {
        exit = host->wait_for({});
      }
    }
    result.host_failure = collector.get_host_failure();
    exit = host ? host->wait_for(k_exit_timeout) : std::nullopt;
    if (exit && !exit->is_success() && !result.host_failure.empty()) {
      result.host_failure = describe_exit("the test host", *exit, host->take_output());
    }
  }

  const msbuild::Target& m_target;
  const FrameworkAdapter& m_adapter;
  std::optional<TemporaryDirectory> m_results_directory;
  std::optional<Console> m_console;
  // The console cannot detect the exit of a host that is not its child, so it waits for its shutdown timeout
  // and then kills the host. td sets that timeout to zero and gives it a proxy process to kill, unless a data
  // collector needs the host's process id.
  bool m_uses_proxy_process = false;
};

} // namespace

std::unique_ptr<TestExecutor> create_console_executor(const Module& module) {
  return std::make_unique<ConsoleExecutor>(module);
}

} // namespace td::execution::vstest
