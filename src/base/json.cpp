// nlohmann_json 3.11 rejects trailing commas. Its parser callback could limit the depth, but makes parsing an
// array of objects take quadratic time. So a linear scan of the punctuation precedes the only parse.

#include "td/base/json.hpp"

#include "td/base/error.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <vector>

namespace td {

namespace {

constexpr int k_max_depth = 200;

// Returns the offset after the string literal that starts at `offset`. It may exceed the size of `text`.
std::size_t skip_string(std::string_view text, std::size_t offset) {
  for (++offset; offset < text.size() && text[offset] != '"';) {
    offset += text[offset] == '\\' ? 2 : 1;
  }
  return offset + 1;
}

// Returns the offset after the comment that starts at `offset`.
std::size_t skip_comment(std::string_view text, std::size_t offset) {
  if (text.substr(offset).starts_with("/*")) {
    return std::min(text.find("*/", offset + 2), text.size()) + 2;
  }
  return std::min(text.find_first_of("\r\n", offset), text.size());
}

// Returns the offsets of the trailing commas in `text`. Throws Error if it nests deeper than k_max_depth.
// Syntax errors are left to the parser.
std::vector<std::size_t> scan_punctuation(std::string_view text) {
  std::vector<std::size_t> trailing_commas;
  std::size_t comma_offset = std::string_view::npos; // Is set if the previous token is a comma after a value.
  char previous = '[';
  int depth = 0;
  for (std::size_t offset = 0; offset < text.size();) {
    const char character = text[offset];
    if (character == '/') {
      offset = skip_comment(text, offset);
      continue;
    }
    if (character == ' ' || character == '\t' || character == '\r' || character == '\n') {
      ++offset;
      continue;
    }
    if ((character == '[' || character == '{') && ++depth > k_max_depth) {
      throw Error(fmt::format("JSON nests more than {} deep", k_max_depth));
    }
    if (character == ']' || character == '}') {
      depth = std::max(depth - 1, 0);
      if (comma_offset != std::string_view::npos) {
        trailing_commas.push_back(comma_offset);
      }
    }
    const bool follows_value = previous != '[' && previous != '{' && previous != ',' && previous != ':';
    comma_offset = character == ',' && follows_value ? offset : std::string_view::npos;
    previous = character;
    offset = character == '"' ? skip_string(text, offset) : offset + 1;
  }
  return trailing_commas;
}

} // namespace

nlohmann::json parse_json(std::string_view text, JsonSyntax syntax) {
  const bool is_relaxed = syntax == JsonSyntax::relaxed;
  const std::string normalized = is_relaxed ? remove_trailing_commas(std::string(text)) : "";
  return nlohmann::json::parse(is_relaxed ? std::string_view(normalized) : check_json_depth(text), nullptr,
                               /*allow_exceptions=*/true, /*ignore_comments=*/is_relaxed);
}

nlohmann::json try_parse_json(std::string_view text) {
  return nlohmann::json::parse(check_json_depth(text), nullptr, /*allow_exceptions=*/false);
}

std::string remove_trailing_commas(std::string text) {
  for (const std::size_t offset : scan_punctuation(text)) {
    text[offset] = ' ';
  }
  return text;
}

std::string_view check_json_depth(std::string_view text) {
  scan_punctuation(text);
  return text;
}

} // namespace td
