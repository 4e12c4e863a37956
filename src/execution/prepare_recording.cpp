// The repository's MSBuild targets can prepare a test run, change its properties, and clean up after it. So
// that they also apply to a recording, td starts the user's command and pauses it where the tests would
// start.

#include "common/compatibility.hpp"
#include "common/imports.hpp"
#include "common/test_host.hpp"
#include "dotnet_test/injection.hpp"
#include "dotnet_test/shim_server.hpp"
#include "td/base/error.hpp"
#include "td/base/files.hpp"
#include "td/base/time.hpp"
#include "td/execution/launcher.hpp"
#include "td/execution/module.hpp"
#include "td/platform/event_loop.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/arguments.hpp"
#include "td/test_config/sources.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

namespace td::execution {

namespace {

class PausedRun {
public:
  PausedRun(const Module& module, test_config::TestArguments arguments)
      : m_shim(m_loop, m_directory.get_path()) {
    Injection injection{.module = &module};
    if (module.configuration->runner == TestRunner::platform) {
      injection.assignments = m_shim.make_redirection();
    } else {
      injection.pause_command = m_shim.get_pause_command();
      injection.report_directory = m_directory.get_path();
      injection.runs_tests = false;
      injection.assignments = {{"IsTestProject", "false"}};
    }
    // coverlet.msbuild would rewrite the assemblies.
    arguments.options.emplace_back("-p:CollectCoverage=false");
    m_process.emplace(make_dotnet_test_command({injection}, arguments, m_directory.get_path()));
  }

  PausedRun(const PausedRun&) = delete;
  PausedRun& operator=(const PausedRun&) = delete;

  ~PausedRun() {
    constexpr Seconds k_cleanup_timeout = std::chrono::minutes(5);
    try {
      m_shim.send_command({});
      m_process->wait_for(k_cleanup_timeout);
    } catch (const std::exception&) {
      m_process.reset();
    }
  }

  // Returns the shim's request. Throws Error if `dotnet test` exits before the pause.
  platform::Command wait_for_pause() {
    std::optional<platform::Command> request;
    m_loop.watch_child(*m_process);
    m_loop.run_until([&] {
      request = m_shim.take_request();
      return request || m_process->wait_for({});
    });
    if (!request) {
      throw Error("your targets that hook the test run failed: " +
                  describe_exit("dotnet test", m_process->wait(), m_process->take_output()));
    }
    return *request;
  }

  test_config::PropertyLookup get_properties() const {
    return read_reported_properties(m_directory.get_path());
  }

private:
  TemporaryDirectory m_directory;
  platform::EventLoop m_loop;
  ShimServer m_shim;
  std::optional<platform::Child> m_process;
};

} // namespace

void prepare_recording(Module& module, const test_config::TestArguments& arguments) {
  if (module.configuration->hooks.empty() || module.paused_run) {
    return;
  }
  const auto run = std::make_shared<PausedRun>(module, arguments);
  const platform::Command request = run->wait_for_pause();
  Configuration configuration = *module.configuration;
  for (const auto& [name, value] : request.environment) {
    // MSBuild's Exec task and its shell set these only for the shim.
    const bool is_shell_variable =
        std::ranges::count(std::array{"LANG", "LC_ALL", "PWD", "OLDPWD", "SHLVL", "_"}, name) > 0;
    if (platform::get_variable(name) != value &&
        (!is_shell_variable || configuration.runner == TestRunner::platform)) {
      configuration.environment[name] = value;
    }
  }
  if (configuration.runner == TestRunner::platform) {
    test_config::apply_application_command(configuration, request);
  } else {
    test_config::apply_properties(configuration, module.target, run->get_properties(), arguments);
  }
  set_configuration(module, std::move(configuration));
  module.paused_run = run;
}

} // namespace td::execution
