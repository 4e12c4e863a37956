#pragma once

#include "td/base/files.hpp"

#include <nlohmann/json.hpp>

#include <string>

namespace td::test_config {

// Preserves the order of members, because the first launch profile is the default one.
using Json = nlohmann::ordered_json;

// Returns the member `name` of `value`, or null if `value` is not an object or has no such member.
const Json& get_member(const Json& value, const char* name);
// Returns the member `name` of `value` if it is a string, else "".
std::string get_string(const Json& value, const char* name);

// Parses `file` as .NET parses configuration files, with comments and trailing commas. Throws an Error that
// names `file` if it is unreadable or malformed.
Json read_json(const fs::path& file);
// Parses `text`, which is a version of `file`, in the same way as read_json.
Json parse_config_text(std::string text, const fs::path& file);
// Parses the message `text` from a test runner. Throws Error if it is malformed or nested too deeply.
Json parse_message(std::string_view text);
// Serializes `value` on one line. Invalid UTF-8 becomes replacement characters.
std::string to_json_text(const Json& value);

} // namespace td::test_config
