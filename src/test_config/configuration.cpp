#include "td/test_config/configuration.hpp"

#include "td/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::test_config {

std::optional<fs::path> find_test_config_file(const Configuration& configuration) {
  if (configuration.runner == TestRunner::vstest) {
    return std::nullopt;
  }
  if (const std::string path = configuration.options.get_value("config-file"); !path.empty()) {
    return configuration.directory / path;
  }
  const fs::path default_file = fs::path(configuration.assembly).replace_extension(".testconfig.json");
  return fs::exists(default_file) ? std::optional(default_file) : std::nullopt;
}

Json read_test_config(const Configuration& configuration) {
  const std::optional<fs::path> file = find_test_config_file(configuration);
  return file ? read_json(*file) : Json();
}

std::string get_option_value(const Configuration& configuration, const char* name) {
  if (configuration.options.has_option(name)) {
    return configuration.options.get_value(name);
  }
  const Json config = read_test_config(configuration);
  const Json& option = get_member(get_member(config, "commandLineOptions"), name);
  const Json& value = option.is_array() && !option.empty() ? option.front() : option;
  if (value.is_string()) {
    return value.get<std::string>();
  }
  return value.is_null() ? "" : to_json_text(value);
}

StringList get_test_arguments(const Configuration& configuration) {
  PlatformOptions options = configuration.options;
  options.remove_options_if([&](std::string_view name) {
    return name.empty() || name == "filter" || name == "settings" || name == "config-file" ||
           is_reporting_option(name, configuration.conventions);
  });
  return options.to_arguments();
}

platform::Environment get_host_variables(const Configuration& configuration) {
  platform::Environment variables = configuration.settings.get_variables();
  const Json config = read_test_config(configuration);
  for (const auto& variable : get_member(config, "environmentVariables").items()) {
    if (variable.value().is_string()) {
      variables[variable.key()] = variable.value().get<std::string>();
    }
  }
  variables.insert(configuration.environment.begin(), configuration.environment.end());
  return variables;
}

std::string get_effective_variable(const platform::Environment& variables, const std::string& name) {
  const auto found = variables.find(name);
  return found != variables.end() ? found->second : platform::get_variable(name).value_or("");
}

bool is_filter_option(std::string_view name) {
  return name.find("filter") != std::string_view::npos;
}

bool has_filter(const Configuration& configuration) {
  return !configuration.filter.empty() ||
         std::ranges::any_of(configuration.options.get_names(), is_filter_option);
}

Configuration remove_filters(Configuration configuration) {
  configuration.filter.clear();
  configuration.settings.remove_element(k_filter_setting);
  configuration.options.remove_options_if(is_filter_option);
  return configuration;
}

std::string find_exclusive_platform_filter(const Configuration& configuration) {
  if (configuration.options.has_option("filter-uid")) {
    return "--filter-uid " + join(configuration.options.get_values("filter-uid"), " ");
  }
  if (const std::optional<fs::path> file = find_test_config_file(configuration)) {
    // A class filter on the command line would replace these options.
    const Json config = read_json(*file);
    for (const auto& option : get_member(config, "commandLineOptions").items()) {
      if (is_filter_option(option.key()) || option.key() == "settings") {
        return fmt::format("\"{}\" in {}", option.key(), file->filename().string());
      }
    }
  }
  return "";
}

} // namespace td::test_config
