#include "td/base/glob.hpp"

#include <cstddef>

namespace td {

namespace {

char to_lower_ascii(char character) {
  return character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a') : character;
}

bool matches_character(char expected, char actual, bool ignores_case) {
  return expected == '?' || expected == actual ||
         (ignores_case && to_lower_ascii(expected) == to_lower_ascii(actual));
}

} // namespace

bool matches_glob(std::string_view pattern, std::string_view text, GlobOptions options) {
  std::size_t pattern_index = 0;
  std::size_t text_index = 0;
  // A mismatch extends the match of the most recent "*" by one byte. Earlier ones never need to be extended.
  std::size_t retry_pattern_index = std::string_view::npos;
  std::size_t retry_text_index = 0;
  while (true) {
    const bool is_pattern_end = pattern_index == pattern.size();
    const bool is_text_end = text_index == text.size();
    if (is_pattern_end && (is_text_end || (options.matches_descendants && text[text_index] == '/'))) {
      return true;
    }
    if (!is_pattern_end && pattern[pattern_index] == '*') {
      retry_pattern_index = ++pattern_index;
      retry_text_index = text_index;
    } else if (!is_pattern_end && !is_text_end &&
               matches_character(pattern[pattern_index], text[text_index], options.ignores_case)) {
      ++pattern_index;
      ++text_index;
    } else if (retry_pattern_index != std::string_view::npos && retry_text_index < text.size()) {
      pattern_index = retry_pattern_index;
      text_index = ++retry_text_index;
    } else {
      return false;
    }
  }
}

} // namespace td
