#include "td/test_config/failure_policy.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace td::test_config {

namespace {

std::optional<int> parse_integer(std::string_view text) {
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// Parses the platform's durations, such as "500ms" and "1.5s". A number without a unit is in milliseconds.
std::optional<Seconds> parse_delay(std::string_view text) {
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  const std::string unit = to_lower(trim(text.substr(static_cast<std::size_t>(end - text.data()))));
  if (error != std::errc() || !(number >= 0)) {
    return std::nullopt;
  }
  if (unit.empty() || unit == "ms" || unit.starts_with("mil")) {
    return Seconds(number / 1000);
  }
  for (const auto& [prefix, seconds] : {std::pair{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86'400}}) {
    if (unit.starts_with(prefix)) {
      return Seconds(number * seconds);
    }
  }
  return std::nullopt;
}

} // namespace

std::set<int> get_ignored_exit_codes(const Configuration& configuration) {
  if (configuration.runner == TestRunner::vstest) {
    return {};
  }
  const std::string list =
      get_effective_variable(get_host_variables(configuration), k_ignored_exit_codes_variable);
  std::set<int> codes;
  for (const std::string& item :
       split(list.empty() ? get_option_value(configuration, "ignore-exit-code") : list, ';')) {
    // The platform skips an item that is not a number.
    if (const std::optional<int> code = parse_integer(item)) {
      codes.insert(*code);
    }
  }
  return codes;
}

RetryPolicy get_retry_policy(const Configuration& configuration) {
  const std::string count_text = get_option_value(configuration, "retry-failed-tests");
  const std::string delay_text = get_option_value(configuration, "retry-failed-tests-delay");
  const std::optional<int> count = count_text.empty() ? 0 : parse_integer(count_text);
  const std::optional<Seconds> delay = delay_text.empty() ? Seconds() : parse_delay(delay_text);
  if (!count) {
    throw Error(fmt::format("--retry-failed-tests expects an integer, not {}", count_text));
  }
  if (!delay) {
    throw Error(
        fmt::format("--retry-failed-tests-delay expects a duration such as 500ms or 2s, not {}", delay_text));
  }
  return {*count, *delay};
}

bool has_failure_limit(const Configuration& configuration, const TestArguments& arguments) {
  const auto is_failure_limit = [](const std::string& argument) {
    return argument.starts_with("--maximum-failed-tests");
  };
  return std::ranges::any_of(arguments.options, is_failure_limit) ||
         !get_option_value(configuration, "maximum-failed-tests").empty();
}

} // namespace td::test_config
