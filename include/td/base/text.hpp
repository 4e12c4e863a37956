#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace td {

// These two functions fold only ASCII letters, regardless of the locale, because they process identifiers.
std::string to_lower(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right);

// Returns `text` without leading and trailing whitespace.
std::string_view trim(std::string_view text);
// Splits `text` at each `separator`, and returns the trimmed parts that are not empty.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// Returns `count` followed by `singular` or `plural`, such as "1 class" or "2 classes".
std::string format_count(std::size_t count, std::string_view singular, std::string_view plural);

} // namespace td
