#include "td/test_config/summary.hpp"

#include "td/base/text.hpp"
#include "td/test_config/run_settings.hpp"

#include <fmt/core.h>

#include <optional>

namespace td::test_config {

std::string format_path(const fs::path& root, const fs::path& path) {
  return get_relative_path(root, path.lexically_normal()).value_or(path.string());
}

StringList summarize_configuration(const Configuration& configuration, const TestArguments& arguments,
                                   const fs::path& root) {
  StringList phrases;
  if (!configuration.filter.empty()) {
    phrases.push_back("your filter " + configuration.filter);
  }
  if (!configuration.settings_file.empty()) {
    const StringList collectors = RunSettings(configuration.settings).remove_coverage_collectors();
    phrases.push_back(
        "run settings " + format_path(root, configuration.settings_file) +
        (collectors.empty() ? "" : fmt::format(" (recorded without {})", join(collectors, ", "))));
  }
  if (configuration.runner == TestRunner::vstest && !arguments.trailing.empty()) {
    phrases.push_back("your settings " + format_masked_command(arguments.trailing));
  }
  if (const StringList test_arguments = get_test_arguments(configuration); !test_arguments.empty()) {
    phrases.push_back("your arguments " + format_masked_command(test_arguments));
  }
  if (!configuration.launch_profile.empty()) {
    phrases.push_back("launch profile " + configuration.launch_profile);
  }
  if (const std::optional<fs::path> file = find_test_config_file(configuration)) {
    phrases.push_back(configuration.options.has_option("config-file") ? format_path(root, *file)
                                                                      : "testconfig.json");
  }
  for (const auto& variable : arguments.environment) {
    phrases.push_back("your variable " + variable.first);
  }
  if (!configuration.hooks.empty()) {
    phrases.emplace_back("your targets that hook the test run");
  }
  return phrases;
}

} // namespace td::test_config
