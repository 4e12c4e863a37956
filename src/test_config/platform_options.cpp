#include "td/test_config/platform_options.hpp"

#include "td/base/text.hpp"

#include <algorithm>
#include <array>

namespace td::test_config {

namespace {

std::string remove_quotes(std::string_view value) {
  value = trim(value);
  const bool is_quoted =
      value.size() > 1 && value.front() == value.back() && (value.front() == '"' || value.front() == '\'');
  return std::string(is_quoted ? value.substr(1, value.size() - 2) : value);
}

} // namespace

PlatformOptions::PlatformOptions(const StringList& arguments, const fs::path& directory) {
  for (const std::string& argument : arguments) {
    if (!argument.starts_with('@')) {
      parse_argument(argument);
      continue;
    }
    for (const std::string& line : read_response_file(directory / argument.substr(1))) {
      // In these files a backslash never escapes a quote.
      for (const std::string& inner : split_command_line(replace_all(line, "\\", "\x01"))) {
        parse_argument(replace_all(inner, "\x01", "\\"));
      }
    }
  }
}

void PlatformOptions::parse_argument(const std::string& argument) {
  const std::size_t dashes = argument.find_first_not_of('-');
  if (dashes == 1 || dashes == 2) {
    const std::size_t end = argument.find_first_of("=: ");
    m_options.push_back({.name = to_lower(argument.substr(0, end).substr(dashes))});
    if (end != std::string::npos) {
      m_options.back().values.push_back(remove_quotes(argument.substr(end + 1)));
    }
  } else {
    (m_options.empty() ? m_options.emplace_back() : m_options.back())
        .values.push_back(remove_quotes(argument));
  }
  m_options.back().arguments.push_back(argument);
}

bool PlatformOptions::has_option(std::string_view name) const {
  return std::ranges::find(m_options, name, &Option::name) != m_options.end();
}

std::set<std::string> PlatformOptions::get_names() const {
  std::set<std::string> names;
  for (const Option& option : m_options) {
    names.insert(option.name);
  }
  return names;
}

StringList PlatformOptions::get_values(std::string_view name) const {
  StringList values;
  for (const Option& option : m_options) {
    if (option.name == name) {
      append_strings(values, option.values);
    }
  }
  return values;
}

std::string PlatformOptions::get_value(std::string_view name) const {
  const StringList all = get_values(name);
  return all.empty() ? "" : all.back();
}

void PlatformOptions::add_option(const std::string& name, const StringList& values) {
  m_options.push_back({name, values, {"--" + name}});
  append_strings(m_options.back().arguments, values);
}

void PlatformOptions::set_option(const std::string& name, const StringList& values) {
  remove_option(name);
  add_option(name, values);
}

void PlatformOptions::remove_option(std::string_view name) {
  remove_options_if([&](std::string_view other) { return other == name; });
}

void PlatformOptions::remove_options_if(const std::function<bool(std::string_view)>& predicate) {
  std::erase_if(m_options, [&](const Option& option) { return predicate(option.name); });
}

StringList PlatformOptions::to_arguments() const {
  StringList all;
  for (const Option& option : m_options) {
    append_strings(all, option.arguments);
  }
  return all;
}

bool is_reporting_option(std::string_view name, const FrameworkConventions& conventions) {
  constexpr std::array k_prefixes{"ansi",
                                  "auto-reporters",
                                  "coverage",
                                  "coverlet",
                                  "crash",
                                  "diagnostic",
                                  "disable-logo",
                                  "dotnet-test-",
                                  "github-",
                                  "hangdump",
                                  "ignore-exit-code",
                                  "junit-",
                                  "log-level",
                                  "maximum-failed-tests",
                                  "minimum-expected-tests",
                                  "no-ansi",
                                  "no-banner",
                                  "no-progress",
                                  "output",
                                  "progress",
                                  "publish-",
                                  "report-",
                                  "results-directory",
                                  "retry-failed-tests",
                                  "server",
                                  "show-",
                                  "zero-tests-policy"};
  const auto is_prefix = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return std::ranges::any_of(k_prefixes, is_prefix) ||
         std::ranges::any_of(conventions.reporting_option_prefixes, is_prefix);
}

} // namespace td::test_config
