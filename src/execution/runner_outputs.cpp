#include "td/execution/runner_outputs.hpp"

#include "common/imports.hpp"
#include "td/base/text.hpp"
#include "td/test_config/configuration.hpp"

#include <algorithm>

namespace td::execution {

namespace {

using Outputs = std::vector<RunnerOutput>;

bool has_prefix(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

void add_platform_outputs(const test_config::PlatformOptions& options, const Configuration& configuration,
                          Outputs& outputs) {
  for (const std::string& name : options.get_names()) {
    // These only format the console, or Launcher implements them itself.
    const bool is_independent = has_prefix(
        name, {"ansi", "disable-logo", "dotnet-test-", "ignore-exit-code", "log-level", "no-", "output",
               "progress", "results-directory", "retry-failed-tests", "server", "show-"});
    if (test_config::is_reporting_option(name, configuration.conventions) && !is_independent) {
      outputs.push_back(
          {"your option --" + name, has_prefix(name, {"report-", "coverage", "coverlet", "junit-"}) &&
                                        !has_prefix(name, {"report-azdo", "report-gh", "report-github"})});
    }
  }
}

// `logger` is a name, which parameters may follow.
void add_logger(const std::string& logger, Outputs& outputs) {
  const std::string name = to_lower(logger.substr(0, logger.find(';')));
  // These write no file, or give each run's file a new name.
  const bool is_repeatable =
      (name == "trx" || name == "html" || name == "githubactions" || name == "teamcity") &&
      to_lower(logger).find("logfilename") == std::string::npos;
  if (name != "console") {
    outputs.push_back({"your logger " + name, !is_repeatable});
  }
}

void add_vstest_outputs(const StringList& options, Outputs& outputs) {
  for (std::size_t index = 0; index < options.size(); ++index) {
    const std::size_t separator = options[index].find_first_of("=:");
    const std::string name = options[index].substr(0, separator);
    if (name == "-l" || name == "--logger") {
      // The parser has verified that the option has a value.
      add_logger(separator == std::string::npos ? options.at(++index) : options[index].substr(separator + 1),
                 outputs);
    } else if (name == "--collect" || name == "-d" || name == "--diag" || name.starts_with("--blame")) {
      outputs.push_back({"your option " + name});
    }
  }
}

void add_setting_outputs(const Configuration& configuration, Outputs& outputs) {
  for (const std::string& collector :
       test_config::RunSettings(configuration.settings).remove_coverage_collectors()) {
    outputs.push_back({"your collector " + collector});
  }
  StringList paths = configuration.conventions.reporting_settings;
  paths.emplace_back("LoggerRunSettings");
  for (const std::string& path : paths) {
    if (configuration.settings.has_element(path)) {
      outputs.push_back({"your setting " + path, true});
    }
  }
}

void add_property_outputs(const msbuild::Target& target, const test_config::TestArguments& arguments,
                          Outputs& outputs) {
  for (const auto& [name, may_overwrite_file] : {std::pair<std::string, bool>{"VSTestLogger", true},
                                                 {"CollectCoverage", true},
                                                 {"VSTestCollect", false},
                                                 {"VSTestBlame", false}}) {
    const auto global = arguments.test_properties.find(to_lower(name));
    const std::string value =
        to_lower(global == arguments.test_properties.end() ? target.get_property(name) : global->second);
    if (!value.empty() && value != "false") {
      outputs.push_back({"your property " + name, may_overwrite_file});
    }
  }
}

} // namespace

Outputs find_runner_outputs(const Module& module, const test_config::TestArguments& arguments) {
  const Configuration& configuration = *module.configuration;
  Outputs outputs;
  if (arguments.platform_mode) {
    add_platform_outputs({arguments.options, arguments.build.directory}, configuration, outputs);
  } else {
    add_vstest_outputs(arguments.options, outputs);
  }
  add_platform_outputs(configuration.options, configuration, outputs);
  add_setting_outputs(configuration, outputs);
  add_property_outputs(module.target, arguments, outputs);
  return outputs;
}

} // namespace td::execution
