#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

namespace td {

enum class JsonSyntax {
  strict,
  relaxed, // Allows comments and trailing commas, as .NET does in configuration files.
};

// Parses `text`, which may come from outside td. Throws Error if it nests more than 200 levels deep, because
// the library recurses to copy, compare or print a value. Throws nlohmann::json::exception if it is
// malformed.
nlohmann::json parse_json(std::string_view text, JsonSyntax syntax = JsonSyntax::strict);

// Is like parse_json with strict syntax, but returns a discarded value if `text` is malformed.
nlohmann::json try_parse_json(std::string_view text);

// Returns `text` with its trailing commas replaced by spaces, for a caller that runs the parser itself.
// Throws Error if `text` exceeds the maximum depth.
std::string remove_trailing_commas(std::string text);

// Returns `text`. Throws Error if it exceeds the maximum depth.
std::string_view check_json_depth(std::string_view text);

} // namespace td
