#pragma once

#include "td/base/files.hpp"
#include "td/base/hash.hpp"

#include <nlohmann/json_fwd.hpp>

// The JSON files that the web SDK writes into the output directory. They contain the checkout directory, file
// times, assembly versions and a hash of Hot Reload's key.
namespace td::fingerprint {

bool is_web_manifest(const fs::path& path);
// Returns the hash of `json` without those values. `root` is the checkout directory. Throws Error if `json`
// is malformed.
Hash hash_web_manifest(std::string_view json, const fs::path& root);
// Returns the same hash for `value`, which is a part of a manifest.
Hash hash_manifest_value(const nlohmann::json& value, const fs::path& root);
// Returns true if `asset` is the script that serves the Hot Reload key, which each Debug build generates.
bool is_hot_reload_key_asset(std::string_view asset);

} // namespace td::fingerprint
