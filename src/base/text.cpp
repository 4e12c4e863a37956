#include "td/base/text.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/core.h>

namespace td {

std::string to_lower(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

bool equals_ignoring_case(std::string_view left, std::string_view right) {
  return boost::iequals(left, right, std::locale::classic());
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view k_whitespace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(k_whitespace);
  return first == std::string_view::npos
             ? ""
             : text.substr(first, text.find_last_not_of(k_whitespace) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (const std::string_view part = trim(text.substr(0, end)); !part.empty()) {
      parts.emplace_back(part);
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return boost::join(parts, separator);
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  return boost::replace_all_copy(std::string(text), from, to);
}

std::string format_count(std::size_t count, std::string_view singular, std::string_view plural) {
  return fmt::format("{} {}", count, count == 1 ? singular : plural);
}

} // namespace td
