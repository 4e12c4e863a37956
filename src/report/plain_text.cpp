#include "td/report/plain_text.hpp"

#include "td/base/text.hpp"

#include <boost/locale/utf.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace td::report {

namespace {

namespace utf = boost::locale::utf;

bool is_printable_ascii(char byte) {
  return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t' || byte == '\r';
}

// Removes ANSI colour codes (ESC [ numbers m) from `text`, because they would be noise as escape sequences.
std::string strip_colour_codes(std::string_view text) {
  std::string result;
  for (std::size_t start = text.find("\x1b["); start != std::string_view::npos; start = text.find("\x1b[")) {
    const std::size_t end = text.find_first_not_of("0123456789;", start + 2);
    const bool is_colour_code = end != std::string_view::npos && text[end] == 'm';
    result += text.substr(0, is_colour_code ? start : start + 2);
    text.remove_prefix(is_colour_code ? end + 1 : start + 2);
  }
  return result += text;
}

} // namespace

std::string make_printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (auto iterator = text.begin(); iterator != text.end();) {
    const auto start =
        std::find_if_not(iterator, text.end(), [](char byte) { return is_printable_ascii(byte); });
    result.append(iterator, start);
    if (start == text.end()) {
      break;
    }
    iterator = start;
    const utf::code_point code_point = utf::utf_traits<char>::decode(iterator, text.end());
    if (code_point == utf::illegal || code_point == utf::incomplete) {
      result += "\uFFFD";
      iterator = start + 1;
    } else if (code_point < 0xA0 || code_point == 0xFFFE || code_point == 0xFFFF) {
      result += fmt::format("\\u{:04x}", code_point);
    } else {
      result.append(start, iterator);
    }
  }
  return result;
}

std::string truncate_text(std::string_view text, std::size_t max_size) {
  constexpr std::string_view k_ellipsis = "...";
  if (text.size() <= max_size) {
    return std::string(text);
  }
  std::size_t end = max_size - std::min(max_size, k_ellipsis.size());
  while (end > 0 && utf::utf_traits<char>::is_trail(text[end])) {
    --end;
  }
  return std::string(text.substr(0, end)) += k_ellipsis.substr(0, max_size);
}

std::string join_lines(std::string_view text) {
  std::string line = replace_all(text, "\r\n", "\n");
  std::ranges::replace_if(line, [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
  return line;
}

std::string escape_commands(std::string_view text) {
  const std::string printable_text = make_printable(strip_colour_codes(replace_all(text, "\r\n", "\n")));
  std::string result;
  result.reserve(printable_text.size());
  // GitHub trims all Unicode white space before it matches "::", so only a visible ASCII character clears
  // `at_line_start`.
  bool at_line_start = true;
  for (std::string_view remaining = printable_text; !remaining.empty(); remaining.remove_prefix(1)) {
    // A CR without LF ends a line for both CI agents, and makes a terminal overwrite the line.
    const char byte = remaining.front() == '\r' ? '\n' : remaining.front();
    // The agents recognize "##vso[" and "##[" at any offset in a line.
    if (result.ends_with("##") && (byte == '[' || equals_ignoring_case(remaining.substr(0, 3), "vso"))) {
      result += ' ';
    }
    result += byte;
    if (at_line_start && remaining.starts_with("::")) {
      result += ' ';
    }
    at_line_start = byte == '\n' || (at_line_start && (byte <= ' ' || byte > '~'));
  }
  return result;
}

} // namespace td::report
