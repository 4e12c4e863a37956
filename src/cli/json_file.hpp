#pragma once

#include "td/base/files.hpp"

#include <nlohmann/json.hpp>

#include <functional>
#include <map>

namespace td::cli {

using Json = nlohmann::json;

// Parses `file`, which may have comments and trailing commas, and passes the result to `consume_json`.
// Rethrows any exception as an Error that names `file`.
void read_json_file(const fs::path& file, std::size_t max_mebibytes,
                    const std::function<void(const Json&)>& consume_json);

// For each key of `object`, calls the matching entry of `readers`, ignoring case. Throws Error for a key
// without a reader.
void read_keys(const Json& object, const std::map<std::string, std::function<void(const Json&)>>& readers);

} // namespace td::cli
