#pragma once

#include <string_view>

namespace td {

struct GlobOptions {
  bool ignores_case = false; // Applies to ASCII letters only.
  // If set, the pattern also matches all paths below a directory that it matches: "db" matches "db/a.sql".
  bool matches_descendants = false;
};

// Returns true if `pattern` matches all of `text`. "*" matches any sequence of bytes, including slashes, and
// "?" matches one byte. All other characters are literal, because brackets and backslashes occur in names
// such as "pages/[id].razor" and "Tests`1[System.Int32]".
bool matches_glob(std::string_view pattern, std::string_view text, GlobOptions options = {});

} // namespace td
