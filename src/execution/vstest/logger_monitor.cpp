#include "logger_monitor.hpp"

#include "common/imports.hpp"
#include "common/test_host.hpp"
#include "dotnet_test/coverage_collectors.hpp"
#include "dotnet_test/injection.hpp"
#include "messages.hpp"
#include "td/base/files.hpp"
#include "td/base/text.hpp"
#include "td/execution/module.hpp"
#include "td/model/test_result.hpp"
#include "td/msbuild/tools.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/arguments.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/filter.hpp"
#include "td/test_config/json.hpp"
#include "td/test_config/run_settings.hpp"
#include "td/test_config/sources.hpp"

#include <fmt/core.h>

#include <fstream>
#include <utility>

namespace td::execution::vstest {

namespace {

// Linux accepts 128 KiB in one argument, and Windows 32,767 characters in a command line.
constexpr std::size_t k_max_filter_length = 24'000;

// Returns the user's command for `module` alone, without the arguments after `--`.
StringList make_module_command(const Module& module, const test_config::TestArguments& arguments) {
  StringList command{"dotnet", "test",
                     module.target.project.lexically_proximate(arguments.build.directory).string(),
                     "--no-build"};
  append_strings(command, arguments.build.framework.empty() ? StringList{"-f", module.target.framework}
                                                            : StringList{});
  append_strings(command, arguments.options);
  return command;
}

// Returns an assignment that appends `item` to the list in the MSBuild property `list`.
Injection::Assignment make_list_assignment(const std::string& list, const std::string& item) {
  return {list, fmt::format("$({});{}", list, msbuild::escape_for_msbuild(item))};
}

class LoggerMonitor final : public RunMonitor {
public:
  explicit LoggerMonitor(Context context)
      : m_context(std::move(context)), m_configuration(*m_context.job.module->configuration),
        m_adapter(*m_context.job.module->adapter), m_collector(m_adapter, m_configuration.assembly) {}

  Injection make_injection() override {
    const fs::path log = m_context.directory / "results.jsonl";
    write_file(log, "");
    m_log.open(log, std::ios::binary);
    const fs::path logger = get_support_file("logger/Td.TestLogger.dll").parent_path();
    Injection injection{.module = m_context.job.module};
    injection.assignments = {make_list_assignment("VSTestTestAdapterPath", logger.string()),
                             make_list_assignment("VSTestLogger", "td;File=" + log.string())};
    StringList command = make_module_command(*m_context.job.module, m_context.arguments);
    StringList pairs = m_context.arguments.trailing;
    if (m_context.job.classes) {
      add_class_filter(injection, command, pairs);
    }
    if (!m_context.job.profiler_variables.empty()) {
      add_profiler(injection);
    }
    if (!m_settings_copy.empty()) {
      const fs::path file = m_context.directory / "td.runsettings";
      write_file(file, m_settings_copy);
      injection.assignments.push_back({"VSTestSetting", msbuild::escape_for_msbuild(file.string())});
    }
    append_strings(command, pairs.empty() ? StringList{} : StringList{"--"});
    append_strings(command, pairs);
    m_context.on_command(command);
    return injection;
  }

  void process_events() override {
    for (std::string part; std::getline(m_log, part);) {
      m_line += part;
      if (!m_log.eof()) {
        read_message(test_config::parse_message(std::exchange(m_line, "")));
      }
    }
    m_log.clear();
  }

  ModuleResult finish_run(const platform::ProcessExit& exit, std::string_view output) override {
    process_events();
    ModuleResult result = m_collector.get_result();
    if (!m_collector.is_complete()) {
      result.host_failure = describe_exit("its tests did not finish: dotnet test", exit, output);
    } else if (!exit.is_success()) {
      result.host_failure = m_collector.get_host_failure();
    }
    return result;
  }

private:
  test_config::RunSettings read_settings_file() const {
    const fs::path& file = m_configuration.settings_file;
    return file.empty() ? test_config::RunSettings()
                        : test_config::RunSettings(file, m_configuration.conventions);
  }

  void add_profiler(Injection& injection) {
    for (const auto& [name, value] : m_context.job.profiler_variables) {
      injection.assignments.push_back(make_list_assignment(
          "VSTestCLIRunSettings", fmt::format("RunConfiguration.EnvironmentVariables.{}={}", name, value)));
    }
    injection.assignments.push_back(
        {"VSTestCollect", "",
         "$([System.String]::Copy('$(VSTestCollect)').ToLowerInvariant().Contains('coverage'))"});
    m_settings_copy =
        disable_coverage_collectors(m_settings_copy.empty() ? read_settings_file().to_xml() : m_settings_copy)
            .value_or(m_settings_copy);
  }

  // Adds the job's class filter to `injection`, and to the equivalent `command` and its run settings `pairs`.
  void add_class_filter(Injection& injection, StringList& command, StringList& pairs) {
    const std::string class_filter =
        m_adapter.make_class_filter({m_context.job.discovered_classes, *m_context.job.classes});
    auto& assignments = injection.assignments;
    if (class_filter.size() <= k_max_filter_length) {
      const std::string escaped = msbuild::escape_for_msbuild(class_filter);
      assignments.push_back({"_TdUserFilter", "$(VSTestTestCaseFilter)"});
      assignments.push_back({"VSTestTestCaseFilter", escaped});
      assignments.push_back({"VSTestTestCaseFilter", fmt::format("%28$(_TdUserFilter)%29&%28{}%29", escaped),
                             "'$(_TdUserFilter.Trim())' != ''"});
    } else {
      test_config::RunSettings copy = read_settings_file();
      copy.set_value(
          test_config::k_filter_setting,
          test_config::combine_filters(copy.get_value(test_config::k_filter_setting), class_filter));
      m_settings_copy = copy.to_xml();
    }
    for (const std::string& pair : m_adapter.get_descriptor().filter_settings) {
      assignments.push_back(make_list_assignment("VSTestCLIRunSettings", pair));
      pairs.push_back(pair);
    }
    const std::string user_filter = test_config::get_test_properties(
        m_context.job.module->target, m_context.arguments)("VSTestTestCaseFilter");
    command = test_config::remove_options(command, {"--filter"});
    std::erase_if(command, [](const std::string& argument) {
      return to_lower(argument).find(":vstesttestcasefilter=") != std::string::npos;
    });
    append_strings(
        command, {"--filter", replace_all(replace_all(test_config::combine_filters(user_filter, class_filter),
                                                      "%", "%25"),
                                          "\"", "%22")});
  }

  void read_message(const Json& message) {
    ModuleResult& result = m_collector.get_result();
    if (get_string(message, "MessageType") == "Started") {
      result.started = std::chrono::system_clock::now();
    }
    result.duration = std::chrono::system_clock::now() - result.started;
    const std::size_t previous_count = result.tests.size();
    m_collector.read_message(message);
    for (std::size_t index = previous_count; index < result.tests.size(); ++index) {
      m_context.on_result(result.tests[index]);
    }
  }

  Context m_context;
  const Configuration& m_configuration;
  const FrameworkAdapter& m_adapter;
  ResultCollector m_collector;
  std::string m_settings_copy; // If not empty, the XML that replaces the user's run settings.
  std::ifstream m_log;
  std::string m_line; // The incomplete last line of the log.
};

} // namespace

std::unique_ptr<RunMonitor> create_logger_monitor(RunMonitor::Context context) {
  return std::make_unique<LoggerMonitor>(std::move(context));
}

} // namespace td::execution::vstest
